/*
 * crashtool-worker, the only program of ours that loads a driver:
 *   probe LIBRARY  describes the driver's devices
 *   fresh DEVICE   replays scripts, each in a child that loads the driver anew
 *   warm DEVICE    loads the driver, then replays scripts, each in a forked child
 *   debug DEVICE   replays one script in this very process, and catches no signal
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/trace/float_mode.h"
#include "runner/worker/executor.h"
#include "runner/worker/loaded_script.h"
#include "runner/worker/signals.h"
#include "runner/worker/supervisor.h"

static unsigned device_index;
static struct driver driver;

static int fail(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    return EXIT_FAILURE;
}

__attribute__((noreturn)) static void replay_once(int notice)
{
    if (!stage_open(notice))
        _exit(fail("cannot map the script"));

    float_mode_set(stage.header->float_mode);
    if (!driver.device && !driver_open(device_index, &driver))
        stage_fail("the driver has no such device any more; see `crashtool devices`");
    performance_run(&driver);
}

/* The loader keeps quiet about a library that it cannot open. */
static int probe(const char *library)
{
    if (!dlopen(library, RTLD_LAZY))
        return fail(dlerror());
    return driver_describe(PROBE_DESCRIPTOR) ? EXIT_SUCCESS : fail("cannot write the answer");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return fail("only crashtool starts this program");

    const char *mode = argv[1];
    if (strcmp(mode, "probe") == 0)
        _exit(probe(argv[2]));

    device_index = strtoul(argv[2], NULL, 10);
    performance_prepare_exit();
    if (strcmp(mode, "debug") == 0)
        replay_once(-1);

    signals_take();
    if (strcmp(mode, "warm") == 0 &&
        !(driver_open(device_index, &driver) && driver_warm_up(&driver)))
        _exit(fail("the driver cannot build a trivial kernel"));

    supervise_replays(replay_once);
    _exit(EXIT_SUCCESS);
}
