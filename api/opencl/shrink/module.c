#include "api/opencl/shrink/module.h"

#include "api/opencl/shrink/listing.h"
#include "api/opencl/spirv/module.h"

static size_t count_instructions(GBytes *bytes)
{
    SCOPED(spirv) module = spirv_read(bytes);
    return module.instructions.count;
}

/* ---- Commands */

/* The assembler would otherwise write its own version, which a driver may not know. */
static char *environment_of(GBytes *module)
{
    enum {
        MINOR_BYTE = 5
    };
    const uint8_t *bytes = g_bytes_get_data(module, NULL);
    return g_strdup_printf("spv1.%u", bytes[MINOR_BYTE]);
}

static char *command(enum module_tool tool, GBytes *module)
{
    g_autofree char *environment = environment_of(module);
    if (tool == TOOL_LIST)
        return g_strdup("spirv-dis --raw-id --no-header");
    if (tool == TOOL_ASSEMBLE)
        return g_strconcat("spirv-as --target-env ", environment, NULL);
    return g_strconcat("spirv-opt --target-env=", environment,
                       " --cfg-cleanup --merge-blocks --eliminate-dead-functions",
                       tool == TOOL_TIDY_INVALID ? " --skip-validation" : "", NULL);
}

/* ---- Trimming */

/* A kernel needs no structured control flow, and compilers often misplace its marks. */
static bool is_remark(const struct listed *instruction)
{
    static const char *const opcodes[] = {"OpSource*", "Op*Name",     "Op*Line",
                                          "Op*Merge",  "OpLifetime*", "OpModuleProcessed"};
    for (size_t i = 0; i < G_N_ELEMENTS(opcodes); i++) {
        if (listed_is(instruction, opcodes[i]))
            return true;
    }
    if (listed_is(instruction, "OpExtInst"))
        return g_str_has_prefix(listed_operand(instruction, 2), "Debug");

    static const char *const hints[] = {"Alignment",   "NoCapture", "NoWrite", "NoAlias",
                                        "NoReadWrite", "Constant",  "Export",  NULL};
    return listed_is(instruction, "OpDecorate") &&
           (g_strv_contains(hints, listed_operand(instruction, 1)) ||
            g_strv_contains(hints, listed_operand(instruction, instruction->count - 1)));
}

static bool is_idle_kernel(const struct listed *instruction, const struct string_list *kernels)
{
    const char *quoted = listed_operand(instruction, 2);
    g_autofree char *name = g_strndup(quoted + (*quoted != 0), MAX(strlen(quoted), 2) - 2);
    return listed_is(instruction, "OpEntryPoint") && !string_list_has(kernels, name);
}

static char *trim(const char *text, const struct string_list *kernels)
{
    SCOPED(spirv_listing) listing = spirv_listing_read(text);
    FOR_EACH (instruction, listing) {
        if (is_remark(instruction) || is_idle_kernel(instruction, kernels))
            listed_set(instruction, NULL);
    }
    return spirv_listing_write_used(&listing);
}

/* ---- Cuts */

struct module {
    struct spirv_listing listing;
    GHashTable *makers; /* of each id */
};

