/* A trace with its sources parsed: what the passes read. It never changes, so threads share it. */
#pragma once

#include "minimizer/measure/size.h"
#include "source/clang/parser.h"

struct parsed_trace {
    struct trace *trace;
    struct model *model;
    struct size size;
    LIST_OF(struct unit) units;
};

/* Takes over the trace. Sources that are as in `earlier`, if given, are not parsed again. */
struct parsed_trace *parsed_trace_new(struct trace *trace, const struct parsed_trace *earlier,
                                      struct parser *parser);
struct parsed_trace *parsed_trace_share(struct parsed_trace *parsed);
void parsed_trace_free(struct parsed_trace *parsed); /* drops one reference */
DEFINE_AUTO(parsed_trace)

/* The parsed unit that defines the kernel, and that definition; or NULL. */
const struct unit *parsed_trace_find_kernel(const struct parsed_trace *parsed, uint32_t kernel,
                                            const struct node **function);

/* Likewise for the kernel that the call with that number launches. */
const struct unit *parsed_trace_find_launch(const struct parsed_trace *parsed, uint64_t number,
                                            const struct node **function);

/*
 * Readies a candidate that was made from `parsed`: lays out each source that differs, less its
 * unused code. False where one no longer parses, or draws a new kind of warning.
 */
bool parsed_trace_prepare(const struct parsed_trace *parsed, struct trace *candidate,
                          struct parser *parser);
