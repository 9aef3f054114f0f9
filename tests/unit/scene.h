/* Hand-built reports for the tests of diagnosis. */
#pragma once

#include "api/opencl/table/types.h"
#include "core/trace/builder.h"
#include "diagnosis/diagnose.h"
#include "tests/unit/unit.h"

/* A report of a SIGSEGV, with a context and a queue, and the objects that were made last. */
struct scene {
    struct report *report;
    struct trace *trace;
    struct value device;
    struct value context;
    struct value queue;
    struct value program;
    struct value kernel;
    struct diagnosis diagnosis;
};

/* With `source`, also a program that is built from it and its kernel `work`. */
struct scene scene_new(const char *source);
void scene_clear(struct scene *scene);

#define NONE ((struct value){0})
#define N(number) value_number(number)
#define SIZES(...)                                                                                 \
    value_sizes((const uint64_t[]){__VA_ARGS__},                                                   \
                sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
#define ADD(scene, name, ...) TRACE_APPEND((scene).trace, name, __VA_ARGS__)

struct value scene_program(struct scene *scene, const char *source);
struct value scene_buffer(struct scene *scene, uint64_t size);
struct value scene_host_memory(struct scene *scene, uint64_t address, uint64_t size);
struct call *scene_bind(struct scene *scene, uint64_t index, struct value object);
struct call *scene_launch(struct scene *scene, uint64_t global, uint64_t local);

/* Gives a command an event, and returns that. */
struct value scene_event(struct scene *scene, struct call *command);

/* Makes the command wait for the event, and returns the command. */
struct call *waiting_for(struct value event, struct call *command);

/* These set the fault. `call` may be NULL; with PLACE_CALL it never returns. */
void scene_fault(struct scene *scene, enum fault_place place, struct call *call);
void scene_reject(struct scene *scene, struct call *call, int status);

/* With nothing run. The scene owns the result. */
const struct diagnosis *scene_diagnose(struct scene *scene);

#define assert_cause(scene, expected_rule, expected_blame, part)                                   \
    do {                                                                                           \
        const struct diagnosis *found = scene_diagnose(&(scene));                                  \
        assert_contains(found->cause, part);                                                       \
        assert_string_equal(found->rule, expected_rule);                                           \
        assert_string_equal(blame_names[found->blame], expected_blame);                            \
    } while (0)

#define assert_unexplained(scene) assert_cause(scene, "unexplained", "unknown", "")