static struct module module_read(const char *text)
{
    struct module module = {spirv_listing_read(text),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    FOR_EACH (instruction, module.listing) {
        if (instruction->result)
            g_hash_table_insert(module.makers, g_strdup(instruction->result), instruction);
    }
    return module;
}

static void module_clear(struct module *module)
{
    spirv_listing_clear(&module->listing);
    g_hash_table_unref(module->makers);
}

static const struct listed *maker_of(const struct module *module, const struct listed *user,
                                     size_t operand)
{
    static const struct listed none;
    return g_hash_table_lookup(module->makers, listed_operand(user, operand)) ?: (void *)&none;
}

static bool points_into(const struct module *module, const struct listed *pointer,
                        const char *space)
{
    return strcmp(listed_operand(maker_of(module, pointer, 0), 0), space) == 0;
}

static bool gives_number(const struct module *module, const struct listed *instruction)
{
    const struct listed *type = maker_of(module, instruction, 0);
    return instruction->result && !listed_is(instruction, "OpType*") &&
           (listed_is(type, "OpTypeInt") || listed_is(type, "OpTypeFloat") ||
            listed_is(type, "OpTypeVector"));
}

static bool reads_buffer(const struct module *module, const struct listed *instruction)
{
    return listed_is(instruction, "OpLoad") &&
           points_into(module, maker_of(module, instruction, 1), "CrossWorkgroup");
}

/* Without a store to a private variable, a later load would be undefined. */
static bool is_spare_effect(const struct module *module, const struct listed *instruction)
{
    if (listed_is(instruction, "OpStore"))
        return !points_into(module, maker_of(module, instruction, 0), "Function");
    return listed_has_effect(instruction) || reads_buffer(module, instruction);
}

static bool is_computed_number(const struct module *module, const struct listed *instruction)
{
    return gives_number(module, instruction) && !listed_is(instruction, "Op*Constant*") &&
           !listed_is(instruction, "OpFunction") &&
           !listed_is(instruction, "OpFunctionParameter") && !listed_is(instruction, "OpUndef");
}

static size_t count_cuts_at(const struct module *module, const struct listed *instruction,
                            enum module_cut cut)
{
    if (cut == CUT_BRANCH)
        return listed_is(instruction, "OpBranchConditional") ? 2 : 0;
    return cut == CUT_EFFECT ? is_spare_effect(module, instruction)
                             : is_computed_number(module, instruction);
}

static size_t count_cuts(const char *text, enum module_cut cut)
{
    SCOPED(module) module = module_read(text);
    size_t count = 0;
    FOR_EACH (instruction, module.listing)
        count += count_cuts_at(&module, instruction, cut);
    return count;
}

/* A compiler drops a read whose value goes unused, unless it is volatile. */
static void set_volatile(struct listed *load, bool is_volatile)
{
    bool is_aligned = strstr(listed_operand(load, 2), "Aligned");
    const char *access = is_volatile ? "Volatile" : "None";
    g_autofree char *line =
        g_strjoin(" ", load->result, "= OpLoad", listed_operand(load, 0), listed_operand(load, 1),
                  is_aligned ? (is_volatile ? "Volatile|Aligned" : "Aligned") : access,
                  is_aligned ? listed_operand(load, 3) : NULL, NULL);
    listed_set(load, line);
}

static void drop_phi_source(struct listed *phi, const char *label)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s = OpPhi %s", phi->result, listed_operand(phi, 0));
    for (size_t i = 1; i + 1 < phi->count; i += 2) {
        if (strcmp(phi->operands[i + 1], label) != 0)
            g_string_append_printf(line, " %s %s", phi->operands[i], phi->operands[i + 1]);
    }
    listed_set(phi, line->str);
}

static void take_branch(struct module *module, struct listed *branch, size_t side)
{
    struct listed *end = module->listing.items + module->listing.count;
    struct listed *label = branch;
    while (label > module->listing.items && !listed_is(label, "OpLabel"))
        label--;

    struct listed *other = g_hash_table_lookup(module->makers, listed_operand(branch, 2 - side));
    for (struct listed *phi = other ? other + 1 : end; phi < end && listed_is(phi, "OpPhi"); phi++)
        drop_phi_source(phi, label->result ?: "");

    g_autofree char *line = g_strconcat("OpBranch ", listed_operand(branch, 1 + side), NULL);
    listed_set(branch, line);
}

/* Its id goes to a zero, which is to stand with the other constants. */
static void make_zero(const struct module *module, struct listed *instruction, GString *constants)
{
    if (gives_number(module, instruction))
        g_string_append_printf(constants, "%s = OpConstantNull %s\n", instruction->result,
                               listed_operand(instruction, 0));
    listed_set(instruction, NULL);
}

static char *text_with_constants(const struct spirv_listing *listing, const char *constants)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (instruction, *listing) {
        if (listed_is(instruction, "OpFunction") && constants)
            g_string_append(text, g_steal_pointer(&constants));
        for (char **word = instruction->words; word && *word; word++)
            g_string_append_printf(text, "%s%c", *word, word[1] ? ' ' : '\n');
    }
    return g_string_free(text, FALSE);
}

static char *with_cuts(const char *text, enum module_cut cut, size_t begin, size_t end)
{
    SCOPED(module) module = module_read(text);
    g_autofree size_t *counts = g_new(size_t, module.listing.count + 1);
    for (size_t i = 0; i < module.listing.count; i++)
        counts[i] = count_cuts_at(&module, &module.listing.items[i], cut);

    g_autoptr(GString) constants = g_string_new(NULL);
    for (size_t i = 0, number = 0; i < module.listing.count; number += counts[i++]) {
        struct listed *instruction = &module.listing.items[i];
        bool is_cut = counts[i] > 0 && number + counts[i] > begin && number < end;
        if (cut == CUT_EFFECT && counts[i] > 0 && listed_is(instruction, "OpLoad"))
            set_volatile(instruction, !is_cut);
        else if (is_cut && cut == CUT_BRANCH)
            take_branch(&module, instruction, begin > number);
        else if (is_cut)
            make_zero(&module, instruction, constants);
    }

    g_autofree char *edited = text_with_constants(&module.listing, constants->str);
    SCOPED(spirv_listing) listing = spirv_listing_read(edited);
    return spirv_listing_write_used(&listing);
}

const struct api_module_edits spirv_edits = {
    .count_instructions = count_instructions,
    .command = command,
    .trim = trim,
    .count_cuts = count_cuts,
    .with_cuts = with_cuts,
};
