/* One diagnosis in the making: what the rules have to go on, and how they give their findings. */
#pragma once

#include "diagnosis/context/request.h"
#include "source/clang/device_macros.h"
#include "source/text/arguments.h"
#include "source/text/reader.h"

enum {
    NULL_PAGE_SIZE = 4096 /* an address below this comes from a null pointer */
};

/* How far a finding goes. blame.h makes a blame of it. */
enum certainty {
    BLAMES_NOBODY,
    SHOWS_VIOLATION, /* the application is shown to break a rule of the API */
    SUSPECTS_DRIVER, /* what it did is allowed, as far as the rule can tell */
};

struct rule_finding {
    const char *rule;
    const char *cause;
    enum certainty certainty;
};

struct diagnosis_context {
    const struct report *report;
    const struct trace *trace;
    const struct fault *fault;
    struct model *model;
    struct source_target *target;
    struct source_reader *reader;

    const struct call *call; /* at fault, or NULL */
    struct launch launch;    /* of that call; its `call` is NULL where it names no kernel */
    struct source source;    /* that defines that kernel; empty where none does */

    /* Of a module, as a frame with debug information has shown; `source` is then that file. */
    const char *file;
    uint32_t file_program;
    int detours; /* that are open; then these three are of an earlier call */

    /* For the functions of runs/. */
    const struct replay_table *replays;
    const struct device_list *devices;
    const struct device *device;  /* the one to try changes on; NULL where nothing can be run */
    const struct replay *row;     /* that device's, if the fault shows there; else NULL */
    const struct device *checker; /* or NULL */
    step_listener *listener;
    struct trace *replayed; /* in searches: the trace, or a copy with room for harmless overruns */
    bool has_room;

    const char *rule; /* that is being tried */
    bool wants_all;   /* findings, and not only the first */
    LIST_OF(struct rule_finding) findings;
    struct diagnosis diagnosis; /* its evidence and its line */
    const char *memory; /* that the faulting statement misuses, as the cause names it; or NULL */

    GPtrArray *phrases;
    GHashTable *fields; /* of launches, by their calls */
    GData *kept;        /* what runs/ has worked out, by name */
};

struct diagnosis_context diagnosis_context_new(const struct diagnosis_request *request);
void diagnosis_context_clear(struct diagnosis_context *context);

/* Makes `call`, which may be NULL, the call at fault. */
void context_set_call(struct diagnosis_context *context, const struct call *call);

/* The file that the lines of the launch at fault count in, where that is not its source. */
const char *context_file(const struct diagnosis_context *context);

/* The frame's line. Where the program at fault has no source, its file becomes the one at fault. */
int context_take_line(struct diagnosis_context *context, const struct frame *frame);

/* Has an earlier call count as the one at fault, until the detour is cleared. */
struct detour {
    struct diagnosis_context *context;
    const struct call *call;
    struct launch launch; /* pointers to its arguments stay good */
    struct source source;
};

struct detour context_detour(struct diagnosis_context *context, const struct call *call);
void detour_clear(struct detour *detour);

/* Whether the call at fault is a launch. */
bool is_about_launch(const struct diagnosis_context *context);

/* Whether the fault came while a kernel ran, and the launch is known. */
bool is_kernel_fault(const struct diagnosis_context *context);

/* Whether the device table shows the fault on another driver than that of `device`. */
bool another_driver_faults(const struct diagnosis_context *context);

/* ---- The model and the source together */

/* Like model_launch(), with an argument for each parameter, and the unit that has the kernel. */
bool context_launch(const struct diagnosis_context *context, const struct call *call,
                    struct launch *launch);

/* Never NULL: where the source does not show it, it has no name and its type is unknown. */
const struct source_parameter *launch_parameter(const struct diagnosis_context *context,
                                                const struct launch *launch, size_t index);

/* NULL where the API's arguments are not taken apart. */
const struct argument_field *launch_field(const struct diagnosis_context *context,
                                          const struct launch *launch, size_t index);

/* For an argument of the launch at fault: its parameter's type, and the object that it is, or 0. */
const struct source_type *bound_type(const struct diagnosis_context *context,
                                     const struct launch_argument *argument);
uint32_t bound_object(const struct diagnosis_context *context,
                      const struct launch_argument *argument);

/* Where that argument starts in its whole buffer, and the bytes that it has from there on. */
uint64_t bound_offset(const struct diagnosis_context *context,
                      const struct launch_argument *argument);
uint64_t bound_size(const struct diagnosis_context *context,
                    const struct launch_argument *argument);

/* The checker, if it can stand in for a device; else NULL. */
const struct device *standing_checker(const struct diagnosis_context *context);

/* Whether no conditional can have misled the reader of the program's source. */
bool facts_are_sure(const struct diagnosis_context *context, uint32_t program);

bool has_form(const struct diagnosis_context *context, uint32_t object, enum memory_form form);

/* In bytes; 0 for an image. */
uint64_t memory_size(const struct diagnosis_context *context, uint32_t object);

/* Whether any call has one of these enum api_effect. */
bool has_call(const struct trace *trace, unsigned effects);

/* Whether the trace holds every byte that was given to the driver, as it was. */
bool is_data_exact(const struct diagnosis_context *context);

/* ---- Findings */

/* Strings that last as long as the context. keep() takes one over, and passes NULL through. */
const char *phrase(struct diagnosis_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *keep(struct diagnosis_context *context, char *text);

/* Adds a sentence, unless it is there already. */
void add_evidence(struct diagnosis_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a finding, with its cause as one sentence. True where no more are wanted. */
bool conclude(struct diagnosis_context *context, enum certainty certainty, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void announce(const struct diagnosis_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
