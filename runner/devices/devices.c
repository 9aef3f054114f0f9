#include "runner/devices/devices.h"

#include "core/trace/api_model.h"
#include "runner/apis/checker.h"
#include "runner/devices/drivers.h"
#include "runner/devices/probe.h"

/* How well a device suits a report, worst first. */
enum fit {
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

static void keep_api(struct device_list *drivers, enum api_id api)
{
    for (size_t i = drivers->devices.count; i-- > 0;) {
        if (drivers->devices.items[i].api != api) {
            device_clear(&drivers->devices.items[i]);
            list_remove(&drivers->devices, i);
        }
    }
}

static void probe_all(const struct device_list *drivers, bool refresh, struct device_list *list)
{
    size_t count = drivers->devices.count;
    g_autofree struct question *questions = g_new0(struct question, count);
    for (size_t i = 0; i < count; i++) {
        questions[i] = (struct question){.driver = &drivers->devices.items[i], .refresh = refresh};
        questions[i].thread = g_thread_new("probe", ask, &questions[i]);
    }

    *list = (struct device_list){0};
    for (size_t i = 0; i < count; i++) {
        g_thread_join(questions[i].thread);
        FOR_EACH (device, questions[i].answer.devices)
            *list_add(&list->devices) = TAKE(*device);
        device_list_clear(&questions[i].answer);
    }
}

struct error *devices_find(bool refresh, struct device_list *list)
{
    SCOPED(device_list) drivers = {0};
    TRY(drivers_find(&drivers));
    probe_all(&drivers, refresh, list);
    return NULL;
}

struct error *devices_of(enum api_id api, bool refresh, struct device_list *list)
{
    SCOPED(device_list) drivers = {0};
    TRY(drivers_find(&drivers));
    keep_api(&drivers, api);
    probe_all(&drivers, refresh, list);
    return NULL;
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

static enum fit fit_of(const struct device *device, const struct device_info *captured)
{
    if (device->problem)
        return UNSUITABLE;
    if (device_has_driver(device, captured))
        return g_strcmp0(device->info.name, captured->name) == 0 ? SAME_DEVICE : SAME_VERSION;
    if (g_strcmp0(driver_name(&device->info), driver_name(captured)) == 0)
        return SAME_DRIVER;
    if (device_is_checker(device))
        return api_checkers[device->api]->faults_like_a_device ? ANY_DRIVER : UNSUITABLE;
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
    enum fit best_fit = UNSUITABLE;
    for (size_t i = 0; i < drivers->devices.count && best_fit < SAME_VERSION; i++) {
        SCOPED(device_list) found = driver_probe(&drivers->devices.items[i], false);
        FOR_EACH (device, found.devices) {
            enum fit fit = fit_of(device, captured);
            if (fit > best_fit) {
                best_fit = fit;
                device_clear(&best);
                best = TAKE(*device);
            }
        }
    }

    if (best_fit == UNSUITABLE && captured->api != 0)
        return error_new(ERROR_NOT_FOUND, "no %s device can be used here; see `crashtool devices`",
                         api_models[captured->api]->name);
    if (best_fit == UNSUITABLE)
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
    if (!name) {
        keep_api(&drivers, (captured ?: &unknown)->api);
        return choose_likest(&drivers, captured ?: &unknown, device);
    }

    SCOPED(device) named = {0};
    TRY(choose_named(&drivers, name, &named));
    if (captured && captured->api != named.api)
        return error_new(ERROR_USAGE, "%s is a device of %s, and the report is of %s", name,
                         api_models[named.api]->name, api_models[captured->api]->name);
    *device = TAKE(named);
    return NULL;
}
