/*
 * A symptom is what went wrong, apart from where. Each has a file in this folder, a value of enum
 * fault_kind and a row in symptom.c. Replay, the minimizer and the check of exports all judge by
 * fault_is_shown() and fault_same(), and buckets by the signature.
 */
#pragma once

#include "core/report/symptoms/fault.h"
#include "core/report/symptoms/message.h"

/* What another run of a fault's calls came to. */
struct run_ending {
    const struct fault *fault; /* that ended the run, or NULL */
    int status;                /* that the call at fault returned, or 0 */
    const char *build_log;     /* of that call, or NULL */
    bool has_wrong_results;    /* others than the trace of a mismatch expects */
    struct fault flagged;      /* what a check objected to on the way, if it is a FAULT_VIOLATION */
    bool is_overrun;           /* the fault came at the guard page just past a buffer */
};

/* How closely two runs with one bug can be expected to agree. */
enum agreement {
    AGREE_ACROSS_DEVICES,
    AGREE_ON_ONE_DEVICE,
    AGREE_IN_EVERY_RUN, /* of one device, where nothing is left to chance */
};

/* What a symptom puts into a bucket's key. */
struct symptom_signature {
    const char *name;             /* "SIGSEGV" */
    bool goes_by_message;         /* a message, where there is one, says more than the place */
    const char *detail;           /* that tells such faults of one place apart, or NULL */
    const char *place;            /* as a capture knows it */
    enum fault_place stack_place; /* as the stack alone would show it */
};

enum {
    LONGEST_TITLE_NAME = 80
};

/* The caller clears it. */
struct symptom_description {
    const char *noun; /* "crash" */
    char *seen;       /* "SIGSEGV on a read of address 0x7f3a10" */
    /* Where the symptom says all that the place would: a sentence, and the end of a title. */
    char *sentence;
    char *title_end;
};

void symptom_description_clear(struct symptom_description *description);

struct symptom {
    /* Puts in `seen`, which the caller clears, what the run has to compare; false for nothing. */
    bool (*observe)(const struct fault *expected, const struct run_ending *run, struct fault *seen);
    /* `expected` has this symptom, and `seen` any. */
    bool (*same)(const struct fault *expected, const struct fault *seen, enum agreement agreement);
    struct symptom_signature (*signature)(const struct fault *fault);
    struct symptom_description (*describe)(const struct fault *fault);
};

extern const struct symptom signal_symptom;
extern const struct symptom device_fault_symptom;
extern const struct symptom hang_symptom;
extern const struct symptom failed_call_symptom;
extern const struct symptom failed_build_symptom;
extern const struct symptom requested_symptom;
extern const struct symptom violation_symptom;
extern const struct symptom mismatch_symptom;

const struct symptom *fault_symptom(const struct fault *fault);

/* "SIGSEGV", "hang" or "device fault". */
const char *fault_name(const struct fault *fault);

bool fault_same(const struct fault *expected, const struct fault *seen, enum agreement agreement);

/* Whether the run shows the same fault. */
bool fault_is_shown(const struct fault *expected, const struct run_ending *run,
                    enum agreement agreement);

/* The `observe` of a symptom that ends the run. */
bool symptom_observe_ending(const struct fault *expected, const struct run_ending *run,
                            struct fault *seen);
