/* Calls a function of CUDA's driver that was found by name. It needs nothing but libc. */
#pragma once

#include "api/cuda/table/driver_types.h"
#include "core/trace/notation.h"

enum {
    DRIVER_WORDS = 12
};

/*
 * All its parameters are integers or pointers, which take a register or a stack word each, and a
 * function ignores words beyond its own.
 */
#define DRIVER_PARAMETERS                                                                          \
    uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g,            \
        uint64_t h, uint64_t i, uint64_t j, uint64_t k, uint64_t l
typedef int driver_function(DRIVER_PARAMETERS);

static inline int driver_call(driver_function *function, const uint64_t *w)
{
    return function
               ? function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11])
               : CODE_CUDA_ERROR_NOT_SUPPORTED;
}

/* Each program that calls the driver defines it. NULL where the driver lacks the function. */
driver_function *cuda_find_function(const char *name);

/* clang-format off */
#define WORDS_1(a) (uint64_t)(a)
#define WORDS_2(a, ...) (uint64_t)(a), WORDS_1(__VA_ARGS__)
#define WORDS_3(a, ...) (uint64_t)(a), WORDS_2(__VA_ARGS__)
#define WORDS_4(a, ...) (uint64_t)(a), WORDS_3(__VA_ARGS__)
#define WORDS_5(a, ...) (uint64_t)(a), WORDS_4(__VA_ARGS__)
#define WORDS_6(a, ...) (uint64_t)(a), WORDS_5(__VA_ARGS__)
#define WORDS_7(a, ...) (uint64_t)(a), WORDS_6(__VA_ARGS__)
#define WORDS_8(a, ...) (uint64_t)(a), WORDS_7(__VA_ARGS__)
#define WORDS_9(a, ...) (uint64_t)(a), WORDS_8(__VA_ARGS__)
#define WORDS_10(a, ...) (uint64_t)(a), WORDS_9(__VA_ARGS__)
#define WORDS_11(a, ...) (uint64_t)(a), WORDS_10(__VA_ARGS__)
#define WORDS_OF(...) API_JOIN(WORDS_, API_COUNT(__VA_ARGS__))(__VA_ARGS__)

/* DRIVER(cuMemAlloc_v2, &pointer, size) gives the status. */
#define DRIVER(name, ...) \
    ({ \
        static driver_function *_Atomic name##_found; \
        if (!name##_found) \
            name##_found = cuda_find_function(#name); \
        driver_call(name##_found, (const uint64_t[DRIVER_WORDS]){WORDS_OF(__VA_ARGS__)}); \
    })
/* clang-format on */
