#include "runner/devices/drivers.h"

#include <errno.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "runner/apis/checker.h"

#define REGISTRY_SUFFIX ".json"

enum {
    REGISTRY_FILE_LIMIT = 1 << 20
};

static char *registry_path(const char *name)
{
    g_autofree char *relative = g_strconcat("devices/", name, REGISTRY_SUFFIX, NULL);
    return path_in_home(relative);
}

static struct error *read_registered(const char *path, struct device *driver)
{
    g_autoptr(GBytes) text = NULL;
    TRY(file_read(path, REGISTRY_FILE_LIMIT, &text));

    AUTO_JSON json = NULL;
    TRY(json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &json));
    TRY(shape_from_json(&device_shape, json, driver));
    return driver->library ? NULL : error_new(ERROR_INVALID, "it names no library");
}

/* It takes the place of a system's driver of the same name. */
static void add_registered(struct device_list *drivers, const char *path)
{
    struct device driver = {0};
    AUTO(error) error = read_registered(path, &driver);
    if (error) {
        device_clear(&driver);
        driver.problem = g_strdup_printf("%s is damaged; add the driver again", path);
    }

    const char *file = path_last_name(path);
    g_free(driver.name);
    driver.name = g_strndup(file, strlen(file) - strlen(REGISTRY_SUFFIX));
    driver.origin = DEVICE_ADDED;

    for (size_t i = drivers->devices.count; i-- > 0;) {
        if (strcmp(drivers->devices.items[i].name, driver.name) == 0) {
            device_clear(&drivers->devices.items[i]);
            list_remove(&drivers->devices, i);
        }
    }
    *list_add(&drivers->devices) = driver;
}

struct error *drivers_find(struct device_list *drivers)
{
    g_autofree char *registry = path_in_home("devices");
    g_auto(GStrv) paths = NULL;
    TRY(folder_list(registry, REGISTRY_SUFFIX, &paths));

    for (int api = 0; api < API_ID_COUNT; api++) {
        api_replays[api]->find_drivers(drivers);
        api_checkers[api]->find(drivers);
    }
    for (char **path = paths; *path; path++)
        add_registered(drivers, *path);
    return NULL;
}

static struct error *check_name(const char *name)
{
    if (g_regex_match_simple("^[A-Za-z0-9][\\w.+-]{0,63}\\z", name, G_REGEX_RAW, 0))
        return NULL;
    return error_new(ERROR_USAGE, "%s cannot name a device; use letters, digits, '.', '-' and '_'",
                     name);
}

struct error *settings_check(const char *const *environment)
{
    for (const char *const *setting = environment; setting && *setting; setting++) {
        if (!g_regex_match_simple("^[A-Za-z_]\\w*=", *setting, G_REGEX_RAW, 0))
            return error_new(ERROR_USAGE, "--env takes NAME=VALUE, not %s", *setting);
    }
    return NULL;
}

struct error *driver_register(const char *name, const char *icd_file,
                              const char *const *environment, struct device *driver)
{
    TRY(check_name(name));
    TRY(settings_check(environment));

    SCOPED(device) added = {.name = g_strdup(name), .origin = DEVICE_ADDED};
    TRY(device_replay(&added)->read_driver_file(icd_file, &added.library));
    for (const char *const *setting = environment; setting && *setting; setting++)
        string_list_add(&added.environment, "%s", *setting);

    AUTO_JSON json = shape_to_json(&device_shape, &added, SET_FIELDS);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json);

    g_autofree char *path = registry_path(name);
    g_autofree char *registry = g_path_get_dirname(path);
    TRY(folder_make(registry));
    TRY(file_replace(path, text->str, text->len));
    *driver = TAKE(added);
    return NULL;
}

struct error *driver_unregister(const char *name)
{
    TRY(check_name(name));
    g_autofree char *path = registry_path(name);
    if (unlink(path) == 0)
        return NULL;
    if (errno == ENOENT)
        return error_new(ERROR_NOT_FOUND, "no driver was added as %s; see `crashtool devices`",
                         name);
    return error_from_errno("cannot remove %s", path);
}
