/* Reads through pointers that the application gave, without faulting where they are bad. */
#pragma once

#include <sys/types.h>

#include "collector/recorder/journal/threads.h"

/* Whether the bytes lie in this thread's live stack, and so can be read at no cost. */
static inline bool peek_is_on_stack(const void *pointer, size_t size)
{
    const struct thread *thread = this_thread;
    const char *here = __builtin_frame_address(0);
    const char *start = pointer;

    return thread && here >= thread->stack_low && start >= here && start <= thread->stack_high &&
           size <= (size_t)(thread->stack_high - start);
}

bool peek(void *to, const void *from, size_t size);
bool peek_is_readable(const void *pointer, size_t size);

/* -1 where the string runs into memory that cannot be read. */
ssize_t peek_string_length(const char *string);

/* The sample of bytes that are not kept. False where they are unreadable. */
bool peek_sample(const void *pointer, size_t size, uint64_t *sample);
