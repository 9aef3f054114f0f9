#include "api/opencl/results/accuracy.h"

enum {
    LOOSE_ULPS = 8192 /* of half_ functions, and at most that of relaxed ones */
};

static const double loose_absolute = 0x1p-11; /* of a relaxed sine or cosine */
static const double filter_absolute = 0x1p-8; /* GPUs weigh pixels with eight bits */

/* For float; double is held to as many of its own ulps, or fewer. */
static const struct {
    const char *names;
    int ulps;
    bool can_be_relaxed;
} functions[] = {
    {"cbrt log1p", 2, false},
    {"rsqrt", 2, true},
    {"expm1", 3, false},
    {"exp exp2 exp10 log log2 log10 sqrt", 3, true},
    {"acosh asinh cosh hypot sinh", 4, false},
    {"acos asin cos cospi sin sincos sinpi", 4, true},
    {"acospi asinpi atanpi atanh", 5, false},
    {"atan tan tanh", 5, true},
    {"atan2 atan2pi tanpi", 6, true},
    {"erf erfc lgamma lgamma_r tgamma", 16, false},
    {"pow pown powr rootn", 16, true},
    {"degrees radians", 2, false},
    {"cross dot mix smoothstep read_imagef read_imageh", 4, false},
    {"distance length normalize", 8, false},
};

const char *const accuracy_relaxing_options[] = {
    "-cl-fast-relaxed-math",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-no-signed-zeros",
    "-cl-mad-enable",
    "-cl-denorms-are-zero",
    "-cl-single-precision-constant",
    NULL,
};

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    }
    return false;
}

/* Near a zero of these, the error does not shrink with the result. */
static struct latitude loose_latitude(const char *function)
{
    bool crosses_zero = has_word("sin cos sincos sinpi cospi tan log log2 log10", function);
    return (struct latitude){LOOSE_ULPS, .absolute = crosses_zero ? loose_absolute : 0};
}

/* The specification leaves native_ functions to the device, so they are held to half_'s accuracy.
 */
static bool has_loose_prefix(const char *function)
{
    static const char *const prefixes[] = {"native_", "half_", "fast_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        const char *rest =
            g_str_has_prefix(function, prefixes[i]) ? function + strlen(prefixes[i]) : "";
        if (has_word("cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan "
                     "distance length normalize",
                     rest))
            return true;
    }
    return false;
}

struct latitude accuracy_of(const char *function, struct precision precision)
{
    if (has_loose_prefix(function))
        return loose_latitude(strchr(function, '_') + 1);
    if (g_str_has_prefix(function, "atomic_") || g_str_has_prefix(function, "atom_"))
        return (struct latitude){
            .is_atomic = true,
            .leaves_order = strstr(function, "xchg") || strstr(function, "exchange") ||
                            strstr(function, "store"),
        };
    if (strstr(function, "sub_group"))
        return (struct latitude){.is_device_specific = true};

    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!has_word(functions[i].names, function))
            continue;
        if (precision.is_relaxed && functions[i].can_be_relaxed)
            return loose_latitude(function);

        bool is_filtered = precision.interpolates && g_str_has_prefix(function, "read_image");
        return (struct latitude){functions[i].ulps, .absolute = is_filtered ? filter_absolute : 0};
    }
    return (struct latitude){0};
}

struct precision accuracy_precision(const char *source, const char *options)
{
    return (struct precision){
        .is_relaxed = options && (strstr(options, "-cl-fast-relaxed-math") ||
                                  strstr(options, "-cl-unsafe-math-optimizations")),
        .interpolates = strstr(source, "CLK_FILTER_LINEAR") ||
                        (strstr(source, "sampler_t") && !strstr(source, "CLK_FILTER_NEAREST")),
    };
}
