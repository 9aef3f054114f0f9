#include "api/opencl/rules/operations.h"

#include "api/opencl/rules/own_rules.h"
#include "api/opencl/rules/specification/specification.h"
#include "api/opencl/rules/value_checks.h"

static const struct rule rules[] = {
    {"bad-argument", rule_bad_argument, .after = "bad-handle"},
    {"shared-kernel", rule_shared_kernel, .after = "host-memory-gone"},
    {"wait-in-callback", rule_wait_in_callback, .after = "invalid-call"},
    {"unset-user-event", rule_unset_user_event, .after = "invalid-call"},
    {"recursion", rule_recursion, .after = "linked-units"},
    {"unaligned-access", rule_unaligned_cast, .after = "unaligned-access"},
    {"divergence", rule_barrier_for_some, .after = "divergence"},
    {"maybe-shared-kernel", rule_maybe_shared_kernel, .after = "divergence"},
    {0},
};

static const struct rule misuses[] = {
    {.name = "bad-argument", rule_bad_argument},
    {.name = "shared-kernel", rule_shared_kernel},
    {.name = "recursion", rule_recursion},
    {0},
};

const struct api_rules opencl_rules = {
    .rules = rules,
    .misuses = misuses,
    .broken_condition = broken_condition,
    .doubt = doubt_from_shared_kernels,
    .define_check = define_value_check,
    .loop_macros = loop_macros,
    .silencing_options = (const char *const[]){"-cl-std=CL1.0", "-cl-std=CL1.1", NULL},
    .queue_wait = "clFinish",
    .in_place_flag = "CL_MEM_USE_HOST_PTR",
    .resource_error = "CL_OUT_OF_RESOURCES",
    .invalid_errors = "CL_INVALID",
};
