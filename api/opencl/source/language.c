#include "api/opencl/source/language.h"

#include "api/opencl/source/probe.h"
#include "api/opencl/spirv/facts.h"
#include "api/opencl/spirv/range_ids.h"
#include "api/opencl/spirv/traps.h"
#include "core/trace/options.h"

#define STANDARD_OPTION "-cl-std="
#define LANGUAGE_MACRO "__OPENCL_C_VERSION__"

enum {
    DEFAULT_VERSION = 120
};

/* ---- Words */

static unsigned use_of(const char *word)
{
    static const struct {
        const char *pattern;
        unsigned use;
    } uses[] = {
        {"reqd_work_group_size", USES_FIXED_GROUP},
        {"*barrier*", USES_BARRIER},
        {"*work_group_*", USES_BARRIER},
        {"*sub_group*", USES_BARRIER},
        {"get_*_linear_id", USES_LINEAR_IDS | USES_GROUP_IDS},
        {"get_enqueued_local_size", USES_LINEAR_IDS | USES_GROUP_IDS},
        {"get_local_*", USES_GROUP_IDS},
        {"get_group_id", USES_GROUP_IDS},
        {"get_num_groups", USES_GROUP_IDS},
        {"local", USES_LOCAL_MEMORY},
        {"__local", USES_LOCAL_MEMORY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        if (g_pattern_match_simple(uses[i].pattern, word))
            return uses[i].use;
    }
    return 0;
}

static bool read_type_word(const char *word, struct source_type *type)
{
    static const char *const spaces[] = {"global", "local", "constant", "private", NULL};
    word += g_str_has_prefix(word, "__") ? strlen("__") : 0;

    if (name_index(spaces, word) >= 0) {
        type->space = SPACE_GLOBAL + name_index(spaces, word);
        type->is_const |= type->space == SPACE_CONSTANT;
    } else if (g_pattern_match_simple("image?d*_t", word)) {
        type->kind = TYPE_IMAGE;
    } else if (strcmp(word, "sampler_t") == 0) {
        type->kind = TYPE_SAMPLER;
    } else if (strcmp(word, "pipe") == 0) {
        type->kind = TYPE_OTHER;
    } else if (strcmp(word, "write_only") == 0) {
        type->is_write_only = true;
    } else if (strcmp(word, "read_only") == 0) {
        type->is_const = true;
    } else {
        return strcmp(word, "read_write") == 0;
    }
    return true;
}

/* ---- Versions and macros */

static bool may_be_predefined(const char *name)
{
    static const char *const patterns[] = {
        "_*",    "cl_*",   "CL_*",     "CLK_*",     "FP_*",     "M_*",   "FLT_*",
        "DBL_*", "HALF_*", "*_MAX",    "*_MIN",     "CHAR_BIT", "POCL*", "INTEL*",
        "NULL",  "NAN",    "INFINITY", "HUGE_VAL*", "MAXFLOAT",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], name))
            return true;
    }
    return false;
}

/* 120 for a text whose first number is 1.2; else 0. */
static int version_in(const char *text)
{
    const char *digits = text ? strpbrk(text, "123") : NULL;
    if (!digits || digits[1] != '.' || !g_ascii_isdigit(digits[2]))
        return 0;
    return 100 * g_ascii_digit_value(digits[0]) + 10 * g_ascii_digit_value(digits[2]);
}

/* The last option that names a standard, or NULL. */
static char *standard_option(const char *text)
{
    SCOPED(string_list) options = options_split(text);
    for (size_t i = options.count; i-- > 0;) {
        if (g_str_has_prefix(options.items[i], STANDARD_OPTION))
            return g_strdup(options.items[i]);
    }
    return NULL;
}

static void add_clang_arguments(const char *options, const struct macro_list *macros,
                                struct string_list *arguments)
{
    string_list_add(arguments, "-xcl");

    g_autofree char *standard = standard_option(options);
    if (standard) {
        string_list_add(arguments, "%s", standard);
        return;
    }

    FOR_EACH (macro, *macros) {
        bool is_later = g_strcmp0(macro->value, "200") == 0 || g_strcmp0(macro->value, "300") == 0;
        if (is_later && strcmp(macro->name, LANGUAGE_MACRO) == 0)
            string_list_add(arguments, STANDARD_OPTION "CL%c.0", macro->value[0]);
    }
}

/* The macro's value, 0 where it is not defined, or -1 where the description does not tell. */
static int described_value(const struct device_info *device, const char *options, const char *name)
{
    g_autofree char *standard = standard_option(options);
    int language = version_in(standard) ?: DEFAULT_VERSION;

    if (strcmp(name, LANGUAGE_MACRO) == 0)
        return language;
    if (strcmp(name, "__OPENCL_VERSION__") == 0)
        return version_in(device->version) ?: language;
    if (g_pattern_match_simple("CL_VERSION_?_?", name)) {
        g_autofree char *dotted = g_strdelimit(g_strdup(name), "_", '.');
        return version_in(dotted);
    }
    if (strcmp(name, "__ENDIAN_LITTLE__") == 0 || strcmp(name, "__IMAGE_SUPPORT__") == 0)
        return 1;
    if (strcmp(name, "__FAST_RELAXED_MATH__") == 0)
        return options && strstr(options, "-cl-fast-relaxed-math");
    if (strcmp(name, "__NV_CL_C_VERSION") == 0)
        return g_strcmp0(driver_name(device), "NVIDIA") == 0 ? language : 0;
    if (!g_str_has_prefix(name, "cl_") || !device->extensions)
        return -1;

    g_auto(GStrv) extensions = g_strsplit(device->extensions, " ", -1);
    return g_strv_contains((const char *const *)extensions, name);
}

static void describe_macros(const struct device_info *device, const char *options,
                            const struct string_list *names, struct macro_list *macros)
{
    FOR_EACH (name, *names) {
        int value = described_value(device, options, *name);
        if (value >= 0)
            *list_add(macros) =
                (struct pair){g_strdup(*name), value ? g_strdup_printf("%d", value) : NULL};
    }
}

const struct api_source opencl_source = {
    .group_attribute = "reqd_work_group_size",
    .result_keeper = "volatile __auto_type loaded =",
    .suffixes = (const char *const[]){".cl", ".clh", ".ocl", ".opencl", ".clcpp", NULL},
    .may_be_predefined = may_be_predefined,
    .use_of = use_of,
    .read_type_word = read_type_word,
    .add_clang_arguments = add_clang_arguments,
    .describe_macros = describe_macros,
    .string_probe = opencl_string_probe,
    .read_module = spirv_read_facts,
    .module_files = spirv_source_files,
    .module_was_made_from = spirv_was_made_from,
    .module_with_range_ids = spirv_with_range_ids,
    .module_with_traps = spirv_with_traps,
    .module_read_trap = spirv_read_trap,
};
