/*
 * The one error type. A function that can fail returns `struct error *`: NULL on success, else an
 * error that the caller owns. Outputs change only on success. Only the top level prints.
 */
#pragma once

#include "core/base/scope.h"

enum error_kind {
    ERROR_FAILED,
    ERROR_USAGE,
    ERROR_NOT_FOUND,
    ERROR_INVALID,   /* damaged or malformed input */
    ERROR_TOO_LARGE, /* input past a stated limit */
    ERROR_TOO_NEW,   /* written by a later version */
};

struct error {
    enum error_kind kind;
    char *message; /* one line: what failed, on what, and what to do next */
};

#define MUST_CHECK __attribute__((warn_unused_result))
#define MAKES_ERROR __attribute__((warn_unused_result, returns_nonnull))

MAKES_ERROR struct error *error_new(enum error_kind kind, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* The message, followed by the text for the current errno. */
MAKES_ERROR struct error *error_from_errno(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes over and frees `failure`. */
MAKES_ERROR struct error *error_from_glib(GError *failure);

/* Puts context before the message. NULL passes through. */
MUST_CHECK struct error *error_wrap(struct error *error, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

void error_free(struct error *error);
DEFINE_AUTO(error)

/* Returns from the calling function if the expression fails. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        struct error *tried = (expression);                                                        \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

/* clang's analyzer ignores `returns_nonnull`, and would take a new error for success. */
#ifdef __clang_analyzer__
static inline struct error *error_is_real(struct error *error)
{
    if (!error)
        __builtin_unreachable();
    return error;
}
#define error_new(...) error_is_real(error_new(__VA_ARGS__))
#define error_from_errno(...) error_is_real(error_from_errno(__VA_ARGS__))
#define error_from_glib(failure) error_is_real(error_from_glib(failure))
#endif
