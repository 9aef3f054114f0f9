#include "api/opencl/spirv/facts.h"

#include <inttypes.h>

#include "api/opencl/spirv/lines.h"
#include "api/opencl/spirv/range_ids.h"

enum {
    MODE_LOCAL_SIZE = 17,
    DEBUG_FUNCTION = 20,
    DEBUG_LOCAL_VARIABLE = 26,
    MOST_FUNCTIONS = 1024,
    MOST_FILES = 32,
    MOST_PLAIN_PLACES = 64,
};

/* Words of an extended instruction. */
enum {
    EXTENDED_SET = 3,
    EXTENDED_KIND = 4,
    DEBUG_NAME = 5,
    DEBUG_PARENT = 10,
    DEBUG_ARGUMENT = 12,
};

/* ---- Types */

static char *number_name(const struct spirv *module, const struct instruction *type)
{
    static const char *const integers[] = {[1] = "uchar", [2] = "short", [4] = "int", [8] = "long"};
    static const char *const floats[] = {[2] = "half", [4] = "float", [8] = "double"};
    bool is_vector = type->opcode == OP_TYPE_VECTOR;
    const struct instruction *scalar =
        is_vector ? spirv_definition(module, instruction_word(type, 2)) : type;
    size_t size = instruction_word(scalar, 2) / CHAR_BIT;
    if ((scalar->opcode != OP_TYPE_INT && scalar->opcode != OP_TYPE_FLOAT) ||
        size > sizeof(uint64_t))
        return NULL;

    const char *name = scalar->opcode == OP_TYPE_INT ? integers[size] : floats[size];
    return name && is_vector ? g_strdup_printf("%s%" PRIu32, name, instruction_word(type, 3))
                             : g_strdup(name);
}

/* A struct that is passed by value comes as a pointer to the function's own memory. */
static struct source_type describe_type(const struct spirv *module, uint32_t id)
{
    static const struct {
        enum address_space space;
        const char *word;
    } storages[] = {[0] = {SPACE_CONSTANT, "constant "},
                    [4] = {SPACE_LOCAL, "local "},
                    [5] = {SPACE_GLOBAL, "global "}};

    const struct instruction *type = spirv_definition(module, id);
    uint32_t storage = type->opcode == OP_TYPE_POINTER ? instruction_word(type, 2) : UINT32_MAX;
    struct source_type described = {.is_pointer =
                                        storage < G_N_ELEMENTS(storages) && storages[storage].word};
    if (described.is_pointer) {
        described.space = storages[storage].space;
        described.is_const = described.space == SPACE_CONSTANT;
        type = spirv_definition(module, instruction_word(type, 3));
    }

    struct number_type number;
    g_autofree char *name = number_name(module, type);
    if (number_type_named(name, &number)) {
        described.kind = TYPE_NUMBER;
        described.number = g_strdup(name);
        described.size = number_type_room(&number);
    } else if (!described.is_pointer &&
               (type->opcode == OP_TYPE_IMAGE || type->opcode == OP_TYPE_SAMPLER)) {
        described.kind = type->opcode == OP_TYPE_IMAGE ? TYPE_IMAGE : TYPE_SAMPLER;
    }

    const char *other = described.kind == TYPE_IMAGE     ? "image"
                        : described.kind == TYPE_SAMPLER ? "sampler_t"
                                                         : "?";
    described.written =
        g_strconcat(described.is_pointer ? storages[storage].word : "", described.number ?: other,
                    described.is_pointer ? " *" : "", NULL);
    return described;
}

/* ---- Names */

static bool is_debug(const struct spirv *module, const struct instruction *instruction,
                     uint32_t kind)
{
    if (instruction->opcode != OP_EXT_INST || instruction_word(instruction, EXTENDED_KIND) != kind)
        return false;

    g_autofree char *set = instruction_string(
        spirv_definition(module, instruction_word(instruction, EXTENDED_SET)), 2);
    return strcmp(set, "OpenCL.DebugInfo.100") == 0 || strcmp(set, "SPIRV.debug") == 0;
}

static char *debug_name(const struct spirv *module, const struct instruction *instruction)
{
    return instruction_string(spirv_definition(module, instruction_word(instruction, DEBUG_NAME)),
                              2);
}

/* From "kernel N" for a parameter, and from the number of any other thing, to its name. */
static GHashTable *read_names(const struct spirv *module)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FOR_EACH (instruction, module->instructions) {
        if (instruction->opcode == OP_NAME)
            g_hash_table_replace(names,
                                 g_strdup_printf("%" PRIu32, instruction_word(instruction, 1)),
                                 instruction_string(instruction, 2));
        bool is_newer = spirv_is_newer_debug(module, instruction, DEBUG_LOCAL_VARIABLE);
        if (!is_newer && !is_debug(module, instruction, DEBUG_LOCAL_VARIABLE))
            continue;

        /* Intel's compiler writes the number itself where the newer set has a constant. */
        uint32_t place = instruction_word(instruction, DEBUG_ARGUMENT);
        if (is_newer && place > MOST_PLAIN_PLACES)
            place = spirv_constant_value(module, place);
        g_autofree char *function = debug_name(
            module, spirv_definition(module, instruction_word(instruction, DEBUG_PARENT)));
        g_hash_table_replace(names, g_strdup_printf("%s %" PRIu32, function, place),
                             debug_name(module, instruction));
    }
    return names;
}

/* ---- Functions */

