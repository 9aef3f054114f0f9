/* What in a kernel or its build can make devices differ. Each gives true once it has concluded. */
#pragma once

#include "diagnosis/context/context.h"

/* What the tries so far have shown. */
struct inquiry {
    struct diagnosis_context *context;
    const char *effect;       /* "`out[0]` is 12 on oclgrind, where 64 is expected" */
    struct fault *violations; /* that the checker found in the launch */
    size_t violation_count;
    const char *doubt; /* the first reason why the kernel is not shown to be sound, or NULL */
};

typedef bool mismatch_cause(struct inquiry *inquiry);

mismatch_cause cause_tested_violation;
mismatch_cause cause_build_option;
mismatch_cause cause_any_violation;
mismatch_cause cause_undefined_arithmetic;
mismatch_cause cause_aliased_arguments;
mismatch_cause cause_group_size;
mismatch_cause cause_device_specific;
mismatch_cause cause_device_macros;
