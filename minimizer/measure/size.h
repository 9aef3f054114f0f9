/* How large a trace is. Each step of a reduction makes it smaller, so every reduction ends. */
#pragma once

#include "core/trace/trace.h"

/* In order of weight: the first measure that differs decides which trace is smaller. */
enum measure {
    MEASURE_CALLS,      /* entries of every kind, with their repeats */
    MEASURE_COMPLEXITY, /* calls off the first thread, events, reads, memory used in place */
    MEASURE_DIRECTIVES, /* preprocessor lines besides pragmas */
    MEASURE_SETTINGS,   /* build options, variables of the environment, and flags of queues */
    MEASURE_TOKENS,     /* of sources; an instruction of a module counts as one */
    MEASURE_STRINGS,    /* characters of string literals */
    MEASURE_WORK_ITEMS, /* of all launches, and of one group of each */
    MEASURE_MEMORY,     /* bytes of buffers and images */
    MEASURE_DATA,       /* non-zero bytes that the host gives the device */
    MEASURE_SCALARS,    /* non-zero bytes of kernel arguments */
    MEASURES
};

struct size {
    uint64_t of[MEASURES];
};

struct size trace_size(const struct trace *trace);

/* Negative where `a` is smaller. */
int size_compare(const struct size *a, const struct size *b);

/* Equal for traces that replay alike. */
uint64_t trace_hash(const struct trace *trace);
