/* What a driver says about itself and one of its devices. */
#pragma once

#include "core/base/shape.h"
#include "core/base/versions.h"
#include "core/trace/table.h"

extern const char *const api_id_names[API_ID_COUNT + 1];

struct device_info {
    enum api_id api;
    char *platform;
    char *platform_version;
    char *name;
    char *version; /* of the API that the device offers */
    char *driver_version;
    char *type; /* "cpu", "gpu" or "accelerator" */
    char *extensions;
    uint64_t local_memory_size;
    uint64_t max_work_group_size;
    uint64_t max_allocation_size;
};
DECLARE_SHAPE(device_info)

/* What people call the driver: "PoCL", "Intel", "NVIDIA"; else the platform's name, or NULL. */
const char *driver_name(const struct device_info *device);

/* The numbers of its version, "3.1" for "3.1+debian"; or NULL. The caller frees it. */
char *driver_release(const struct device_info *device);

/* Both together, "PoCL 3.1"; "an unknown driver" at worst. The caller frees it. */
char *driver_label(const struct device_info *device);
