/* A kernel's argument, read by its parameter's type. The parameter may be NULL. */
#pragma once

#include "core/model/model.h"
#include "source/text/reader.h"

/* The memory object, sampler or shared region that it is, or 0. A number is never a handle. */
uint32_t argument_object(const struct launch_argument *argument,
                         const struct source_parameter *parameter);

/* "12", "(1.5f, 0.0f)", "mem7, 4096 bytes", "not set". The caller frees it. */
char *argument_text(const struct model *model, const struct launch *launch, size_t index,
                    const struct source_parameter *parameter);

/* Like call_text(), with the values that the call gives a kernel in their parameters' types. */
char *typed_call_text(struct source_reader *reader, const struct trace *trace,
                      const struct call *call);
