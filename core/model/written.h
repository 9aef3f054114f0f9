/* Whether memory has been given contents, or holds what the driver found there. */
#pragma once

#include "core/model/model.h"

enum written {
    WRITTEN_NONE,
    WRITTEN_SOME, /* or all, but by no one call */
    WRITTEN_ALL,
};

/* Of an allocation, before the call `number`. A launch may write some of all that it is given. */
enum written model_written(const struct model *model, uint32_t whole, uint64_t number);
