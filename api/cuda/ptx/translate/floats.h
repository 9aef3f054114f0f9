/* Floats as C. Halves are worked on as doubles, which hold their sums and products exactly. */
#pragma once

#include "api/cuda/ptx/translate/operands.h"

/* What an instruction's modifiers ask for. */
struct float_mode {
    const char *rounding; /* an enum rounding of the prelude */
    bool flushes;
    bool saturates;
    bool drops_negatives;
};

struct float_mode takes_float_mode(struct translator *translator);

/* The number in one lane of these bits. */
const char *float_from(struct translator *translator, const char *bits, const struct ptx_type *type,
                       int lane, bool flushes);

/* The bits of one lane, for a number that is rounded already unless the type is a half. */
const char *float_to(struct translator *translator, const char *number, const struct ptx_type *type,
                     const struct float_mode *mode);
