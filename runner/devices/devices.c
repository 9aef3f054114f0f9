#include "runner/devices/devices.h"

#include "runner/devices/drivers.h"
#include "runner/devices/probe.h"

static const char *const origin_names[] = {"system", "added", NULL};

/* clang-format off */
SHAPE(device,
      FIELD(device, name),
      ENUM_FIELD(device, origin, origin_names),
      FIELD(device, library),
      FIELD(device, environment),
      FIELD(device, index),
      FIELD(device, problem),
      STRUCT_FIELD(device, info, device_info),
      FIELD(device, features));

SHAPE(device_list,
      LIST_FIELD(device_list, devices, device));
/* clang-format on */

/* How well a device suits a report, worst first. */
enum likeness {
    UNSUITABLE,
    ANY_DRIVER,
    DEFAULT_DRIVER,
    SAME_DRIVER,
    SAME_VERSION,
    SAME_DEVICE,
};

struct question {
    const struct device *driver;
    bool refresh;
    GThread *thread;
    struct device_list answer;
};

static void *ask(void *context)
{
    struct question *question = context;
    question->answer = driver_probe(question->driver, question->refresh);
    return NULL;
}

struct error *devices_find(bool refresh, struct device_list *list)
{
    SCOPED(device_list) drivers = {0};
    TRY(drivers_find(&drivers));

    size_t count = drivers.devices.count;
    g_autofree struct question *questions = g_new0(struct question, count);
    for (size_t i = 0; i < count; i++) {
        questions[i] = (struct question){.driver = &drivers.devices.items[i], .refresh = refresh};
        questions[i].thread = g_thread_new("probe", ask, &questions[i]);
    }

    *list = (struct device_list){0};
    for (size_t i = 0; i < count; i++) {
        g_thread_join(questions[i].thread);
        FOR_EACH (device, questions[i].answer.devices)
            *list_add(&list->devices) = TAKE(*device);
        device_list_clear(&questions[i].answer);
    }
    return NULL;
}

bool device_is_checker(const struct device *device)
{
    return g_strcmp0(device->info.platform, "Oclgrind") == 0;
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

/* ---- Choosing */

static struct error *choose_named(const struct device_list *drivers, const char *name,
                                  struct device *chosen)
{
    FOR_EACH (driver, drivers->devices) {
        if (!g_str_has_prefix(name, driver->name))
            continue;

        SCOPED(device_list) found = driver_probe(driver, false);
        FOR_EACH (device, found.devices) {
            if (strcmp(device->name, name) != 0)
                continue;
            if (device->problem)
                return error_new(ERROR_FAILED, "cannot use the device %s: %s", name,
                                 device->problem);
            *chosen = TAKE(*device);
            return NULL;
        }
    }
    return error_new(ERROR_NOT_FOUND, "no device is called %s; `crashtool devices` lists them",
                     name);
}

static enum likeness likeness_of(const struct device *device, const struct device_info *captured)
{
    if (device->problem)
        return UNSUITABLE;
    if (device_has_driver(device, captured))
        return g_strcmp0(device->info.name, captured->name) == 0 ? SAME_DEVICE : SAME_VERSION;
    if (g_strcmp0(driver_name(&device->info), driver_name(captured)) == 0)
        return SAME_DRIVER;
    if (device_is_checker(device))
        return UNSUITABLE;
    return g_strcmp0(driver_name(&device->info), "PoCL") == 0 ? DEFAULT_DRIVER : ANY_DRIVER;
}

/* Loading a driver takes time, so those whose file is named like the wanted one are asked first. */
static int compare_promise(const void *a, const void *b, void *wanted)
{
    const struct device *drivers[] = {a, b};
    bool is_promising[2];
    for (int i = 0; i < 2; i++)
        is_promising[i] = drivers[i]->library && strcasestr(drivers[i]->library, wanted);
    return is_promising[1] - is_promising[0];
}

static struct error *choose_likest(struct device_list *drivers, const struct device_info *captured,
                                   struct device *chosen)
{
    g_qsort_with_data(drivers->devices.items, (int)drivers->devices.count, sizeof(struct device),
                      compare_promise, (void *)(driver_name(captured) ?: "PoCL"));

    SCOPED(device) best = {0};
    enum likeness best_likeness = UNSUITABLE;
    for (size_t i = 0; i < drivers->devices.count && best_likeness < SAME_VERSION; i++) {
        SCOPED(device_list) found = driver_probe(&drivers->devices.items[i], false);
        FOR_EACH (device, found.devices) {
            enum likeness likeness = likeness_of(device, captured);
            if (likeness > best_likeness) {
                best_likeness = likeness;
                device_clear(&best);
                best = TAKE(*device);
            }
        }
    }

    if (best_likeness == UNSUITABLE)
        return error_new(ERROR_NOT_FOUND,
                         "no OpenCL driver here has a device; install one (Debian: "
                         "pocl-opencl-icd), or see `crashtool devices`");
    *chosen = TAKE(best);
    return NULL;
}

struct error *device_choose(const char *name, const struct device_info *captured,
                            struct device *device)
{
    static const struct device_info unknown;
    SCOPED(device_list) drivers = {0};
    TRY(drivers_find(&drivers));
    return name ? choose_named(&drivers, name, device)
                : choose_likest(&drivers, captured ?: &unknown, device);
}
