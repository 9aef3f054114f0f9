/*
 * Finds arithmetic with no defined result, which the checker lets pass: a signed overflow, a
 * division by zero, a float that its integer cannot hold. Kernels are rewritten to print those.
 */
#pragma once

#include "runner/result/replay_result.h"
#include "source/clang/parser.h"

/* A copy with every source rewritten; NULL where one cannot be read. */
struct trace *trace_with_arithmetic_checks(const struct trace *trace, struct parser *parser);

enum undefined_kind {
    UNDEFINED_NONE,
    UNDEFINED_OVERFLOW,
    UNDEFINED_DIVISION,
    UNDEFINED_CONVERSION,
};

struct undefined_operation {
    enum undefined_kind kind;
    int line; /* in the text that program_source() gives */
    char sign;
    int64_t left;
    int64_t right;
    double number; /* that was converted */
};

/* The first that a replay of such a trace printed. */
struct undefined_operation first_undefined_operation(const struct replay_result *result);
