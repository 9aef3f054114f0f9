/* The families of instructions, a file each. */
#pragma once

#include "api/cuda/ptx/translate/operands.h"

instruction_family translate_integer;
instruction_family translate_float;
instruction_family translate_comparison;
instruction_family translate_move;
instruction_family translate_access;
instruction_family translate_control;
instruction_family translate_cooperation;
