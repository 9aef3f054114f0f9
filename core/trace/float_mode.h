/*
 * A thread's floating-point mode as one number, in which 0 is the default. A CPU driver's threads
 * inherit it, so it decides how kernels and compilers run. This needs libc alone.
 */
#pragma once

#include <stdint.h>

enum float_mode {
    FLOAT_TRAP_INVALID = 1 << 0,
    FLOAT_TRAP_DENORMAL = 1 << 1,
    FLOAT_TRAP_DIVISION = 1 << 2,
    FLOAT_TRAP_OVERFLOW = 1 << 3,
    FLOAT_TRAP_UNDERFLOW = 1 << 4,
    FLOAT_TRAP_INEXACT = 1 << 5,
    FLOAT_ROUND_DOWN = 1 << 6,
    FLOAT_ROUND_UP = 1 << 7, /* the two together round toward zero */
    FLOAT_FLUSH_RESULTS = 1 << 8,
    FLOAT_FLUSH_OPERANDS = 1 << 9,

    FLOAT_TRAPS = FLOAT_ROUND_DOWN - 1,
    FLOAT_ROUNDING = FLOAT_ROUND_DOWN | FLOAT_ROUND_UP,
    FLOAT_MODE_BITS = 10,
};

/* Where a processor's control register has each bit of a mode. */
struct float_register {
    uint32_t standard; /* its value in the default mode */
    uint8_t places[FLOAT_MODE_BITS];
};

static const struct float_register float_register_x86 = {0x1f80,
                                                         {7, 8, 9, 10, 11, 12, 13, 14, 15, 6}};

static inline uint32_t float_register_value(const struct float_register *layout, uint32_t mode)
{
    uint32_t changed = 0;
    for (int bit = 0; bit < FLOAT_MODE_BITS; bit++)
        changed |= (mode >> bit & 1) << layout->places[bit];
    return layout->standard ^ changed;
}

static inline uint32_t float_register_mode(const struct float_register *layout, uint32_t value)
{
    uint32_t mode = 0;
#pragma GCC unroll 10
    for (int bit = 0; bit < FLOAT_MODE_BITS; bit++)
        mode |= ((value ^ layout->standard) >> layout->places[bit] & 1) << bit;
    return mode;
}

#if defined(__x86_64__)

static inline uint32_t float_mode_get(void)
{
    return float_register_mode(&float_register_x86, __builtin_ia32_stmxcsr());
}

static inline void float_mode_set(uint32_t mode)
{
    __builtin_ia32_ldmxcsr(float_register_value(&float_register_x86, mode));
}

#elif defined(__aarch64__)

static const struct float_register float_register_arm = {0, {8, 15, 9, 10, 11, 12, 23, 22, 24, 24}};

static inline uint32_t float_mode_get(void)
{
    uint64_t value;
    __asm__ volatile("mrs %0, fpcr" : "=r"(value));
    return float_register_mode(&float_register_arm, value);
}

static inline void float_mode_set(uint32_t mode)
{
    uint64_t value = float_register_value(&float_register_arm, mode);
    __asm__ volatile("msr fpcr, %0" : : "r"(value));
}

#else
#error "core/trace/float_mode.h does not describe this processor"
#endif
