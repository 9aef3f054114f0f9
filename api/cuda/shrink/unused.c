#include "api/cuda/shrink/unused.h"

#define CARRY "carry flag"

bool ptx_instruction_is_pure(const struct ptx_instruction *instruction)
{
    return ptx_instruction_is(
        instruction,
        "mov cvt cvta add addc sub subc mul mul24 mad mad24 madc fma div rem abs neg min max and "
        "or xor not cnot shl shr shf lop3 prmt bfe bfi bfind brev popc clz fns sad dp4a dp2a set "
        "setp selp slct testp copysign rcp sqrt rsqrt sin cos lg2 ex2 tanh isspacep szext bmsk "
        "ld.param st.param activemask createpolicy shfl vote mma");
}

static GHashTable *name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_names(GHashTable *set, const char *text)
{
    SCOPED(string_list) names = ptx_names_in(text);
    FOR_EACH (name, names)
        g_hash_table_add(set, g_strdup(*name));
}

static bool has_any_name(GHashTable *set, const char *text)
{
    SCOPED(string_list) names = ptx_names_in(text);
    FOR_EACH (name, names) {
        if (g_hash_table_contains(set, *name))
            return true;
    }
    return false;
}

/* ---- Inside a function, which is a listing of its own from its head on */

static bool is_table(const struct ptx_line *line)
{
    return line->kind == LINE_DECLARATION && (g_str_has_prefix(line->text, ".call") ||
                                              g_str_has_prefix(line->text, ".branchtargets"));
}

static bool drop_idle_labels(const struct ptx_listing *function)
{
    g_autoptr(GHashTable) used = name_set_new();
    FOR_EACH (line, *function) {
        if (!line->is_gone && (line->kind == LINE_INSTRUCTION || is_table(line)))
            add_names(used, line->text);
    }

    bool has_dropped = false;
    FOR_EACH (line, *function) {
        bool is_idle = line->kind == LINE_LABEL ? !has_any_name(used, line->text)
                                                : is_table(line) && line[-1].is_gone;
        has_dropped |= is_idle && !line->is_gone;
        line->is_gone |= is_idle;
    }
    return has_dropped;
}

/* The next line that is neither gone nor a brace, or NULL. */
static const struct ptx_line *line_after(const struct ptx_listing *function,
                                         const struct ptx_line *line)
{
    while (++line < function->items + function->count) {
        if (!line->is_gone && (line->kind == LINE_LABEL || line->kind == LINE_INSTRUCTION))
            return line;
    }
    return NULL;
}

static bool jumps_to_next(const struct ptx_listing *function, const struct ptx_line *line,
                          const struct ptx_instruction *instruction)
{
    const struct ptx_line *next =
        ptx_instruction_is(instruction, "bra") ? line_after(function, line) : NULL;
    g_autofree char *label = next && next->kind == LINE_LABEL ? ptx_line_name(next) : NULL;
    return g_strcmp0(label, instruction->inputs) == 0;
}

static bool drop_unreached(const struct ptx_listing *function)
{
    bool is_reached = true;
    bool has_dropped = false;
    FOR_EACH (line, *function) {
        is_reached |= line->kind == LINE_LABEL && !line->is_gone;
        if (line->is_gone || line->kind != LINE_INSTRUCTION)
            continue;

        SCOPED(ptx_instruction) instruction = ptx_instruction_of(line);
        line->is_gone = !is_reached || jumps_to_next(function, line, &instruction);
        has_dropped |= line->is_gone;
        is_reached &= line->is_gone || *instruction.guard ||
                      !ptx_instruction_is(&instruction, "bra ret exit");
    }
    return has_dropped;
}

static bool is_needed(GHashTable *live, const struct ptx_instruction *instruction)
{
    return !ptx_instruction_is_pure(instruction) || has_any_name(live, instruction->result) ||
           (strstr(instruction->opcode, ".cc") && g_hash_table_contains(live, CARRY));
}

