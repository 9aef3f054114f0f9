#include "api/cuda/rules/rules.h"

#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/own_rules.h"

static const struct rule rules[] = {
    {"forked-child", rule_context_after_fork, "mismatch"},
    {"no-code", rule_no_code, "foreign-call"},
    {"argument-size", rule_argument_sizes, "bad-handle"},
    {"hang", rule_stuck_thread, "compiler"},
    {"stream-order", rule_stream_order, "misalignment"},
    {"argument-type", rule_element_type, "misalignment"},
    {"assertion", rule_assertion, "misalignment"},
    {"stopped-thread", rule_stopped_thread, "misalignment"},
    {"bad-pointer", rule_stray_pointer, "misalignment"},
    {"index-overflow", rule_index_overflow, "misalignment"},
    {"unaligned-access", rule_misaligned_access, "misalignment"},
    {"no-source", rule_no_source, "rejected-call"},
    {0},
};

static const struct rule misuses[] = {
    {"argument-size", misuse_argument_sizes, NULL},
    {"argument-type", misuse_element_type, NULL},
    {0},
};

static const char *doubt(G_GNUC_UNUSED struct diagnosis_context *context)
{
    return "only some of CUDA's conditions on calls are checked";
}

const struct api_rules cuda_rules = {
    .rules = rules,
    .misuses = misuses,
    .broken_condition = cuda_broken_condition,
    .find_target = explained_target,
    .doubt = doubt,
    .queue_wait = "cuStreamSynchronize",
    .resource_error = "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
    .invalid_errors = "CUDA_ERROR_INVALID_",
};
