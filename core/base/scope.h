/* Clean-up by scope for the project's own types, beside GLib's g_autofree and g_autoptr. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A variable may be there for its clean-up alone, which clang does not count as a use. */
#define AT_SCOPE_END(function) __attribute__((cleanup(function), unused))

/* `AUTO(report) report = NULL;` is a pointer, given to report_free() at the end of the scope. */
#define AUTO(name) AT_SCOPE_END(name##_cleanup) struct name *

#define DEFINE_AUTO(name)                                                                          \
    G_GNUC_UNUSED static inline void name##_cleanup(struct name **pointer)                         \
    {                                                                                              \
        if (*pointer)                                                                              \
            name##_free(*pointer);                                                                 \
    }

/* `SCOPED(fault) fault = {0};` is a struct, given to fault_clear() at the end of the scope. */
#define SCOPED(name) AT_SCOPE_END(name##_clear) struct name

/* Holds a GMutex until the end of the scope. */
#define LOCK_SCOPE(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(mutex)

/* Moves a struct's contents out, so that its clean-up finds nothing left. */
#define TAKE(variable)                                                                             \
    ({                                                                                             \
        typeof(variable) taken = (variable);                                                       \
        memset(&(variable), 0, sizeof(variable));                                                  \
        taken;                                                                                     \
    })
