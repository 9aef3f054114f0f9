/* Turns any call of the API table into steps, by the roles of its parameters. */
#pragma once

#include "runner/script/builder.h"

/* As an object's id, it stands for the chosen device. */
#define THE_DEVICE UINT32_MAX

/*
 * Adds the step that is the trace's call `index`, with those that prepare its memory. The pointer
 * lasts until another step is added; it is NULL where the call needs no step.
 */
struct step *operands_stage_call(struct staging *staging, const struct call *call, uint32_t index);
