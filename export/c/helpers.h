/* The few functions that an exported C program may need besides its own, and their headers. */
#pragma once

#include "export/c/words.h"

/* Flags for listing->needs. */
enum c_need {
    C_STRING = 1 << 0,
    C_THREADS = 1 << 1,
    C_CHECK = 1 << 2,
    C_PAGE_OFFSET = 1 << 3,
    C_GUARD_PAGE = 1 << 4,
    C_TAKE_AWAY = 1 << 5,
    C_DATA_FILE = 1 << 6,
    C_POLL = 1 << 7,
    C_AWAIT = 1 << 8,
    C_AWAIT_BRIEFLY = 1 << 9,
    C_LINGER = 1 << 10,
    C_FLOAT_MODE = 1 << 11,
    C_DENORMALS = 1 << 12,
    C_FORK = 1 << 13,
    C_MATH = 1 << 14,
    C_BUILD_LOG = 1 << 15,
    C_READ_FILE = 1 << 16,
    C_IDLE_CALLBACKS = 1 << 17, /* and those above it: one for each enum api_callback */
    C_OF_API = 1 << 25,         /* and those above it */
};

void c_append_includes(const struct listing *listing, GString *code);
void c_append_helpers(const struct listing *listing, GString *code);

/* A callback's function up to its first own statement. */
void c_append_callback_head(const struct listing *listing, GString *code, const char *name,
                            enum api_callback callback);
