#include "runner/devices/drivers.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define CHECKER_LIBRARY "liboclgrind-rt-icd.so"
#define CHECKER_PLACES "/usr/{,local/}{lib,lib64,lib/*-linux-gnu}/{,oclgrind/}" CHECKER_LIBRARY
#define REGISTRY_SUFFIX ".json"

enum {
    REGISTRY_FILE_LIMIT = 1 << 20
};

static struct error *read_icd_file(const char *path, char **library)
{
    char text[PATH_MAX] = "";
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 || read(file, text, sizeof text - 1) < 0)
        return error_from_errno("cannot read %s", path);

    if (g_str_has_prefix(text, ELFMAG)) {
        *library = g_canonicalize_filename(path, NULL);
        return NULL;
    }

    text[strcspn(text, "\r\n")] = '\0';
    if (*g_strstrip(text) == '\0' || !g_utf8_validate(text, -1, NULL))
        return error_new(ERROR_INVALID, "%s names no library; an .icd file holds a driver's path",
                         path);
    *library = strchr(text, '/') ? g_canonicalize_filename(text, NULL) : g_strdup(text);
    return NULL;
}

static bool has_name(const struct device_list *drivers, const char *name)
{
    FOR_EACH (driver, drivers->devices) {
        if (strcmp(driver->name, name) == 0)
            return true;
    }
    return false;
}

/* ---- The system's */

/* "pocl" for pocl.icd and for libpocl.so.2. */
static char *name_after(const char *path)
{
    const char *name = path_last_name(path);
    if (g_str_has_suffix(name, ".icd"))
        return g_strndup(name, strlen(name) - strlen(".icd"));

    name += g_str_has_prefix(name, "lib") ? strlen("lib") : 0;
    return g_strndup(name, strcspn(name, "."));
}

static void add_library(struct device_list *drivers, const char *name, const char *library)
{
    if (!has_name(drivers, name))
        *list_add(&drivers->devices) =
            (struct device){.name = g_strdup(name), .library = g_strdup(library)};
}

static void add_file(struct device_list *drivers, const char *path)
{
    g_autofree char *name = name_after(path);
    g_autofree char *library = NULL;
    AUTO(error) error = g_str_has_suffix(path, ".icd") ? read_icd_file(path, &library) : NULL;
    if (!error)
        add_library(drivers, name, library ?: path);
}

static const char *setting_or(const char *name, const char *otherwise)
{
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

/* OCL_ICD_VENDORS is a folder, an .icd file, or a library. */
static void add_vendors(struct device_list *drivers)
{
    const char *folder = setting_or("OPENCL_VENDOR_PATH", SYSTEM_VENDORS);
    const char *chosen = setting_or("OCL_ICD_VENDORS", folder);
    bool names_icd = g_str_has_suffix(chosen, ".icd");
    g_autofree char *in_folder = g_build_filename(folder, chosen, NULL);

    if (names_icd ||
        (strstr(path_last_name(chosen), ".so") && !g_file_test(chosen, G_FILE_TEST_IS_DIR))) {
        add_file(drivers, names_icd && access(in_folder, F_OK) == 0 ? in_folder : chosen);
    } else {
        g_auto(GStrv) paths = NULL;
        AUTO(error) error = folder_list(chosen, ".icd", &paths);
        for (char **path = paths; !error && *path; path++)
            add_file(drivers, *path);
    }

    g_auto(GStrv) libraries = g_strsplit(setting_or("OCL_ICD_FILENAMES", ""), ":", -1);
    for (char **library = libraries; *library; library++) {
        if (**library)
            add_file(drivers, *library);
    }
}

/* Its packages install no .icd file, lest every program should find it. */
static void add_checker(struct device_list *drivers)
{
    FOR_EACH (driver, drivers->devices) {
        if (strcmp(path_last_name(driver->library), CHECKER_LIBRARY) == 0)
            return;
    }

    glob_t found;
    if (glob(CHECKER_PLACES, GLOB_BRACE, NULL, &found) == 0)
        add_library(drivers, "oclgrind", found.gl_pathv[0]);
    globfree(&found);
}

/* ---- The registered ones */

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

    add_vendors(drivers);
    add_checker(drivers);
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
    TRY(read_icd_file(icd_file, &added.library));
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
