/* A reader of sources that gets its facts from libclang, and from tokens only where that fails. */
#pragma once

#include "source/clang/device_macros.h"
#include "source/text/reader.h"

/* The model and the target must outlive it. */
struct source_reader *compiling_reader_new(const struct model *model, struct source_target *target);
