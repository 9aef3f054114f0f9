/* The words that an assertion, the allocator or a device left with a fault. */
#pragma once

#include <stdbool.h>

enum {
    MESSAGE_BYTES_COMPARED = 1000
};

/* Its first line without the program's name, paths, line numbers and addresses. NULL for NULL. */
char *message_essence(const char *message);

/* Whether the message, which may be NULL, is the allocator's. */
bool is_heap_message(const char *message);

/* Likewise, whether it is a failed assertion's, and whether it is a panic's in Rust. */
bool is_assertion_message(const char *message);
bool is_panic_message(const char *message);
