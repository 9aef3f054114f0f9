/* What every unit test includes: cmocka, and assertions on the project's own types. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(expression)                                                                      \
    do {                                                                                           \
        AUTO(error) unexpected = (expression);                                                     \
        assert_string_equal(unexpected ? unexpected->message : "", "");                            \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole = (text);                                                                \
        if (!whole || !strstr(whole, part))                                                        \
            fail_msg("\"%s\" is not in \"%s\"", part, whole ? whole : "(null)");                   \
    } while (0)

/* The expression must fail with a message that holds `part`. */
#define assert_fails(expression, part)                                                             \
    do {                                                                                           \
        AUTO(error) expected = (expression);                                                       \
        assert_contains(expected ? expected->message : "(no error)", part);                        \
    } while (0)
