/*
 * What translated kernels are built on, after interface.h. Registers hold bits; each has a second
 * variable for the allocation that its value came from. It is compiled only with a kernel.
 */
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;
typedef const struct region *origin;
typedef struct thread_of_block *thread;

#define SMALL static inline __attribute__((always_inline, artificial, unused))
#define LARGE static __attribute__((unused))
#define SERVICES (t->block->services)
#define LANE (t->number % WARP_SIZE)

int fesetround(int mode);

/* ---- Memory */

static const struct region several_origins;

SMALL origin origin_of(thread t, u64 address)
{
    return address >= t->block->lowest && address < t->block->highest ? SERVICES.origin_of(address)
                                                                      : 0;
}

SMALL origin origin_of_sum(origin a, origin b)
{
    return a && b ? SEVERAL_ORIGINS : a ? a : b;
}

SMALL origin origin_of_difference(origin a, origin b)
{
    return !b ? a : a == b && a != SEVERAL_ORIGINS ? 0 : SEVERAL_ORIGINS;
}

SMALL void *reach(thread t, u64 address, unsigned size, origin from, unsigned site)
{
    u64 offset = from ? address - from->start : 0;
    if (!from || offset >= from->size || size > from->size - offset || address % size != 0 ||
        t->is_watched)
        return SERVICES.reach(t, address, size, from == SEVERAL_ORIGINS ? 0 : from, site);
    return address >= SHARED_WINDOW ? t->block->shared + (address - SHARED_WINDOW)
                                    : (void *)address;
}

/* For a debugger, which cannot follow an address in shared memory. */
SMALL void *on_host(thread t, u64 address)
{
    return address - SHARED_WINDOW < SHARED_MEMORY_SIZE
               ? t->block->shared + (address - SHARED_WINDOW)
               : (void *)address;
}

#define SHOW(variable, bytes, size)                                                                \
    __builtin_memcpy(&variable, bytes, sizeof variable < size ? sizeof variable : size)

/* ---- Integers */

SMALL s128 clamp(s128 value, s128 least, s128 most)
{
    return value < least ? least : value > most ? most : value;
}

LARGE u64 reverse_bits(u64 value, int bits)
{
    u64 reversed = 0;
    for (int i = 0; i < bits; i++)
        reversed |= (value >> i & 1) << (bits - 1 - i);
    return reversed;
}

LARGE u64 extract_bits(u64 value, u32 start, u32 length, u32 bits, int is_signed)
{
    start &= 0xff;
    length &= 0xff;
    u32 top = start + length - 1 < bits ? start + length - 1 : bits - 1;
    u64 sign = is_signed && length ? value >> top & 1 : 0;
    u64 field = 0;
    for (u32 i = 0; i < bits; i++)
        field |= (i < length && start + i < bits ? value >> (start + i) & 1 : sign) << i;
    return field;
}

LARGE u64 insert_bits(u64 field, u64 into, u32 start, u32 length, u32 bits)
{
    for (u32 i = 0, at = start & 0xff; i < (length & 0xff) && at < bits; i++, at++)
        into = (into & ~((u64)1 << at)) | (field >> i & 1) << at;
    return into;
}

/* `value` is sign-extended where it is signed. */
LARGE u32 find_top_bit(s128 value, int bits, int gives_shift)
{
    u64 rest = value < 0 ? ~value : value;
    int top = rest ? 63 - __builtin_clzll(rest) : -1;
    return gives_shift && rest ? bits - 1 - top : top;
}

LARGE u32 find_nth_bit(u32 mask, u32 base, s32 offset)
{
    if (offset == 0)
        return mask >> (base & 31) & 1 ? base : UINT32_MAX;

    int step = offset > 0 ? 1 : -1;
    for (int at = base; at >= 0 && at < 32; at += step) {
        if ((mask >> at & 1) && (offset -= step) == 0)
            return at;
    }
    return UINT32_MAX;
}

LARGE u32 permute_bytes(u32 low, u32 high, u32 selectors)
{
    u32 result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        s8 byte = ((u64)high << 32 | low) >> 8 * (selectors & 7);
        result |= (u32)(u8)(selectors & 8 ? byte >> 7 : byte) << 8 * i;
    }
    return result;
}

