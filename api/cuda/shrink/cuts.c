#include "api/cuda/shrink/cuts.h"

#include "api/cuda/shrink/unused.h"
#include "core/base/hash.h"

enum action {
    DROP,    /* its results become 0 */
    UNGUARD, /* it always runs */
    FORWARD, /* one of its inputs is used in the place of its result */
};

struct cut {
    size_t line;
    enum action action;
    size_t input; /* among the names that it reads */
};

struct cut_list {
    struct cut *items;
    size_t count;
};

static void cut_list_clear(struct cut_list *cuts)
{
    g_free(cuts->items);
}

/* ---- What can be cut */

static bool is_jump(const struct ptx_instruction *instruction)
{
    return ptx_instruction_is(instruction, "bra brx ret exit");
}

static void add_single_cuts(struct cut_list *cuts, size_t line,
                            const struct ptx_instruction *instruction)
{
    if (*instruction->guard && is_jump(instruction))
        *list_add(cuts) = (struct cut){line, DROP, 0};
    if (*instruction->guard)
        *list_add(cuts) = (struct cut){line, UNGUARD, 0};
    if (!ptx_instruction_is(instruction, "mov add sub or xor and mad selp min max cvta.to"))
        return;

    SCOPED(string_list) inputs = ptx_names_in(instruction->inputs);
    for (size_t i = 0; i < inputs.count; i++)
        *list_add(cuts) = (struct cut){line, FORWARD, i};
}

static struct cut_list cuts_of(const struct ptx_listing *listing, enum module_cut kind)
{
    struct cut_list cuts = {0};
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->items[i].kind != LINE_INSTRUCTION)
            continue;

        SCOPED(ptx_instruction) instruction = ptx_instruction_of(&listing->items[i]);
        bool is_pure = ptx_instruction_is_pure(&instruction);
        bool is_computed = is_pure && !ptx_instruction_is(&instruction, "st.param ld.param") &&
                           strchr(instruction.inputs, '%');
        if (kind == CUT_BRANCH)
            add_single_cuts(&cuts, i, &instruction);
        else if (kind == CUT_VALUE ? is_computed : !is_pure && !is_jump(&instruction))
            *list_add(&cuts) = (struct cut){i, DROP, 0};
    }
    return cuts;
}

size_t ptx_count_cuts(const char *text, enum module_cut kind)
{
    SCOPED(ptx_listing) listing = ptx_listing_read(text);
    SCOPED(cut_list) cuts = cuts_of(&listing, kind);
    return cuts.count;
}

uint64_t *ptx_name_cuts(const char *text, enum module_cut kind)
{
    SCOPED(ptx_listing) listing = ptx_listing_read(text);
    SCOPED(cut_list) cuts = cuts_of(&listing, kind);
    uint64_t *names = g_new(uint64_t, cuts.count + 1);
    for (size_t i = 0; i < cuts.count; i++) {
        const struct cut *cut = &cuts.items[i];
        names[i] = KEY(hash_text(listing.items[cut->line].text), cut->action, cut->input);
    }
    return names;
}

/* ---- Registers */

static bool declares(const struct ptx_line *declaration, const char *name)
{
    SCOPED(string_list) declared = ptx_names_in(declaration->text);
    FOR_EACH (stem, declared) {
        if (!g_str_has_prefix(name, *stem))
            continue;

        const char *rest = name + strlen(*stem);
        bool is_numbered = *rest && !rest[strspn(rest, "0123456789")];
        if (strchr(declaration->text, '<') ? is_numbered : !*rest)
            return true;
    }
    return false;
}

/* "b32" or "pred", for a register as it is seen from that line; else NULL. The caller frees it. */
static char *register_type(const struct ptx_listing *listing, size_t line, const char *name)
{
    for (size_t i = line; i-- > 0 && listing->items[i].depth > 0;) {
        const char *text = listing->items[i].text;
        if (!g_str_has_prefix(text, ".reg") || !declares(&listing->items[i], name))
            continue;
        if (strstr(text, ".pred"))
            return g_strdup("pred");

        const char *digits = text + strcspn(text, "0123456789");
        uint64_t bits = g_ascii_strtoull(digits, NULL, 10);
        return g_strdup_printf("b%d", (int)(strstr(text, "x2 ") ? 2 * bits : bits));
    }
    return NULL;
}

