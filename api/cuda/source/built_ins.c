#include "api/cuda/source/built_ins.h"

/* Shared memory outlasts a call and has no first value, and `extern` may stand before it. */
static const char always[] =
    "#define __global__\n#define __device__\n#define __host__\n#define __constant__\n"
    "#define __managed__\n#define __grid_constant__\n#define __noinline__\n"
    "#define __launch_bounds__(...)\n#define __shared__ thread_local\n"
    "#define __forceinline__ inline\n#define __align__(n) __attribute__((aligned(n)))\n"
    "#define NULL 0\n"
    "typedef unsigned long size_t;\n"
    "struct dim3 { unsigned x, y, z; };\n"
    "extern const dim3 threadIdx, blockIdx, blockDim, gridDim;\n"
    "const int warpSize = 32;\n"
    "int printf(const char *, ...);\n"
    "void assert(bool);\n"
    "void *malloc(size_t);\n"
    "void free(void *);\n";

#define ANY "template <class... A> "
#define FIRST "template <class T, class... A> "
#define HALF                                                                                       \
    "{ unsigned short bits; \\0() = default; \\0(float); operator float() const; "                 \
    "template <class T> \\0 &operator+=(T); };"

/* The first whose pattern is the whole word counts. Only the shape of a call matters, not its
 * value. */
static const struct {
    const char *pattern;
    const char *declaration;
} built_ins[] = {
    {"atomic[A-Z]\\w*", FIRST "T \\0(T *, A...);"},
    {"__ld(g|c[agsv]|lu)", "template <class T> T \\0(const T *);"},
    {"__(syncthreads|syncwarp|threadfence\\w*|trap|brkpt|nanosleep|st(wb|cg|cs|wt))|(__)?sincos(pi)"
     "?f?|mem(cpy|set)",
     ANY "void \\0(A...);"},
    {"__shfl\\w*_sync|__reduce_\\w+_sync", FIRST "T \\0(unsigned, T, A...);"},
    {"tex[123]D\\w*|surf[123]Dread", FIRST "T \\0(A...);"},
    {"u?l{0,2}(min|max)|l{0,2}abs", FIRST "T \\0(T, A...);"},
    {"__(ballot_sync|activemask|match_\\w+|brev|byte_perm|funnelshift\\w+|umul\\w+|\\w+2uint\\w*|"
     "\\w+_as_uint)",
     ANY "unsigned \\0(A...);"},
    {"clock64|ll?(rint|round)f?|__\\w+(2u?ll\\w*|_as_longlong)", ANY "long long \\0(A...);"},
    {"clock|is(nan|inf|finite)|signbit|__(\\w+2int\\w*|\\w+_as_int|all_sync|any_sync|syncthreads_"
     "\\w+|popc\\w*|clz\\w*|ffs\\w*|mul(24|hi)|dp[24]a)",
     ANY "int \\0(A...);"},
    {"(a?(sin|cos|tan)h?|atan2|(sin|cos)pi|exp(2|10|m1)?|log(2|10|1p|b)?|r?(sqrt|cbrt|hypot)|pow|"
     "fabs|fm(a|in|ax|od)|fdim|floor|ceil|trunc|round|rint|nearbyint|remainder|copysign|ldexp|"
     "frexp|modf|nextafter|erfc?(inv)?|[lt]gamma|normcdf(inv)?|fdivide)f?"
     "|__(\\w+f|f\\w+_r[nzud]|d\\w+_r[nzud]|\\w+(2|_as_)(float|double|half|bfloat16)\\w*|h(add|sub|"
     "mul|div|fma|neg|max|min))",
     ANY "float \\0(A...);"},
    {"__half|half|(__)?nv_bfloat16", "struct \\0 " HALF},
    {"(u?)int(8|16|32|64)_t", "typedef __\\U\\1\\EINT\\2_TYPE__ \\0;"},
    {"ptrdiff_t|intptr_t", "typedef long \\0;"},
    {"uintptr_t|cuda(Texture|Surface)Object_t", "typedef unsigned long \\0;"},
    {"u(int|short|char|long)", "typedef unsigned \\1 \\0;"},
    {"INFINITY|NAN|(FLT|DBL)_(MAX|MIN|EPSILON)|M_(PI|E|SQRT2)|CUDART_\\w+",
     "constexpr float \\0 = 1;"},
    {"U?(INT|LONG|LLONG)_M(AX|IN)", "constexpr int \\0 = 1;"},
};

/* A struct of two or four numbers is aligned to its size, up to 16 bytes. */
static void declare_vector(GString *text, const char *word)
{
    static const char *const fields[] = {"x", "x, y", "x, y, z", "x, y, z, w"};
    g_autoptr(GRegex) vector = g_regex_new(
        "^(u?)(char|short|int|long|longlong|float|double)([1-4])$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(vector, word, 0, &match))
        return;

    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *type = g_strconcat(*word == 'u' ? "unsigned " : "",
                                        strcmp(name, "longlong") ? name : "long long", NULL);
    int width = word[strlen(word) - 1] - '0';
    int aligned = width == 3 ? 1 : width;
    g_string_append_printf(
        text,
        "struct alignas(%d * sizeof(%s) > 16 ? 16 : %d * sizeof(%s)) %s { %s %s; };\n" ANY
        "%s make_%s(A...);\n",
        aligned, type, aligned, type, word, type, fields[width - 1], word, word);
}

static const GRegex *pattern_of(size_t index)
{
    static GRegex *patterns[G_N_ELEMENTS(built_ins)];
    if (g_once_init_enter(&patterns[index])) {
        g_autofree char *whole = g_strconcat("^(?:", built_ins[index].pattern, ")$", NULL);
        g_once_init_leave(&patterns[index], g_regex_new(whole, G_REGEX_RAW, 0, NULL));
    }
    return patterns[index];
}

/* NULL for a word that is none of them. */
static char *declaration_of(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_ins); i++) {
        if (g_regex_match(pattern_of(i), word, 0, NULL))
            return g_regex_replace(pattern_of(i), word, -1, 0, built_ins[i].declaration, 0, NULL);
    }
    return NULL;
}

/* Whether the source itself makes the word a type or a variable here, as in `float half = 1`. */
static bool is_declared_at(const struct token_list *tokens, size_t index)
{
    return index > 0 && tokens->items[index - 1].kind == TOKEN_WORD &&
           !token_list_has(tokens, index - 1, "return") && !tokens->items[index].in_directive &&
           (token_list_has(tokens, index + 1, ";") || token_list_has(tokens, index + 1, "=") ||
            token_list_has(tokens, index + 1, "{"));
}

char *cuda_built_ins(const struct token_list *tokens)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < tokens->count; i++) {
        if (tokens->items[i].kind == TOKEN_WORD && is_declared_at(tokens, i))
            g_hash_table_add(seen, token_list_join(tokens, i, i + 1, ""));
    }

    GString *text = g_string_new(always);
    FOR_EACH (token, *tokens) {
        g_autofree char *whole =
            token->kind == TOKEN_WORD ? g_strndup(token->text, token->length) : NULL;
        const char *word =
            whole && g_str_has_prefix(whole, "make_") ? whole + strlen("make_") : whole;
        if (!word || !*word || !g_hash_table_add(seen, g_strdup(word)))
            continue;

        g_autofree char *declaration = declaration_of(word);
        if (declaration)
            g_string_append_printf(text, "%s\n", declaration);
        else if (g_ascii_isdigit(word[strlen(word) - 1]))
            declare_vector(text, word);
    }
    return g_string_free(text, FALSE);
}
