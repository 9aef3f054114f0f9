/* A second stack for each thread, on which the overflow of its own can be handled. */
#pragma once

#include <stdatomic.h>
#include <ucontext.h>

/* Counts the threads that have answered a request to adopt one. */
extern atomic_uint alternate_stack_answers;

/* Once, before the others. */
void alternate_stacks_start(void);

/* For the calling thread, unless it has one. */
void alternate_stack_install(void);

/* The same from within a signal handler, where only the saved context lasts. SIGNAL-SAFE. */
void alternate_stack_adopt(ucontext_t *context);
