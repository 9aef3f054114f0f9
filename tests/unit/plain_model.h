/* The model's answers again, each worked out from the calls alone in the most direct way. */
#pragma once

#include "core/trace/trace.h"

const struct call *plain_maker(const struct trace *trace, uint32_t object);
const struct call *plain_ended_by(const struct trace *trace, uint32_t object, uint64_t number);
bool plain_is_gone(const struct trace *trace, uint32_t object, uint64_t number);
const struct call *plain_setter(const struct trace *trace, uint32_t kernel, uint64_t index,
                                uint64_t number);
bool plain_is_in_order(const struct trace *trace, uint32_t queue, uint64_t number);

/* For each call, whether the one at `index` is it or waits for it. The caller frees the array. */
bool *plain_awaited(const struct trace *trace, size_t index);
