/* The causes that only CUDA has. rules.c gives each its name and its place. */
#pragma once

#include "api/cuda/table/calls.h"
#include "diagnosis/rules/rules.h"

bool rule_context_after_fork(struct diagnosis_context *context);
bool rule_no_code(struct diagnosis_context *context);
bool rule_argument_sizes(struct diagnosis_context *context);
bool rule_stuck_thread(struct diagnosis_context *context);
bool rule_stream_order(struct diagnosis_context *context);
bool rule_element_type(struct diagnosis_context *context);
bool rule_assertion(struct diagnosis_context *context);
bool rule_stopped_thread(struct diagnosis_context *context);
bool rule_stray_pointer(struct diagnosis_context *context);
bool rule_index_overflow(struct diagnosis_context *context);
bool rule_misaligned_access(struct diagnosis_context *context);
bool rule_no_source(struct diagnosis_context *context);

/* Misuses, which need no fault. */
bool misuse_argument_sizes(struct diagnosis_context *context);
bool misuse_element_type(struct diagnosis_context *context);

const char *cuda_broken_condition(struct diagnosis_context *context, const struct call *call);
