#include "api/cuda/source/source.h"

#include "api/cuda/parameters/fields.h"
#include "api/cuda/source/built_ins.h"

static bool matches_any(const char *word, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        if (g_pattern_match_simple(*patterns, word))
            return true;
    }
    return false;
}

#define MATCHES(word, ...) matches_any(word, (const char *const[]){__VA_ARGS__, NULL})

static bool may_be_predefined(const char *name)
{
    return MATCHES(name, "_*", "CUDA*", "NULL");
}

static unsigned use_of(const char *word)
{
    if (MATCHES(word, "__sync*", "__shfl*", "__*_sync"))
        return USES_BARRIER;
    if (MATCHES(word, "__shared__"))
        return USES_LOCAL_MEMORY;
    return MATCHES(word, "threadIdx", "blockIdx", "blockDim", "gridDim")
               ? USES_GROUP_IDS | USES_LINEAR_IDS
               : 0;
}

static bool read_type_word(const char *word, struct source_type *type)
{
    if (MATCHES(word, "__shared__"))
        type->space = SPACE_LOCAL;
    else if (MATCHES(word, "__constant__"))
        type->space = SPACE_CONSTANT;
    else
        return MATCHES(word, "__global__", "__device__", "__restrict__", "__grid_constant__");
    return true;
}

/* Ids that have become numbers draw warnings that say nothing new. */
static void add_clang_arguments(const char *options, G_GNUC_UNUSED const struct macro_list *macros,
                                struct string_list *arguments)
{
    static const char *const fixed[] = {"-xc++",
                                        "-fno-builtin",
                                        "-Wno-array-bounds",
                                        "-Wno-integer-overflow",
                                        "-Wno-constant-conversion",
                                        "-Wno-c++11-narrowing",
                                        "-Wno-deprecated-volatile"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        string_list_add(arguments, "%s", fixed[i]);
    string_list_add(arguments, "-std=gnu++%d", options && strstr(options, "++20") ? 20 : 17);
}

/* As on `ptx`, where the search runs. */
static void describe_macros(G_GNUC_UNUSED const struct device_info *device,
                            G_GNUC_UNUSED const char *options, const struct string_list *names,
                            struct macro_list *macros)
{
    static const struct pair known[] = {{"__CUDACC__", "1"},
                                        {"__CUDA_ARCH__", "900"},
                                        {"__cplusplus", "201703L"},
                                        {"__CUDACC_VER_MAJOR__", "12"}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (string_list_has(names, known[i].name))
            *list_add(macros) = pair_copy(&known[i]);
    }
}

const struct api_source cuda_source = {
    .group_attribute = "__launch_bounds__",
    .decorations = (const char *const[]){"__restrict__", "__forceinline__", "__noinline__",
                                         "__inline__", "__host__", "__launch_bounds__", NULL},
    .result_keeper = "",
    .suffixes = (const char *const[]){".cu", ".cuh", ".h", NULL},
    .may_be_predefined = may_be_predefined,
    .add_clang_arguments = add_clang_arguments,
    .declare_built_ins = cuda_built_ins,
    .describe_macros = describe_macros,
    .use_of = use_of,
    .read_type_word = read_type_word,
    .find_fields = cuda_find_fields,
};
