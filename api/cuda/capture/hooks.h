/* A hook makes one call of the driver for the application, and records it as rows of the table. */
#pragma once

#include "api/cuda/table/calls.h"
#include "api/cuda/table/driver_call.h"
#include "collector/recorder/calls/calls.h"
#include "collector/recorder/objects/objects.h"

struct entry;

struct driver_call {
    uint64_t words[DRIVER_WORDS]; /* the upper half of a 32-bit parameter is undefined */
    const struct entry *entry;
    struct thread *thread;
    const void *frame;
    const void *caller;
};

typedef int hook(struct driver_call *call);

struct entry {
    const char *name;
    const char *base;
    int since;
    bool is_per_thread;
    hook *run;
    driver_function *stand_in;
    driver_function *_Atomic real;
};

#define ENTRY(name, base, since, run, ...) hook hook_##run; /* NOLINT */
#include "api/cuda/capture/driver_functions.def"

static inline int forward(const struct driver_call *call)
{
    return driver_call(call->entry->real, call->words);
}

/* What a call that has succeeded stored through its parameter at that position. */
static inline uint64_t stored_by(const struct driver_call *call, int position, int status)
{
    return status == 0 ? *(const uint64_t *)call->words[position] : 0;
}

#define ROW(...) ((const uint64_t[API_MAX_PARAMETERS]){WORDS_OF(__VA_ARGS__)})

/* Records the row while it makes the call, so that a crash or a hang in the driver shows it. */
int record_around(struct driver_call *call, call_id id, const uint64_t *words);

/* Records a row for what has happened already. Gives the status. */
int record_done(struct driver_call *call, call_id id, const uint64_t *words, uint64_t result,
                int status);

/* Names something in the trace that a replay cannot do. The name must last. */
void record_foreign(struct driver_call *call, const char *name);

/* For the status of a call that is not recorded. Gives it back. */
int notice_fault(int status);

/* Whether the application holds an object of that handle. */
bool is_live(uint64_t handle, enum object_kind kind);
