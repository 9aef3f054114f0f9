#include "runner/devices/probe.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/base/scratch.h"
#include "runner/devices/device_job.h"

#define TIMEOUT_SETTING "CRASHTOOL_DRIVER_TIMEOUT"

enum {
    DEFAULT_TIMEOUT = 20,
    PROBLEM_SECONDS = 600, /* a failure may pass, so it is believed only this long */
    ANSWER_LIMIT = 4 << 20,
};

struct cached_answer {
    char *stamp; /* changes with all that the answer depends on */
    int64_t expires;
    struct device_list list;
};
DECLARE_SHAPE(cached_answer)

/* clang-format off */
SHAPE(cached_answer,
      FIELD(cached_answer, stamp),
      FIELD(cached_answer, expires),
      STRUCT_FIELD(cached_answer, list, device_list));
/* clang-format on */

/* ---- Asking */

static struct device read_device(GKeyFile *file, const char *group)
{
    struct device device = {
        .info.platform = g_key_file_get_string(file, group, "platform", NULL),
        .info.platform_version = g_key_file_get_string(file, group, "platform_version", NULL),
        .info.name = g_key_file_get_string(file, group, "name", NULL),
        .info.version = g_key_file_get_string(file, group, "version", NULL),
        .info.driver_version = g_key_file_get_string(file, group, "driver_version", NULL),
        .info.type = g_key_file_get_string(file, group, "type", NULL),
        .info.extensions = g_key_file_get_string(file, group, "extensions", NULL),
        .info.local_memory_size = g_key_file_get_uint64(file, group, "local_memory_size", NULL),
        .info.max_work_group_size = g_key_file_get_uint64(file, group, "max_work_group_size", NULL),
        .info.max_allocation_size = g_key_file_get_uint64(file, group, "max_allocation_size", NULL),
    };

    g_auto(GStrv) features = g_key_file_get_string_list(file, group, "features", NULL, NULL);
    for (char **feature = features; feature && *feature; feature++)
        string_list_add(&device.features, "%s", *feature);
    return device;
}

static struct error *read_answer(int descriptor, struct device_list *list)
{
    g_autoptr(GBytes) text = NULL;
    lseek(descriptor, 0, SEEK_SET);
    TRY(descriptor_read_all(descriptor, ANSWER_LIMIT, &text));

    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_bytes_get_size(text) == 0 || !g_key_file_load_from_bytes(file, text, 0, NULL))
        return error_new(ERROR_NOT_FOUND, "it has no device on this machine");

    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        *list_add(&list->devices) = read_device(file, *group);
    return NULL;
}

static struct error *check_ending(const struct sandbox_result *result, double timeout)
{
    if (result->timed_out)
        return error_new(ERROR_FAILED, "it hangs on loading (no answer in %g s)", timeout);
    if (result->signal)
        return error_new(ERROR_FAILED, "it crashes on loading (%s)", signal_name(result->signal));
    if (result->status)
        return error_new(ERROR_FAILED, "it cannot be loaded: %.*s",
                         (int)strcspn(result->output, "\n"), result->output);
    return NULL;
}

static struct error *ask(const struct device *driver, struct device_list *list)
{
    AUTO(scratch) scratch = NULL;
    TRY(scratch_new(&scratch));
    AUTO_FD answer = memfd_create("probe", MFD_CLOEXEC);
    if (answer < 0)
        return error_from_errno("cannot make a file for the answer");

    double timeout = g_ascii_strtod(g_getenv(TIMEOUT_SETTING) ?: "", NULL);
    SCOPED(sandbox_job) job = {
        .folder = scratch->path,
        .trusted = true,
        .descriptors = &answer,
        .descriptor_count = 1,
        .time_limit = timeout > 0 ? timeout : DEFAULT_TIMEOUT,
    };
    TRY(device_prepare_job(driver, NULL, &job));
    *list_add(&job.command) = path_of_helper("worker");
    string_list_add(&job.command, "probe");
    string_list_add(&job.command, "%d", driver->api);
    string_list_add(&job.command, "%s", driver->library);

    SCOPED(sandbox_result) result = {0};
    TRY(sandbox_run(&job, &result));
    TRY(check_ending(&result, job.time_limit));
    return read_answer(answer, list);
}

/* ---- The cache */

static char *cache_path(const struct device *driver)
{
    g_autoptr(GString) key = g_string_new(driver->library);
    SCOPED(string_list) settings = driver_settings(driver);
    FOR_EACH (setting, settings)
        g_string_append_printf(key, "\n%s", *setting);

    g_autofree char *name = id_from_text(key->str);
    return g_build_filename(g_get_user_cache_dir(), "crashtool", "devices", name, NULL);
}

/* Installing a library renews the linker's cache, and new hardware needs a new boot. */
static char *stamp_of(const struct device *driver)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    GString *stamp = g_string_new(boot);

    g_autofree char *worker = path_of_helper("worker");
    g_autofree char *library = driver_library_path(driver);
    const char *paths[] = {library ?: "", "/etc/ld.so.cache", worker};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat status = {0};
        stat(paths[i], &status);
        g_string_append_printf(stamp, " %ld.%ld", status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return g_string_free(stamp, FALSE);
}

static struct error *load_answer(const char *path, struct cached_answer *answer)
{
    g_autoptr(GBytes) text = NULL;
    TRY(file_read(path, ANSWER_LIMIT, &text));

    AUTO_JSON json = NULL;
    TRY(json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &json));
    return shape_from_json(&cached_answer_shape, json, answer);
}

/* Without a cache all is slower, and no more. */
static void save_answer(const char *path, const struct cached_answer *answer)
{
    AUTO_JSON json = shape_to_json(&cached_answer_shape, answer, SET_FIELDS);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json);

    g_autofree char *folder = g_path_get_dirname(path);
    AUTO(error) error = folder_make(folder);
    if (!error)
        g_file_set_contents(path, text->str, (gssize)text->len, NULL);
}

static struct device_list answer_of(const struct device *driver, bool refresh)
{
    g_autofree char *path = cache_path(driver);
    SCOPED(cached_answer) fresh = {.stamp = stamp_of(driver)};
    SCOPED(cached_answer) cached = {0};
    AUTO(error) unreadable = refresh ? NULL : load_answer(path, &cached);
    if (!unreadable && g_strcmp0(cached.stamp, fresh.stamp) == 0 && cached.list.devices.count > 0 &&
        (!cached.expires || time(NULL) < cached.expires))
        return TAKE(cached.list);

    AUTO(error) problem = ask(driver, &fresh.list);
    if (problem) {
        list_add(&fresh.list.devices)->problem = g_strdup(problem->message);
        fresh.expires = time(NULL) + PROBLEM_SECONDS;
    }
    save_answer(path, &fresh);
    return TAKE(fresh.list);
}

struct device_list driver_probe(const struct device *driver, bool refresh)
{
    struct device_list list = {0};
    if (driver->problem) {
        *list_add(&list.devices) = device_copy(driver);
        return list;
    }

    SCOPED(device_list) answer = answer_of(driver, refresh);
    FOR_EACH (found, answer.devices) {
        struct device *device = list_add(&list.devices);
        *device = device_copy(driver);
        device->index = (int)(found - answer.devices.items);
        device->problem = g_steal_pointer(&found->problem);
        device->info = TAKE(found->info);
        device->info.api = driver->api;
        device->features = TAKE(found->features);
        if (device->index > 0) {
            g_free(device->name);
            device->name = g_strdup_printf("%s.%d", driver->name, device->index);
        }
    }
    return list;
}
