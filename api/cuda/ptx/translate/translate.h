/* Turns one kernel of a module, with the functions that it calls, into C for runtime/prelude.h. */
#pragma once

#include "api/cuda/ptx/translate/translation.h"

struct translation ptx_translate(const struct ptx_module *module, const struct ptx_function *kernel,
                                 bool notes_values);
void translation_clear(struct translation *translation);
