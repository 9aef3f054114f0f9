/* How far the specification lets a kernel's results vary, as its source shows. */
#pragma once

#include "source/text/api_results.h"
#include "source/text/reader.h"

struct kernel_latitude {
    double ulps; /* of all the built-in functions that it calls, each counted once */
    double absolute;
    bool has_source;
    bool uses_floats;
    bool has_atomics;
    bool depends_on_order; /* by what atomic functions return or leave */
    bool keeps_variables;  /* between launches, outside its arguments */
};

struct kernel_latitude kernel_latitude_of(const struct model *model, struct source_reader *reader,
                                          uint32_t kernel);

/* Makes `all` allow what either does. */
void kernel_latitude_join(struct kernel_latitude *all, const struct kernel_latitude *more);
