/* A kernel's argument, read by its parameter's type. The parameter may be NULL. */
#pragma once

#include "core/model/model.h"
#include "source/text/facts.h"

/* The memory object, sampler or shared region that it is, or 0. A number is never a handle. */
uint32_t argument_object(const struct launch_argument *argument,
                         const struct source_parameter *parameter);

/* "12", "(1.5, 0, 0, 1)", "mem7, 4096 bytes", "not set". The caller frees it. */
char *argument_text(const struct model *model, const struct launch *launch, size_t index,
                    const struct source_parameter *parameter);
