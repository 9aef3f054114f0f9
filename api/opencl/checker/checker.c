/* Oclgrind: where it is, and how its checks are turned on. */
#include "api/opencl/checker/checker.h"

#include <glob.h>

#include "api/opencl/checker/messages.h"
#include "core/base/paths.h"
#include "runner/devices/device.h"
#include "runner/script/options.h"

#define CHECKER_LIBRARY "liboclgrind-rt-icd.so"
#define CHECKER_PLACES "/usr/{,local/}{lib,lib64,lib/*-linux-gnu}/{,oclgrind/}" CHECKER_LIBRARY

/* Its packages install no .icd file, lest every program should find it. */
static void add_checker(struct device_list *drivers)
{
    FOR_EACH (driver, drivers->devices) {
        if (strcmp(path_last_name(driver->library), CHECKER_LIBRARY) == 0)
            return;
    }

    glob_t found;
    if (glob(CHECKER_PLACES, GLOB_BRACE, NULL, &found) == 0)
        device_list_add_driver(drivers, API_OPENCL, "oclgrind", found.gl_pathv[0]);
    globfree(&found);
}

static void add_settings(const struct replay_options *options, struct string_list *settings)
{
    if (options->checks_uninitialized)
        string_list_add(settings, "OCLGRIND_UNINITIALIZED=1");
    if (options->checks_races)
        string_list_add(settings, "OCLGRIND_DATA_RACES=1");
    if (options->part.is_ends)
        string_list_add(settings, "OCLGRIND_QUICK=1");

    /* Even unoptimized, some functions get inlined, which leaves hints that it cannot run. */
    if (options->unoptimized)
        string_list_add(settings, "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -disable-llvm-passes");

    if (options->lifts_limits) {
        string_list_add(settings, "OCLGRIND_MAX_WGSIZE=%d", 1 << 13);
        string_list_add(settings, "OCLGRIND_LOCAL_MEM_SIZE=%d", 1 << 26);
        string_list_add(settings, "OCLGRIND_CONSTANT_MEM_SIZE=%d", 1 << 30);
        string_list_add(settings, "OCLGRIND_GLOBAL_MEM_SIZE=%d", G_MAXINT);
    }
}

/* It runs a group's work-items in order, so the others need not wait for the first. */
static void append_local_fill(GString *text, const char *pointer, const char *size, uint8_t byte)
{
    g_string_append_printf(text,
                           " if (!(get_local_id(0) | get_local_id(1) | get_local_id(2)))"
                           " for (size_t crashtool_i = 0; crashtool_i < %s; crashtool_i++)"
                           " ((__local unsigned char *)%s)[crashtool_i] = %u;",
                           size, pointer, byte);
}

const struct api_checker opencl_checker = {
    .platform = "Oclgrind",
    .find = add_checker,
    .add_settings = add_settings,
    .zeroing_option = "-ftrivial-auto-var-init=zero",
    .pattern_option = "-ftrivial-auto-var-init=pattern",
    .fencing_option = "-Dbarrier(fence)=barrier(3)",
    .append_local_fill = append_local_fill,
    .parse = messages_parse,
    /* It numbers buffers in an address's top 16 bits. */
    .buffer_reach = (int64_t)1 << 47,
};
