/* A module's source lines: by OpLine, or by DebugLine, which SYCL's compilers write instead. */
#pragma once

#include "api/opencl/spirv/module.h"

/* Whether it is that instruction of a set for debug information whose numbers are constants' ids.
 */
bool spirv_is_newer_debug(const struct spirv *module, const struct instruction *instruction,
                          uint32_t kind);

bool spirv_begins_line(const struct spirv *module, const struct instruction *instruction);
bool spirv_ends_line(const struct spirv *module, const struct instruction *instruction);

/* For an instruction that begins a line. The caller frees the path. */
uint32_t spirv_line_number(const struct spirv *module, const struct instruction *line);
char *spirv_line_file(const struct spirv *module, const struct instruction *line);
