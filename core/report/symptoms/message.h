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
