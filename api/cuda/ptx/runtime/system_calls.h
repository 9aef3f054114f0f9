/* The functions that a module declares and the driver defines: printf, assert, malloc and free. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

void system_call(struct thread_of_block *thread, void **parameters, unsigned site);
