/* The parts of a view that come from a trace's calls. */
#pragma once

#include "core/trace/trace.h"

struct model;
struct source_reader;

struct view_call {
    uint64_t number;
    uint32_t thread;
    char *text;
    char *site; /* where the application made it */
    bool in_flight;
};
DECLARE_SHAPE(view_call)

struct view_argument {
    char *name;
    char *type;
    char *value;
    char *contents; /* the start of what the host last put in the buffer */
};
DECLARE_SHAPE(view_argument)

struct view_launch {
    char *kernel;
    char *range;
    LIST_OF(struct view_argument) arguments;
};
DECLARE_SHAPE(view_launch)

/* The bytes that the host gave the driver, by how far the trace holds them. */
struct view_data {
    uint64_t exact;
    uint64_t inexact;
    uint64_t read_late;
    uint64_t missing;
};
DECLARE_SHAPE(view_data)

/* Each is empty for a NULL call, and the launch for a call without a kernel. */
struct view_call view_call_of(const struct trace *trace, struct source_reader *reader,
                              const struct call *call);
struct view_launch view_launch_of(const struct model *model, struct source_reader *reader,
                                  const struct call *call);
struct view_data view_data_of(const struct trace *trace);
