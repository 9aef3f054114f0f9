/*
 * The one launcher for whatever compiles, parses or runs a report's contents: the replay worker,
 * libclang, cc, an exported program, gdb. A stranger's report runs under bubblewrap, with no
 * network and no view of the home folder or the database. Everything here may be used from many
 * threads.
 */
#pragma once

#include "core/base/error.h"
#include "process/sandbox_job.h"

/* Set to "off", it lets a stranger's report run unconfined. */
#define SANDBOX_SETTING "CRASHTOOL_SANDBOX"

/*
 * AddressSanitizer reserves terabytes as a program starts, and RLIMIT_DATA counts them. So a build
 * with it, whose helpers have it too, holds a job only to the sum of its resident memory.
 */
#ifdef __SANITIZE_ADDRESS__
#define SANDBOX_LIMITS_DATA false
#else
#define SANDBOX_LIMITS_DATA true
#endif

void sandbox_job_clear(struct sandbox_job *job);

struct sandbox_result {
    int status; /* the exit status, where `signal` is 0 */
    int signal; /* that ended it */
    bool timed_out;
    bool cancelled;
    char *output; /* standard output and error together; the middle of a flood is left out */
};

void sandbox_result_clear(struct sandbox_result *result);

/* Where a program that fails mostly says why. The caller frees it. */
char *output_last_line(const char *output);

/* Runs the job to its end, and leaves no child behind. Passing a limit but time is an error. */
MUST_CHECK struct error *sandbox_run(const struct sandbox_job *job, struct sandbox_result *result);

/* Fails, saying why, where no sandbox can be had. It then sets `remedy`, if it knows one. */
MUST_CHECK struct error *sandbox_try(const char **remedy);

/* Fails, saying what to do, where such a report needs a sandbox and none can be had. */
MUST_CHECK struct error *sandbox_check(bool trusted);

/* ---- A helper that stays, and is spoken to through `descriptors` */

struct sandbox;

/* It is killed when the thread that started it ends. Its standard input is empty. */
MUST_CHECK struct error *sandbox_start(const struct sandbox_job *job, struct sandbox **sandbox);

enum sandbox_event {
    SANDBOX_READABLE,
    SANDBOX_ENDED,
    SANDBOX_TIMED_OUT,
    SANDBOX_CANCELLED,
    SANDBOX_OVER_LIMIT, /* of memory, processes or files: it was killed, and its output says so */
};

/* Gathers its output and enforces its limits until `descriptor`, if not -1, can be read. */
enum sandbox_event sandbox_wait(struct sandbox *sandbox, int descriptor, double seconds,
                                const atomic_bool *cancel);

/* What it has printed and is not yet taken. It lasts until the next wait. */
const GString *sandbox_output(const struct sandbox *sandbox);

/* What it printed since this was last asked. The caller frees it. */
char *sandbox_take_output(struct sandbox *sandbox);

/* Kills it and all its children. */
void sandbox_free(struct sandbox *sandbox);
DEFINE_AUTO(sandbox)
