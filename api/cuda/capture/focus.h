/*
 * Starts the trace anew just before a launch, with that launch's inputs: always for the kernel that
 * `run --focus` names, and else where that lets a kernel replay with no GPU, as its inputs come
 * from kernels that have neither PTX nor source.
 */
#pragma once

#include "api/cuda/capture/functions.h"
#include "source/includes/slice.h"

/* Given the bytes of the launch's arguments. True where it took the inputs. */
bool focus_before_launch(const struct launched_function *function, struct slice arguments);

/* In its place, for a launch whose inputs are not taken. */
void focus_note_launch(bool is_portable);
