/* Clean-up by scope for the project's own types, beside GLib's g_autofree and g_autoptr. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* `AUTO(report) report = NULL;` is a pointer, given to report_free() at the end of the scope. */
#define AUTO(name) __attribute__((cleanup(name##_cleanup))) struct name *

#define DEFINE_AUTO(name)                                                                          \
    static inline void name##_cleanup(struct name **pointer)                                       \
    {                                                                                              \
        if (*pointer)                                                                              \
            name##_free(*pointer);                                                                 \
    }

/* `SCOPED(fault) fault = {0};` is a struct, given to fault_clear() at the end of the scope. */
#define SCOPED(name) __attribute__((cleanup(name##_clear))) struct name

/* Moves a struct's contents out, so that its clean-up finds nothing left. */
#define TAKE(variable)                                                                             \
    ({                                                                                             \
        typeof(variable) taken = (variable);                                                       \
        memset(&(variable), 0, sizeof(variable));                                                  \
        taken;                                                                                     \
    })
