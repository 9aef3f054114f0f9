/* Reads the tracebacks that a Python interpreter wrote about its own threads. */
#pragma once

#include "core/trace/stack.h"

struct python_stack {
    uint64_t thread; /* its pthread_t */
    struct stack stack;
};

struct python_stacks {
    LIST_OF(struct python_stack) list;
};

/* `text` is as faulthandler writes it, or NULL. */
struct python_stacks python_stacks_parse(const char *text);
void python_stacks_clear(struct python_stacks *stacks);