static struct source_function *add_function(struct source_facts *facts, char *name)
{
    struct source_function *function = list_add(&facts->functions);
    *function = (struct source_function){
        .name = name, .is_defined = true, .result.written = g_strdup("void")};
    return function;
}

static void add_parameters(const struct spirv *module, GHashTable *names, uint32_t id,
                           struct source_function *kernel)
{
    const struct instruction *function = spirv_definition(module, id);
    const struct instruction *end = module->instructions.items + module->instructions.count;
    kernel->has_parameters = function->opcode == OP_FUNCTION;

    for (const struct instruction *next = function + kernel->has_parameters;
         kernel->has_parameters && next < end && kernel->parameters.count < MAX_ARGUMENTS; next++) {
        if (next->opcode == OP_LINE)
            continue;
        if (next->opcode != OP_FUNCTION_PARAMETER)
            return;

        g_autofree char *by_place =
            g_strdup_printf("%s %zu", kernel->name, kernel->parameters.count + 1);
        g_autofree char *by_id = g_strdup_printf("%" PRIu32, instruction_word(next, 2));
        const char *name =
            g_hash_table_lookup(names, by_place) ?: g_hash_table_lookup(names, by_id);

        /* SYCL names a parameter after the variable that the lambda captures. */
        if (name && g_str_has_prefix(name, "_arg_"))
            name += strlen("_arg_");
        *list_add(&kernel->parameters) = (struct source_parameter){
            g_strdup(name ?: ""), describe_type(module, instruction_word(next, 1))};
    }
}

/* Of extensions: atomics on floats, hints to the optimizer, decorations, and aliasing scopes. */
static bool concerns_one_item(unsigned opcode)
{
    return opcode == 5614 || opcode == 5615 || opcode == 6035 ||
           (opcode >= 5630 && opcode <= 5633) || (opcode >= 5911 && opcode <= 5913);
}

static bool works_in_groups(const struct instruction *instruction)
{
    /* The barrier, and the ranges of opcodes for groups, their pipes, and sub-groups. */
    unsigned opcode = instruction->opcode;
    return opcode == 224 || (opcode >= 259 && opcode <= 271) || (opcode >= 285 && opcode <= 288) ||
           (opcode >= 333 && opcode <= 366) || (opcode >= 4421 && !concerns_one_item(opcode));
}

/* Words of the language for what any of its functions does, from which kernel_uses() follows. */
static struct string_list used_words(const struct spirv *module)
{
    struct string_list words = {0};
    FOR_EACH (instruction, module->instructions) {
        if (works_in_groups(instruction) && words.count == 0)
            string_list_add(&words, "barrier");
    }
    if (g_hash_table_size(module->built_ins) > 0)
        string_list_add(&words,
                        spirv_can_keep_range_ids(module) ? "get_local_id" : "get_local_linear_id");
    return words;
}

static void require_group(const struct spirv *module, uint32_t id, struct source_function *kernel)
{
    FOR_EACH (mode, module->instructions) {
        if (mode->opcode == OP_FUNCTION || kernel->attributes)
            return;
        if (mode->opcode == OP_EXECUTION_MODE && instruction_word(mode, 1) == id &&
            instruction_word(mode, 2) == MODE_LOCAL_SIZE)
            kernel->attributes = g_strdup_printf(
                "reqd_work_group_size(%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")",
                instruction_word(mode, 3), instruction_word(mode, 4), instruction_word(mode, 5));
    }
}

bool spirv_read_facts(GBytes *bytes, struct source_facts *facts)
{
    SCOPED(spirv) module = spirv_read(bytes);
    g_autoptr(GHashTable) names = read_names(&module);
    SCOPED(string_list) words = used_words(&module);

    FOR_EACH (entry, module.instructions) {
        if (entry->opcode != OP_ENTRY_POINT || facts->functions.count == MOST_FUNCTIONS)
            continue;

        struct source_function *kernel = add_function(facts, instruction_string(entry, 3));
        add_parameters(&module, names, instruction_word(entry, 2), kernel);
        require_group(&module, instruction_word(entry, 2), kernel);
        FOR_EACH (word, words)
            list_add(&kernel->calls)->name = g_strdup(*word);
    }

    /* The names tell the module's own frames from those of a driver's functions. */
    FOR_EACH (instruction, module.instructions) {
        g_autofree char *name = is_debug(&module, instruction, DEBUG_FUNCTION)
                                    ? debug_name(&module, instruction)
                                    : NULL;
        if (name && facts->functions.count < MOST_FUNCTIONS && !facts_function(facts, name))
            add_function(facts, g_steal_pointer(&name));
    }

    facts->is_compiled = facts->functions.count > 0;
    return facts->is_compiled;
}

/* ---- Files */

struct string_list spirv_source_files(GBytes *bytes)
{
    SCOPED(spirv) module = spirv_read(bytes);
    struct string_list files = {0};
    FOR_EACH (line, module.instructions) {
        if (!spirv_begins_line(&module, line) || files.count == MOST_FILES)
            continue;

        g_autofree char *path = spirv_line_file(&module, line);
        bool is_librarys = strstr(path, "/include/sycl/") || strstr(path, "/include/c++/");
        if (*path && !is_librarys && !string_list_has(&files, path))
            string_list_add(&files, "%s", path);
    }
    return files;
}

/* clang leaves each file's digest in a string. */
bool spirv_was_made_from(GBytes *bytes, GBytes *text)
{
    static const char mark[] = "CSK_MD5:";
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, text);
    return !memmem(data, size, mark, strlen(mark)) || memmem(data, size, digest, strlen(digest));
}
