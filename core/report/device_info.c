#include "core/report/device_info.h"

const char *const api_id_names[API_ID_COUNT + 1] = {[API_OPENCL] = "opencl", [API_CUDA] = "cuda"};

/* clang-format off */
SHAPE(device_info,
      ENUM_FIELD(device_info, api, api_id_names),
      FIELD(device_info, platform),
      FIELD(device_info, platform_version),
      FIELD(device_info, name),
      FIELD(device_info, version),
      FIELD(device_info, driver_version),
      FIELD(device_info, type),
      FIELD(device_info, extensions),
      FIELD(device_info, local_memory_size),
      FIELD(device_info, max_work_group_size),
      FIELD(device_info, max_allocation_size));
/* clang-format on */

static const struct {
    const char *platform_start;
    const char *name;
} known_drivers[] = {
    {"Portable Computing Language", "PoCL"},
    {"Intel", "Intel"},
    {"NVIDIA", "NVIDIA"},
    {"AMD", "AMD"},
    {"rusticl", "Rusticl"},
};

const char *driver_name(const struct device_info *device)
{
    for (size_t i = 0; device->platform && i < G_N_ELEMENTS(known_drivers); i++) {
        if (g_str_has_prefix(device->platform, known_drivers[i].platform_start))
            return known_drivers[i].name;
    }
    return device->platform;
}

char *driver_release(const struct device_info *device)
{
    const char *digits =
        device->driver_version ? strpbrk(device->driver_version, "0123456789") : NULL;
    if (!digits)
        return NULL;

    size_t length = strspn(digits, "0123456789.");
    while (digits[length - 1] == '.')
        length--;
    return g_strndup(digits, length);
}

char *driver_label(const struct device_info *device)
{
    if (!driver_name(device))
        return g_strdup("an unknown driver");

    g_autofree char *release = driver_release(device);
    return g_strjoin(" ", driver_name(device), release, NULL);
}