/* From the end, as uses mostly follow what they use. */
static bool mark_needed(const struct ptx_listing *function, GHashTable *live, bool *needed)
{
    bool has_grown = false;
    for (size_t i = function->count; i-- > 0;) {
        const struct ptx_line *line = &function->items[i];
        if (needed[i] || line->is_gone || line->kind != LINE_INSTRUCTION)
            continue;

        SCOPED(ptx_instruction) instruction = ptx_instruction_of(line);
        if (!is_needed(live, &instruction))
            continue;

        needed[i] = has_grown = true;
        add_names(live, instruction.guard);
        add_names(live, instruction.inputs);
        if (ptx_instruction_is(&instruction, "addc subc madc"))
            g_hash_table_add(live, g_strdup(CARRY));
    }
    return has_grown;
}

static void drop_unused_values(const struct ptx_listing *function)
{
    g_autoptr(GHashTable) live = name_set_new();
    g_autofree bool *needed = g_new0(bool, function->count);
    add_names(live, function->items[0].text);
    while (mark_needed(function, live, needed))
        continue;

    for (size_t i = 0; i < function->count; i++)
        function->items[i].is_gone |= function->items[i].kind == LINE_INSTRUCTION && !needed[i];
}

/* `%r<9>` declares %r0 to %r8. */
static void drop_unused_declarations(const struct ptx_listing *function)
{
    g_autoptr(GHashTable) used = name_set_new();
    FOR_EACH (line, *function) {
        bool uses = !line->is_gone && line->kind == LINE_INSTRUCTION;
        SCOPED(string_list) names = ptx_names_in(uses ? line->text : "");
        FOR_EACH (name, names) {
            size_t length = strlen(*name);
            g_hash_table_add(used, g_strdup(*name));
            while (g_ascii_isdigit((*name)[length - 1]))
                g_hash_table_add(used, g_strndup(*name, --length));
        }
    }

    FOR_EACH (line, *function)
        line->is_gone |=
            line->kind == LINE_DECLARATION && !is_table(line) && !has_any_name(used, line->text);
}

static void drop_empty_blocks(const struct ptx_listing *function)
{
    for (size_t i = function->count; i-- > 0;) {
        struct ptx_line *opening = &function->items[i];
        if (opening->kind != LINE_OPENING || opening->depth == 0)
            continue;

        size_t next = i + 1;
        while (next < function->count && function->items[next].is_gone)
            next++;
        if (!opening->is_gone && next < function->count &&
            function->items[next].kind == LINE_CLOSING)
            opening->is_gone = function->items[next].is_gone = true;
    }
}

static size_t end_of_item(const struct ptx_listing *listing, size_t index)
{
    return listing->items[index].kind == LINE_HEAD && index + 1 < listing->count
               ? ptx_block_end(listing, index + 1)
               : index + 1;
}

void ptx_drop_unused_code(struct ptx_listing *listing)
{
    for (size_t i = 0; i < listing->count; i = end_of_item(listing, i)) {
        struct ptx_listing function = {&listing->items[i], end_of_item(listing, i) - i};
        if (function.items->kind != LINE_HEAD || function.items->is_gone)
            continue;

        drop_idle_labels(&function);
        while (drop_unreached(&function) && drop_idle_labels(&function))
            continue;
        drop_unused_values(&function);
        drop_unused_declarations(&function);
        drop_empty_blocks(&function);
    }
}

/* ---- Outside functions */

static bool mark_used_items(const struct ptx_listing *listing, GHashTable *used, bool *kept)
{
    bool has_grown = false;
    for (size_t i = 0; i < listing->count; i = end_of_item(listing, i)) {
        g_autofree char *name = kept[i] ? NULL : ptx_line_name(&listing->items[i]);
        bool is_setting = listing->items[i].kind == LINE_SETTING;
        if (kept[i] || (!is_setting && !(name && g_hash_table_contains(used, name))))
            continue;

        has_grown = true;
        for (size_t at = i, end = end_of_item(listing, i); at < end; at++) {
            kept[at] = true;
            if (!listing->items[at].is_gone)
                add_names(used, listing->items[at].text);
        }
    }
    return has_grown;
}

void ptx_drop_unused_names(struct ptx_listing *listing, const struct string_list *roots)
{
    g_autoptr(GHashTable) used = name_set_new();
    g_autofree bool *kept = g_new0(bool, listing->count + 1);
    FOR_EACH (root, *roots)
        g_hash_table_add(used, g_strdup(*root));
    while (mark_used_items(listing, used, kept))
        continue;

    for (size_t i = 0; i < listing->count; i++)
        listing->items[i].is_gone |= !kept[i];
}
