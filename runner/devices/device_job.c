#include "runner/devices/device_job.h"

#include <glob.h>
#include <unistd.h>

#include "core/base/paths.h"
#include "core/trace/environment.h"
#include "runner/devices/linker_cache.h"
#include "runner/devices/shared_builds.h"

#define LIBRARY_PATH "LD_LIBRARY_PATH="

/* A part of a GPU (MIG) needs its nodes in nvidia-caps. The first three there configure the parts.
 */
#define NVIDIA_NODES "/dev/{nvidia{ctl,-uvm,[0-9]*,-caps/nvidia-cap{[3-9],[1-9][0-9]*}},dxg}"
#define OTHER_NODES "/dev/{kfd,dri/renderD*,dxg}"

struct string_list driver_settings(const struct device *driver)
{
    struct string_list settings = {0};
    for (const char *const *name = device_replay(driver)->inherited_settings; *name; name++) {
        if (g_getenv(*name))
            string_list_add(&settings, "%s=%s", *name, g_getenv(*name));
    }
    FOR_EACH (setting, driver->environment)
        string_list_add(&settings, "%s", *setting);
    return settings;
}

static GStrv library_folders(const struct device *driver)
{
    const char *path = "";
    SCOPED(string_list) settings = driver_settings(driver);
    FOR_EACH (setting, settings) {
        if (g_str_has_prefix(*setting, LIBRARY_PATH))
            path = *setting + strlen(LIBRARY_PATH);
    }
    return g_strsplit(path, ":", -1);
}

char *driver_library_path(const struct device *driver)
{
    if (g_path_is_absolute(driver->library))
        return g_strdup(driver->library);

    g_auto(GStrv) folders = library_folders(driver);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, driver->library, NULL);
        if (g_path_is_absolute(path) && access(path, F_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_strdup(linker_cache_find(driver->library));
}

/* ---- What the sandbox must show */

static bool holds_private_folder(const char *folder)
{
    g_autofree char *start = g_build_filename(folder, "/", NULL);
    g_autofree char *data = path_in_home("/");
    g_autofree char *home = g_build_filename(g_get_home_dir(), "/", NULL);
    g_autofree char *shared_data = g_build_filename(g_get_user_data_dir(), "/", NULL);
    return g_str_has_prefix(data, start) || g_str_has_prefix(home, start) ||
           g_str_has_prefix(shared_data, start);
}

/* A driver keeps its compiler and headers under the prefix that it was installed to. */
static char *driver_folder(const char *library)
{
    const char *lib = g_strrstr(library, "/lib/") ?: g_strrstr(library, "/lib64/");
    g_autofree char *prefix = lib && lib > library ? g_strndup(library, lib - library) : NULL;
    if (prefix && !holds_private_folder(prefix))
        return g_steal_pointer(&prefix);

    g_autofree char *folder = g_path_get_dirname(library);
    return holds_private_folder(folder) ? g_strdup(library) : g_steal_pointer(&folder);
}

/* The sandbox always has /usr, to which /lib may lead. */
static bool is_in_usr(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *start = g_build_filename(real ?: folder, "/", NULL);
    return g_str_has_prefix(start, "/usr/") &&
           (g_str_has_prefix(folder, "/usr") || g_str_has_prefix(folder, "/lib"));
}

static void show_folder(struct sandbox_job *job, const char *folder)
{
    if (g_path_is_absolute(folder) && !holds_private_folder(folder) && !is_in_usr(folder) &&
        !string_list_has(&job->readable, folder))
        string_list_add(&job->readable, "%s", folder);
}

static void show_library(struct sandbox_job *job, const char *library)
{
    g_autofree char *folder = library ? driver_folder(library) : NULL;
    if (folder)
        show_folder(job, folder);
}

void job_show_program(struct sandbox_job *job, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *prefix = g_path_get_dirname(folder);
    if (g_str_has_suffix(folder, "/bin") && strcmp(prefix, "/") != 0)
        show_folder(job, prefix);
}

static void show_driver(const struct device *device, struct sandbox_job *job)
{
    g_autofree char *library = driver_library_path(device);
    g_autofree char *target = library ? realpath(library, NULL) : NULL;
    show_library(job, library);
    show_library(job, target);

    /* It finds its own libraries there too: ROCm's are in /opt/rocm and /opt/amdgpu. */
    FOR_EACH (folder, *linker_cache_folders())
        show_folder(job, *folder);

    g_auto(GStrv) folders = library_folders(device);
    for (char **searched = folders; *searched; searched++)
        show_folder(job, *searched);
}

static void show_hardware(const struct device *device, struct sandbox_job *job)
{
    if (!device->info.type || strcmp(device->info.type, "cpu") == 0)
        return;

    bool is_nvidia = g_strcmp0(driver_name(&device->info), "NVIDIA") == 0 ||
                     (device->info.name && strstr(device->info.name, "NVIDIA"));
    const char *nodes = is_nvidia ? NVIDIA_NODES : OTHER_NODES;
    glob_t found = {0};
    glob(nodes, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        string_list_add(&job->device_nodes, "%s", found.gl_pathv[i]);
    globfree(&found);

    string_list_add(&job->readable, "/sys");
}

struct error *device_prepare_job(const struct device *device, const struct trace *trace,
                                 struct sandbox_job *job)
{
    if (device->problem)
        return error_new(ERROR_FAILED, "%s: %s", device->name, device->problem);

    TRY(device_replay(device)->select_driver(device, job));
    job->shared_folder = shared_builds_folder(device);
    for (const char *const *name = device_replay(device)->cache_settings; *name; name++)
        string_list_add(&job->environment, "%s=%s/cache", *name, job->shared_folder ?: job->folder);

    for (size_t i = 0; trace && i < trace->environment.count; i++) {
        const struct pair *setting = &trace->environment.items[i];
        if (environment_is_allowed(setting->name, setting->value))
            string_list_add(&job->environment, "%s=%s", setting->name, setting->value);
    }

    SCOPED(string_list) settings = driver_settings(device);
    FOR_EACH (setting, settings)
        string_list_add(&job->environment, "%s", *setting);

    show_driver(device, job);
    show_hardware(device, job);
    return NULL;
}
