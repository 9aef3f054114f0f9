/*
 * A new stack holds zeros, under which an uninitialized variable passes for an initialized one.
 * Whether a compiler has used the stack before the kernel does is chance, so this leaves none.
 */
#pragma once

/* Fills this thread's unused stack with other bytes, where the script asks for that. */
void stack_fill_if_asked(void);
