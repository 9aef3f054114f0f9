/* Names and operands as C. No name of the PTX is ever written into it. */
#pragma once

#include "api/cuda/ptx/translate/translator.h"

/* In the innermost scope. `address` is for one that lies elsewhere already, or NULL. */
void declare(struct translator *translator, const struct ptx_variable *variable,
             const char *address);

/* NULL where the operand names none. */
const struct ptx_variable *variable_named(struct translator *translator,
                                          const struct ptx_operand *operand);

/* Its bits, as c_type(). */
const char *value_of(struct translator *translator, const struct ptx_operand *operand,
                     const struct ptx_type *type);

/* Of the operand at that index. */
const char *input(struct translator *translator, size_t index, const struct ptx_type *type);
const char *input_as(struct translator *translator, size_t index, const char *type);

/* The allocation that its value came from. */
const char *origin_of(struct translator *translator, const struct ptx_operand *operand);

/* The generic address that [name + number] means in that space. */
const char *address_of(struct translator *translator, const struct ptx_operand *operand,
                       enum ptx_space space);

/* Emits a store to a register. `origin` may be NULL. */
void assign(struct translator *translator, const struct ptx_operand *operand, const char *value,
            const char *origin);

/* To the first operand. */
void output(struct translator *translator, const char *value, const char *origin);
