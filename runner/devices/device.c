#include "runner/devices/device.h"

#include "runner/apis/checker.h"

static const char *const origin_names[] = {"system", "added", NULL};

/* clang-format off */
SHAPE(device,
      FIELD(device, name),
      ENUM_FIELD(device, origin, origin_names),
      ENUM_FIELD(device, api, api_id_names),
      FIELD(device, library),
      FIELD(device, environment),
      FIELD(device, index),
      FIELD(device, problem),
      STRUCT_FIELD(device, info, device_info),
      FIELD(device, features));

SHAPE(device_list,
      LIST_FIELD(device_list, devices, device));
/* clang-format on */

void device_list_add_driver(struct device_list *drivers, enum api_id api, const char *name,
                            const char *library)
{
    FOR_EACH (driver, drivers->devices) {
        if (strcmp(driver->name, name) == 0)
            return;
    }
    *list_add(&drivers->devices) =
        (struct device){.name = g_strdup(name), .api = api, .library = g_strdup(library)};
}

bool device_is_checker(const struct device *device)
{
    return g_strcmp0(device->info.platform, api_checkers[device->api]->platform) == 0;
}

bool device_is_processor(const struct device *device)
{
    return device_is_checker(device) || g_strcmp0(device->info.type, "cpu") == 0;
}

const struct device *devices_checker(const struct device_list *list)
{
    FOR_EACH (device, list->devices) {
        if (device_is_checker(device))
            return device;
    }
    return NULL;
}

bool device_has_driver(const struct device *device, const struct device_info *captured)
{
    g_autofree char *ours = driver_label(&device->info);
    g_autofree char *theirs = driver_label(captured);
    return driver_name(captured) && strcmp(ours, theirs) == 0;
}

const char *const *device_one_thread(const struct device *device)
{
    return device_replay(device)->one_thread_settings(device);
}
