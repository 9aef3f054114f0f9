/* Takes a launch's arguments apart: by the kernel's source where that fits, else by their bytes. */
#pragma once

#include "api/cuda/parameters/declaration.h"

/* From the module's source, the files that its line tables name, or the kernel's symbol. */
bool cuda_find_declaration(const struct model *model, const struct launch *launch,
                           struct declaration *declaration);

struct field_list cuda_find_fields(const struct model *model, const struct launch *launch);