SMALL u32 look_up_logic(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;
    for (int row = 0; row < 8; row++) {
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return result;
}

/* `a` has `count` elements, each for one byte of `b`. */
LARGE u32 dot_with_bytes(u32 a, u32 b, u32 sum, int count, int a_is_signed, int b_is_signed)
{
    for (int i = 0, bits = 32 / count; i < count; i++)
        sum += extract_bits(a, i * bits, bits, 32, a_is_signed) *
               extract_bits(b, i * 8, 8, 32, b_is_signed);
    return sum;
}

/* ---- Floats */

enum rounding {
    NEAREST,
    TO_ZERO,
    DOWNWARD,
    UPWARD,
};

#ifdef __aarch64__
static const int rounding_modes[] = {0, 0xc00000, 0x800000, 0x400000};
#else
static const int rounding_modes[] = {0, 0xc00, 0x400, 0x800};
#endif

/* The expression's operands must be volatile, or the compiler may move it out. */
#define ROUNDED(mode, type, expression)                                                            \
    ({                                                                                             \
        fesetround(rounding_modes[mode]);                                                          \
        volatile type rounded = (expression);                                                      \
        fesetround(0);                                                                             \
        rounded;                                                                                   \
    })

#define REINTERPRET(from, to, value)                                                               \
    (((union {                                                                                     \
         from a;                                                                                   \
         to b;                                                                                     \
     }){.a = (value)})                                                                             \
         .b)

SMALL float from_f32(u32 bits)
{
    return REINTERPRET(u32, float, bits);
}

SMALL double from_f64(u64 bits)
{
    return REINTERPRET(u64, double, bits);
}

SMALL u32 to_f32(float value)
{
    return value != value ? 0x7fffffff : REINTERPRET(float, u32, value);
}

SMALL u64 to_f64(double value)
{
    return REINTERPRET(double, u64, value);
}

LARGE double from_half(u16 bits, int fraction_bits)
{
    int top = (1 << (15 - fraction_bits)) - 1;
    int exponent = (bits & 0x7fff) >> fraction_bits;
    int fraction = bits & ((1 << fraction_bits) - 1);
    double size = exponent == top ? (fraction ? __builtin_nan("") : __builtin_inf())
                                  : __builtin_ldexp(fraction | (exponent > 0) << fraction_bits,
                                                    (exponent ?: 1) - top / 2 - fraction_bits);
    return bits & 0x8000 ? -size : size;
}

LARGE double round_to_integer(double value, enum rounding mode)
{
    return mode == NEAREST    ? __builtin_nearbyint(value)
           : mode == TO_ZERO  ? __builtin_trunc(value)
           : mode == DOWNWARD ? __builtin_floor(value)
                              : __builtin_ceil(value);
}

LARGE u16 to_half(double value, int fraction_bits, enum rounding mode)
{
    int top = (1 << (15 - fraction_bits)) - 1;
    u32 infinity = top << fraction_bits;
    u16 sign = __builtin_signbit(value) ? 0x8000 : 0;
    if (value != value)
        return 0x7fff;
    if (__builtin_isinf(value) || value == 0)
        return sign | (value ? infinity : 0);

    int exponent = __builtin_ilogb(value) + top / 2;
    exponent = exponent < 1 ? 1 : exponent > top ? top : exponent;
    double steps = __builtin_fabs(
        round_to_integer(__builtin_ldexp(value, fraction_bits - exponent + top / 2), mode));
    double bits = ((exponent - 1) << fraction_bits) + steps;
    int overflows_to_infinity = mode == NEAREST || mode == (sign ? DOWNWARD : UPWARD);
    return sign | (bits < infinity ? (u32)bits : infinity - !overflows_to_infinity);
}

/* `least` is the smallest normal number of the value's own format. */
SMALL double flushed(double value, double least)
{
    return __builtin_fabs(value) < least ? __builtin_copysign(0, value) : value;
}

SMALL double saturated(double value)
{
    return value > 1 ? 1 : value > 0 ? value : 0;
}

SMALL double lesser(double a, double b)
{
    return a != a || b < a || (a == b && __builtin_signbit(b)) ? b : a;
}

SMALL double greater(double a, double b)
{
    return a != a || b > a || (a == b && __builtin_signbit(a)) ? b : a;
}

LARGE s128 float_to_integer(double value, s128 least, s128 most, s128 for_nan)
{
    return value != value           ? for_nan
           : value <= (double)least ? least
           : value >= (double)most  ? most
                                    : (s128)value;
}

/* ---- Warps */

enum shuffle {
    SHUFFLE_up,
    SHUFFLE_down,
    SHUFFLE_bfly,
    SHUFFLE_idx,
};

/* Its 33rd bit says whether the lane was in range. */
LARGE u64 shuffle(thread t, enum shuffle mode, u32 value, u32 b, u32 c, u32 lanes, unsigned site)
{
    int lane = LANE;
    int segment = c >> 8 & 31;
    int bound = (lane & segment) | (c & 31 & ~segment);
    b &= 31;
    int from = mode == SHUFFLE_up     ? lane - (int)b
               : mode == SHUFFLE_down ? lane + (int)b
               : mode == SHUFFLE_bfly ? lane ^ (int)b
                                      : (lane & segment) | ((int)b & ~segment);
    int is_in_range = mode == SHUFFLE_up ? from >= bound : from <= bound;

    u32 present = SERVICES.exchange(t, lanes, value, site);
    u32 result = is_in_range && (present >> from & 1) ? t->exchanged[from] : value;
    return (u64)is_in_range << 32 | result;
}

/* The lanes whose value is `wanted`, and in `present` all that took part. */
LARGE u32 lanes_with(thread t, u64 value, u64 wanted, u32 lanes, u32 *present, unsigned site)
{
    u32 found = 0;
    *present = SERVICES.exchange(t, lanes, value, site);
    for (int i = 0; i < WARP_SIZE; i++)
        found |= (u32)(t->exchanged[i] == wanted) << i;
    return found & *present;
}

/* The place of this lane's two elements in one of the 8 by 8 matrices whose rows the lanes name. */
LARGE u16 *matrix_element(thread t, int matrix, int half, int is_transposed, unsigned site)
{
    int row = is_transposed ? LANE % 4 * 2 + half : LANE / 4;
    int column = is_transposed ? LANE / 4 : LANE % 4 * 2 + half;
    return reach(t, t->exchanged[8 * matrix + row] + 2 * column, 2, 0, site);
}
