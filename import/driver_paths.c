#include "import/evidence.h"

/* Each pattern's first group, where it has one, is the version. */
static const struct {
    const char *platform;
    const char *pattern;
} driver_paths[] = {
    {"Portable Computing Language",
     "/pocl[-_](\\d+\\.\\d+)|libpocl|/pocl/kcache/|/lib/CL/devices/"},
    {"Intel(R) OpenCL",
     "/intel/oneapi/compiler/(\\d{4}\\.\\d+).*libintelocl|libintelocl|libcpu_device"},
    {"Intel(R) OpenCL Graphics", "libigdrcl|libigc\\.|igdrcl(?:64|32)\\.dll"},
    {"NVIDIA CUDA", "lib(?:nvidia-[a-z]+|cuda)\\.so(?:\\.(\\d{3}(?:\\.\\d+)+))?"},
    {"AMD Accelerated Parallel Processing", "/rocm-(\\d+(?:\\.\\d+)+)/.*libamdocl|libamdocl"},
    {"rusticl", "/mesa-(\\d+(?:\\.\\d+)+).*/rusticl/|libRusticlOpenCL"},
    {"Clover", "libMesaOpenCL"},
    {"Oclgrind", "liboclgrind(?:-(\\d+\\.\\d+))?"},
    {"Apple", "OpenCL\\.framework|^(?:com\\.apple\\.opencl|OpenCL)$|\\bopencl_runtime$"},
};

/* libpocl.so.2.N belongs to the release at index N. */
static const char *const pocl_releases[] = {
    "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "1.7",
    "1.8", "3.0", "3.1", "4.0", "5.0", "6.0", "7.0", "7.1",
};

static char *first_group(const char *pattern, const char *path, bool *matches)
{
    g_autoptr(GMatchInfo) match = NULL;
    *matches = g_regex_match(pattern_of(pattern), path, 0, &match);

    char *group = *matches ? g_match_info_fetch(match, 1) : NULL;
    if (group && !*group)
        g_clear_pointer(&group, g_free);
    return group;
}

static char *pocl_release(const char *path)
{
    bool matches = false;
    g_autofree char *minor = first_group("libpocl\\.so\\.2\\.(\\d{1,3})\\.", path, &matches);
    size_t index = minor ? strtoul(minor, NULL, 10) : SIZE_MAX;
    return index < G_N_ELEMENTS(pocl_releases) ? g_strdup(pocl_releases[index]) : NULL;
}

static void read_path(struct device_info *device, const char *path)
{
    for (size_t i = 0; path && i < G_N_ELEMENTS(driver_paths); i++) {
        if (device->platform && strcmp(device->platform, driver_paths[i].platform) != 0)
            continue;

        bool matches = false;
        g_autofree char *version = first_group(driver_paths[i].pattern, path, &matches);
        if (matches && !device->platform)
            device->platform = g_strdup(driver_paths[i].platform);
        if (matches && !device->driver_version)
            device->driver_version = version ? g_steal_pointer(&version) : pocl_release(path);
    }
}

/* Other threads may belong to drivers that were only loaded, so the faulting one alone counts. */
void evidence_find_driver(struct report *report)
{
    read_path(&report->device, report_stack(report)->thread_name);
    FOR_EACH (frame, report_stack(report)->frames) {
        read_path(&report->device, frame->module);
        read_path(&report->device, frame->file);
    }
}
