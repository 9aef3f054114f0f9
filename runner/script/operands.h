/* Turns any call of the API table into steps, by the roles of its parameters. */
#pragma once

#include "runner/script/builder.h"

/*
 * Adds the step that is the trace's call `index`, with those that prepare its memory. The pointer
 * lasts until another step is added; it is NULL where the call needs no step.
 */
struct step *operands_add_call(struct script_builder *builder, const struct call *call,
                               uint32_t index);

/* A number, a handle or a pointer. */
struct operand operands_word(struct script_builder *builder, const struct value *value);

/* Room for an answer that is not kept. */
struct operand operands_put_output(struct script_builder *builder, const struct call *call,
                                   int position);

/* A copy of at least `length` bytes, in which the addresses of shared memory are the replay's. */
struct operand operands_put_bytes(struct script_builder *builder, const struct value *value,
                                  uint64_t length);
