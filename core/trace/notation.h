/*
 * The notation of an API's calls.def. Each API adds its own types to it.
 *
 * Each ARG_ macro gives a tuple (type, name, role, length, more fields of struct api_parameter),
 * where `length` names another parameter or is `none`. Each RETURNS_ macro gives a tuple
 * (type, result, kind). API_EACH applies a macro to every tuple, with commas between.
 */
#pragma once

/* clang-format off */
#define RETURNS_NOTHING (void, NOTHING, NONE)
#define ARG(type, name, ROLE, length) (type, name, ROLE, length, )
#define ARG_NUMBER(type, name) ARG(type, name, NUMBER, none)
#define ARG_SIZE(name) ARG_NUMBER(size_t, name)
#define ARG_NAMED(type, name, SET) (type, name, NUMBER, none, .constants = CONSTANTS_##SET)
#define ARG_BYTES(name, size) ARG(const void *, name, BYTES, size)
#define ARG_STRING(name) ARG(const char *, name, STRING, none)

/* Gives a parameter its enum api_meaning. */
#define AS(MEANING, tuple) API_MEANING(MEANING, API_UNPACK tuple)
#define API_MEANING(...) API_WITH_MEANING(__VA_ARGS__)
#define API_WITH_MEANING(MEANING, type, name, role, length, ...) \
    (type, name, role, length, .meaning = MEANS_##MEANING, __VA_ARGS__)

/* Stands for the parameters of a call that has none; its `void` suits a prototype. */
#define ARG_VOID (void, , NUMBER, none, )

#define API_UNPACK(...) __VA_ARGS__
#define API_INVOKE(macro, ...) macro(__VA_ARGS__)
#define API_APPLY(macro, call, tuple) API_INVOKE(macro, call, API_UNPACK tuple)

#define API_EACH_1(m, c, t) API_APPLY(m, c, t)
#define API_EACH_2(m, c, t, ...) API_APPLY(m, c, t), API_EACH_1(m, c, __VA_ARGS__)
#define API_EACH_3(m, c, t, ...) API_APPLY(m, c, t), API_EACH_2(m, c, __VA_ARGS__)
#define API_EACH_4(m, c, t, ...) API_APPLY(m, c, t), API_EACH_3(m, c, __VA_ARGS__)
#define API_EACH_5(m, c, t, ...) API_APPLY(m, c, t), API_EACH_4(m, c, __VA_ARGS__)
#define API_EACH_6(m, c, t, ...) API_APPLY(m, c, t), API_EACH_5(m, c, __VA_ARGS__)
#define API_EACH_7(m, c, t, ...) API_APPLY(m, c, t), API_EACH_6(m, c, __VA_ARGS__)
#define API_EACH_8(m, c, t, ...) API_APPLY(m, c, t), API_EACH_7(m, c, __VA_ARGS__)
#define API_EACH_9(m, c, t, ...) API_APPLY(m, c, t), API_EACH_8(m, c, __VA_ARGS__)
#define API_EACH_10(m, c, t, ...) API_APPLY(m, c, t), API_EACH_9(m, c, __VA_ARGS__)
#define API_EACH_11(m, c, t, ...) API_APPLY(m, c, t), API_EACH_10(m, c, __VA_ARGS__)
#define API_EACH_12(m, c, t, ...) API_APPLY(m, c, t), API_EACH_11(m, c, __VA_ARGS__)
#define API_EACH_13(m, c, t, ...) API_APPLY(m, c, t), API_EACH_12(m, c, __VA_ARGS__)
#define API_EACH_14(m, c, t, ...) API_APPLY(m, c, t), API_EACH_13(m, c, __VA_ARGS__)

#define API_FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) count
#define API_COUNT(...) API_FIFTEENTH(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define API_JOIN_EXPANDED(a, b) a##b
#define API_JOIN(a, b) API_JOIN_EXPANDED(a, b)

/* Gives macro(call, type, name, role, length, ...) for each parameter. */
#define API_EACH(macro, call, ...) \
    API_JOIN(API_EACH_, API_COUNT(__VA_ARGS__))(macro, call, __VA_ARGS__)

/* Names each parameter's position, for one row. */
#define API_POSITION(call, type, name, ...) call##_##name
#define API_POSITIONS(name, version, effects, result, ...) \
    enum { name##_none = API_NONE, API_EACH(API_POSITION, name, __VA_ARGS__) };

/* For code that makes typed functions from the table: `API_RESULT_TYPE result` and these. */
#define API_RESULT_TYPE(type, result, kind) type
#define API_DECLARATION(call, type, name, ...) type name
#define API_NAME(call, type, name, ...) name
/* clang-format on */
