/* What the calls of a trace say about its objects and commands. Unknown answers are 0 or NULL. */
#pragma once

#include "diagnosis/context.h"

bool is_buffer(const struct diagnosis_context *context, uint32_t object);
bool is_image(const struct diagnosis_context *context, uint32_t object);

/* Of a buffer or an SVM allocation, in bytes. */
uint64_t memory_size(const struct diagnosis_context *context, uint32_t object);

/* The cl_mem_flags that it was made with. */
uint64_t memory_flags(const struct diagnosis_context *context, uint32_t object);

/* The buffer that a sub-buffer is part of, with its offset added to `offset`; else the object. */
uint32_t whole_buffer(const struct diagnosis_context *context, uint32_t object, uint64_t *offset);

/* The VALUE_POINTER to the application's memory that a memory object uses in place. */
const struct value *host_memory_of(const struct diagnosis_context *context, uint32_t object);

uint32_t context_of(const struct diagnosis_context *context, uint32_t object);
bool is_out_of_order(const struct diagnosis_context *context, uint32_t queue);

/* Of the call's `kernel` argument. */
const char *kernel_name(const struct diagnosis_context *context, const struct call *call);

bool is_argument_setter(const struct call *call);

/* A call by which a second thread sets an argument of a kernel that another has set, or NULL. */
const struct call *find_second_setting_thread(const struct diagnosis_context *context);

/* Whether the host saw the command complete, by a wait that ended before the call `number`. */
bool is_seen_complete(const struct diagnosis_context *context, const struct call *command,
                      uint64_t number);

/* Whether any call has one of these enum api_effect. */
bool has_call(const struct trace *trace, unsigned effects);

/* Whether the trace holds a call whose effects it cannot describe. */
bool has_foreign_calls(const struct diagnosis_context *context);

/* Whether the trace holds every byte that was given to the driver, as it was. */
bool is_data_exact(const struct diagnosis_context *context);
