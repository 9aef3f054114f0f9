/*
 * crashtool-worker, the only program of ours that loads a driver:
 *   probe API LIBRARY  describes the driver's devices
 *   fresh API DEVICE   replays scripts, each in a child that loads the driver anew
 *   warm API DEVICE    loads the driver, then replays scripts, each in a forked child
 *   debug API DEVICE   replays one script in this very process, and catches no signal
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/trace/float_mode.h"
#include "runner/worker/executor.h"
#include "runner/worker/loaded_script.h"
#include "runner/worker/signals.h"
#include "runner/worker/stack_filling.h"
#include "runner/worker/supervisor.h"

static const struct api_worker *api;
static unsigned device_index;
static struct driver driver;

static int fail(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    return EXIT_FAILURE;
}

__attribute__((noreturn)) static void replay_script(int notice)
{
    if (!loaded_script_open(api, notice))
        _exit(fail("cannot map the script"));

    float_mode_set(loaded.header->float_mode);
    if (!driver.device && !api->open(device_index, &driver))
        worker_fail("the driver has no such device any more; see `crashtool devices`");
    stack_fill_if_asked();
    executor_run(&driver);
}

/* The loader keeps quiet about a library that it cannot open. */
static int probe(const char *library)
{
    if (!dlopen(library, RTLD_LAZY))
        return fail(dlerror());
    return api->describe(PROBE_DESCRIPTOR) ? EXIT_SUCCESS : fail("cannot write the answer");
}

int main(int argc, char **argv)
{
    if (argc != 4 || strtoul(argv[2], NULL, 10) >= API_ID_COUNT)
        return fail("only crashtool starts this program");

    api = api_workers[strtoul(argv[2], NULL, 10)];
    const char *mode = argv[1];
    if (strcmp(mode, "probe") == 0)
        _exit(probe(argv[3]));

    device_index = strtoul(argv[3], NULL, 10);
    executor_prepare_exit();
    if (strcmp(mode, "debug") == 0)
        replay_script(-1);

    signals_take();
    if (strcmp(mode, "warm") == 0 && !(api->open(device_index, &driver) && api->warm_up(&driver)))
        _exit(fail("the driver cannot build a trivial kernel"));

    supervise_replays(replay_script);
    _exit(EXIT_SUCCESS);
}
