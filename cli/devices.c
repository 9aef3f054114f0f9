#include "runner/devices/devices.h"
#include "cli/output.h"
#include "cli/verb.h"
#include "runner/devices/drivers.h"
#include "runner/devices/probe.h"

static char *icd_file;
static char **environment;

static const GOptionEntry options[] = {
    OPTION_TEXT("icd", 0, &icd_file, "FILE", "with add: the driver's .icd file, or its library"),
    OPTION_TEXTS("env", 0, &environment, "NAME=VALUE",
                 "with add: a setting that it needs; may be repeated"),
    OPTIONS_END,
};

static void print_as_json(const struct device_list *list)
{
    json_t *array = json_array();
    FOR_EACH (device, list->devices) {
        g_autofree char *version = driver_release(&device->info);
        json_t *json = shape_to_json(&device_shape, device, EVERY_FIELD);
        json_object_set_new(json, "driver", json_text(driver_name(&device->info)));
        json_object_set_new(json, "version", json_text(version));
        json_array_append_new(array, json);
    }
    print_json(array);
}

static void print_as_table(const struct device_list *list)
{
    SCOPED(table) table = table_new("NAME\tFROM\tDRIVER\tTYPE\tDEVICE");
    FOR_EACH (device, list->devices) {
        g_autofree char *driver = device->problem ? NULL : driver_label(&device->info);
        table_add(&table, "%s", device->name);
        table_add(&table, "%s", device->origin == DEVICE_ADDED ? "added" : "system");
        table_add(&table, "%s", or_dash(driver));
        table_add(&table, "%s", device_is_checker(device) ? "checker" : or_dash(device->info.type));
        if (device->problem)
            table_add(&table, "unusable: %s", device->problem);
        else
            table_add(&table, "%s", or_dash(device->info.name));
    }
    table_print(&table, "");
}

static struct error *add_driver(const char *name, struct device_list *list)
{
    if (!icd_file)
        return error_new(ERROR_USAGE, "usage: crashtool devices add NAME --icd FILE");

    SCOPED(device) driver = {0};
    TRY(driver_register(name, icd_file, (const char *const *)environment, &driver));
    *list = driver_probe(&driver, true);
    return NULL;
}

static bool asks_to(const struct invocation *invocation, const char *action)
{
    return invocation->count == 2 && strcmp(invocation->arguments[0], action) == 0;
}

static struct error *run_devices(struct invocation *invocation)
{
    SCOPED(device_list) list = {0};
    if (asks_to(invocation, "add"))
        TRY(add_driver(invocation->arguments[1], &list));
    else if (icd_file || environment || (invocation->count > 0 && !asks_to(invocation, "remove")))
        return error_new(ERROR_USAGE, "usage: crashtool devices %s", verb_devices.arguments);
    else if (invocation->count > 0)
        return driver_unregister(invocation->arguments[1]);
    else
        TRY(devices_find(true, &list));

    if (invocation->json)
        print_as_json(&list);
    else if (list.devices.count > 0)
        print_as_table(&list);
    else
        print_notice("no OpenCL driver is installed; on Debian, install pocl-opencl-icd");
    return NULL;
}

const struct verb verb_devices = {
    .name = "devices",
    .arguments = "[add NAME --icd FILE [--env NAME=VALUE]... | remove NAME]",
    .summary = "list the devices that can replay, or add a driver",
    .details = "Lists the system's drivers, as OCL_ICD_VENDORS chooses them, Oclgrind, and those "
               "that were added, such as other versions of one driver. Each is loaded in a process "
               "of its own, so that one that crashes or hangs spoils nothing else.",
    .example = "crashtool devices add pocl-main --icd /opt/pocl/etc/OpenCL/vendors/pocl.icd",
    .options = options,
    .most_arguments = 2,
    .has_json = true,
    .run = run_devices,
};
