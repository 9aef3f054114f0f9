#include "api/cuda/replay/drivers.h"

#include <glob.h>
#include <unistd.h>

#include "api/cuda/table/driver_types.h"
#include "api/cuda/table/libraries.h"
#include "core/base/paths.h"
#include "process/sandbox.h"

/* Where NVIDIA's kernel module is loaded, or WSL passes a GPU through. */
static bool has_gpu(void)
{
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

void cuda_find_drivers(struct device_list *drivers)
{
    g_autofree char *ptx = path_of_part(PTX_DRIVER_PART);
    if (has_gpu())
        device_list_add_driver(drivers, API_CUDA, "cuda", CUDA_DRIVER_NAME);
    if (access(ptx, R_OK) == 0)
        device_list_add_driver(drivers, API_CUDA, "ptx", ptx);
}

static char *nvrtc_below(const char *prefix)
{
    g_autofree char *pattern =
        g_strconcat(prefix, "{,/lib64,/lib,/lib/*-linux-gnu}/libnvrtc.so.[0-9]*", NULL);
    glob_t found = {0};
    char *path = glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? g_strdup(found.gl_pathv[0]) : NULL;
    globfree(&found);
    return path;
}

/* NULL where none is installed. */
static char *find_nvrtc(void)
{
    if (g_getenv(NVRTC_VARIABLE))
        return g_canonicalize_filename(g_getenv(NVRTC_VARIABLE), NULL);

    const char *prefixes[] = {g_getenv("CUDA_HOME"), g_getenv("CUDA_PATH"),
                              g_getenv("CONDA_PREFIX"), "/usr/local/cuda", "/usr"};
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(prefixes); i++)
        path = prefixes[i] && g_path_is_absolute(prefixes[i]) ? nvrtc_below(prefixes[i]) : NULL;
    return path;
}

struct error *cuda_select_driver(const struct device *driver, struct sandbox_job *job)
{
    string_list_add(&job->environment, CUDA_DRIVER_VARIABLE "=%s", driver->library);

    g_autofree char *nvrtc = find_nvrtc();
    g_autofree char *real = nvrtc ? realpath(nvrtc, NULL) : NULL;
    if (!real)
        return NULL;

    /* Its headers lie beside its folder. */
    g_autofree char *folder = g_path_get_dirname(real);
    g_autofree char *headers = g_canonicalize_filename("../include", folder);
    string_list_add(&job->environment, NVRTC_VARIABLE "=%s", real);
    if (!g_str_has_prefix(real, "/usr/"))
        string_list_add(&job->readable, "%s", folder);
    if (!g_str_has_prefix(real, "/usr/") && g_file_test(headers, G_FILE_TEST_IS_DIR))
        string_list_add(&job->readable, "%s", headers);
    return NULL;
}