static void set_text(struct ptx_line *line, char *text)
{
    g_free(line->text);
    line->text = text;
}

/* The line may then hold several statements, until it is read again. */
static void zero_results(struct ptx_listing *listing, size_t line)
{
    SCOPED(ptx_instruction) instruction = ptx_instruction_of(&listing->items[line]);
    SCOPED(string_list) results = ptx_names_in(instruction.result);
    GString *moves = g_string_new(NULL);
    FOR_EACH (result, results) {
        g_autofree char *type = register_type(listing, line, *result);
        if (type)
            g_string_append_printf(moves, "mov.%s %s, 0; ", type, *result);
    }
    set_text(&listing->items[line], g_string_free(moves, FALSE));
}

/* What a call returns is fetched right after it. */
static void drop(struct ptx_listing *listing, size_t line)
{
    SCOPED(ptx_instruction) instruction = ptx_instruction_of(&listing->items[line]);
    zero_results(listing, line);
    bool returns = ptx_instruction_is(&instruction, "call") && *instruction.result;
    while (returns && ++line < listing->count &&
           g_str_has_prefix(listing->items[line].text, "ld.param"))
        zero_results(listing, line);
}

static void forward(struct ptx_listing *listing, const struct cut *cut)
{
    SCOPED(ptx_instruction) instruction = ptx_instruction_of(&listing->items[cut->line]);
    SCOPED(string_list) inputs = ptx_names_in(instruction.inputs);
    const char *input = inputs.items[cut->input];
    g_autofree char *type = register_type(listing, cut->line, instruction.result);
    g_autofree char *input_type = register_type(listing, cut->line, input);
    if (!type || g_strcmp0(type, input_type) != 0)
        return;

    g_autofree char *escaped = g_regex_escape_string(instruction.result, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w$%%.])%s(?![\\w$])", escaped);
    g_autoptr(GRegex) result = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    listing->items[cut->line].is_gone = true;

    size_t first = cut->line;
    while (first > 0 && listing->items[first - 1].depth > 0)
        first--;
    for (size_t i = first; i < listing->count && listing->items[i].depth > 0; i++) {
        struct ptx_line *line = &listing->items[i];
        if (line->kind == LINE_INSTRUCTION)
            set_text(line, g_regex_replace_literal(result, line->text, -1, 0, input, 0, NULL));
    }
}

static void make_cut(struct ptx_listing *listing, const struct cut *cut)
{
    struct ptx_line *line = &listing->items[cut->line];
    if (cut->action == DROP)
        drop(listing, cut->line);
    else if (cut->action == UNGUARD)
        set_text(line, g_strdup(strchrnul(line->text, ' ')));
    else
        forward(listing, cut);
}

/* How many are read and never set. */
static size_t count_unset_registers(const struct ptx_listing *listing)
{
    g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t count = 0;
    for (int is_reading = false; is_reading <= true; is_reading++) {
        for (size_t i = 0; i < listing->count; i++) {
            if (listing->items[i].is_gone || listing->items[i].kind != LINE_INSTRUCTION)
                continue;

            SCOPED(ptx_instruction) instruction = ptx_instruction_of(&listing->items[i]);
            SCOPED(string_list) names =
                ptx_names_in(is_reading ? listing->items[i].text : instruction.result);
            FOR_EACH (name, names) {
                bool is_new = g_hash_table_add(set, g_strdup(*name));
                g_autofree char *type =
                    is_new && is_reading ? register_type(listing, i, *name) : NULL;
                count += type != NULL;
            }
        }
    }
    return count;
}

char *ptx_with_cuts(const char *text, enum module_cut kind, size_t begin, size_t end)
{
    SCOPED(ptx_listing) listing = ptx_listing_read(text);
    SCOPED(cut_list) cuts = cuts_of(&listing, kind);
    size_t unset = kind == CUT_BRANCH ? count_unset_registers(&listing) : 0;
    for (size_t i = begin; i < MIN(end, cuts.count); i++)
        make_cut(&listing, &cuts.items[i]);

    g_autofree char *edited = ptx_listing_text(&listing);
    SCOPED(ptx_listing) result = ptx_listing_read(edited);
    ptx_drop_unused_code(&result);

    /* A branch that always goes one way may skip all that set a register. */
    bool is_sound = kind != CUT_BRANCH || count_unset_registers(&result) <= unset;
    return is_sound ? ptx_listing_text(&result) : g_strdup(text);
}
