/* How far a GPU's results and those of `ptx` may lie apart, and other valid forms of a source. */
#include "api/cuda/results/results.h"

#include "api/cuda/table/calls.h"

/* ---- Accuracy */

enum {
    FAST_ULPS = 1024, /* of an intrinsic such as __expf, whose error grows with its argument */
    USUAL_ULPS = 4,
};

static const double fast_absolute = 0x1p-21;

static const char *const fast_functions[] = {"__expf",   "__exp10f",   "__logf",  "__log2f",
                                             "__log10f", "__sinf",     "__cosf",  "__tanf",
                                             "__powf",   "__fdividef", "__tanhf", NULL};

/* Each has a form for floats too, whose name ends in f. */
static const char *const functions[] = {
    "exp",   "exp2", "exp10",  "expm1",  "log",    "log2",   "log10",   "log1p", "sin",
    "cos",   "tan",  "sincos", "sinpi",  "cospi",  "asin",   "acos",    "atan",  "atan2",
    "sinh",  "cosh", "tanh",   "asinh",  "acosh",  "atanh",  "pow",     "cbrt",  "rsqrt",
    "hypot", "erf",  "erfc",   "erfinv", "lgamma", "tgamma", "normcdf", NULL};

static const char *const relaxing_options[] = {"--use_fast_math", "-use_fast_math", NULL};

static struct precision precision_of(G_GNUC_UNUSED const char *source, const char *options)
{
    return (struct precision){
        .is_relaxed = options && (strstr(options, "use_fast_math") || strstr(options, "=false"))};
}

static struct latitude latitude_of(const char *function, struct precision precision)
{
    if (g_str_has_prefix(function, "atomic"))
        return (struct latitude){
            .is_atomic = true, .leaves_order = strstr(function, "Exch") || strstr(function, "CAS")};
    if (g_str_has_prefix(function, "clock") || strcmp(function, "__activemask") == 0)
        return (struct latitude){.is_device_specific = true};

    g_autofree char *bare = g_strndup(function, strlen(function) - g_str_has_suffix(function, "f"));
    bool is_usual = g_strv_contains(functions, function) || g_strv_contains(functions, bare);
    if (g_strv_contains(fast_functions, function) || (is_usual && precision.is_relaxed))
        return (struct latitude){FAST_ULPS, .absolute = fast_absolute};
    return (struct latitude){.ulps = is_usual ? USUAL_ULPS : 0};
}

/* ---- Other sources */

/* Only an option keeps the compiler from fusing. */
static char *with_exact_rounding(const char *source)
{
    return g_strdup(source);
}

static void define_with_error(GString *text, const char *name, struct precision precision, int sign)
{
    g_string_append_printf(text, "#define %s(...) (%s(__VA_ARGS__) * (1 + %d * 0x1p-23f))\n", name,
                           name, sign * (int)latitude_of(name, precision).ulps);
}

static char *with_largest_errors(const char *source, struct precision precision, int sign)
{
    GString *text = g_string_new(NULL);
    for (const char *const *name = fast_functions; *name; name++)
        define_with_error(text, *name, precision, sign);
    for (const char *const *name = functions; *name; name++) {
        g_autofree char *single = g_strconcat(*name, "f", NULL);
        if (strcmp(*name, "sincos") != 0)
            define_with_error(text, single, precision, sign);
    }
    g_string_append_printf(text, "#line 1" LINE_KEPT "%s", source);
    return g_string_free(text, FALSE);
}

/* Lanes keep their places in a warp, as its shuffles go by them. */
static const char reversed_order[] =
    "static __device__ uint3 crashtool_block() { return {gridDim.x - 1 - blockIdx.x, "
    "gridDim.y - 1 - blockIdx.y, gridDim.z - 1 - blockIdx.z}; }\n"
    "static __device__ uint3 crashtool_thread() { return {blockDim.x % 32 ? threadIdx.x : "
    "blockDim.x - 32 - threadIdx.x / 32 * 32 + threadIdx.x % 32, threadIdx.y, threadIdx.z}; }\n"
    "#define blockIdx crashtool_block()\n"
    "#define threadIdx crashtool_thread()\n";

/* ---- Memory and calls */

/* A `__device__` variable is among a launch's inputs only if the host has asked for it. */
static bool has_own_variables(const struct token_list *source)
{
    for (size_t i = 0; i < source->count; i++) {
        if (!token_is(&source->items[i], "__device__") || source->items[i].in_directive)
            continue;

        size_t end = i;
        bool is_constant =
            token_list_has(source, i - 1, "const") || token_list_has(source, i - 1, "__constant__");
        for (; end < source->count && !strchr("(;=[", *source->items[end].text); end++)
            is_constant |= token_list_has(source, end, "const") ||
                           token_list_has(source, end, "constexpr") ||
                           token_list_has(source, end, "__constant__") ||
                           token_list_has(source, end, "operator");
        if (!is_constant && !token_list_has(source, end, "("))
            return true;
    }
    return false;
}

static struct call *oldest_form(G_GNUC_UNUSED const struct call *call)
{
    return NULL;
}

static struct call *read_memory(G_GNUC_UNUSED const struct model *model, const struct value *queue,
                                const struct value *from, struct value to)
{
    struct call *read = call_new(CALL_cuMemcpy);
    read->arguments[cuMemcpy_stream] = value_copy(queue);
    read->arguments[cuMemcpy_blocking] = value_number(true);
    read->arguments[cuMemcpy_size] = value_number(to.size);
    read->arguments[cuMemcpy_from] = value_pointer(from->object, from->number, to.size, NULL);
    read->arguments[cuMemcpy_to] = to;
    return read;
}

const struct api_results cuda_results = {
    .latitude_of = latitude_of,
    .precision_of = precision_of,
    .relaxing_options = relaxing_options,

    .with_exact_rounding = with_exact_rounding,
    .exact_option = "--fmad=false",
    .with_largest_errors = with_largest_errors,

    .reversed_order = reversed_order,
    .allowed_aliasing = "#define __restrict__\n#define __restrict\n",

    .has_own_variables = has_own_variables,
    .oldest_form = oldest_form,
    .read_memory = read_memory,
};
