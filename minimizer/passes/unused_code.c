/* Uses are found by name. That keeps a little too much, but sees into macros as well. */
#include "minimizer/passes/unused_code.h"

#include "core/model/program.h"
#include "minimizer/passes/edit.h"

struct usage {
    const struct unit *unit;
    GHashTable *roots;  /* names that are used from outside the unit */
    GHashTable *places; /* from a name to a GArray of the tokens that mention it */
    bool *is_gone;      /* for each token */
    struct edit edit;
};

static void add_words(GHashTable *words, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    FOR_EACH (token, tokens) {
        if (token->kind == TOKEN_WORD)
            g_hash_table_add(words, g_strndup(token->text, token->length));
    }
}

static bool joins_programs(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        for (int i = 0; i < call_api(*call)->parameter_count; i++) {
            const struct api_parameter *parameter = &call_api(*call)->parameters[i];
            if (parameter->role == ROLE_HANDLES && parameter->kind == OBJECT_PROGRAM)
                return true;
        }
    }
    return false;
}

static GHashTable *find_roots(const struct trace *trace, uint32_t program)
{
    GHashTable *roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (object, trace->objects) {
        if (object->kind == OBJECT_KERNEL && object->name)
            g_hash_table_add(roots, g_strdup(object->name));
    }
    FOR_EACH (call, trace->calls) {
        if (call_api(*call)->result_kind == OBJECT_SVM && call_value(*call, MEANS_NAME)->bytes)
            g_hash_table_add(roots, value_text(call_value(*call, MEANS_NAME)));
    }
    if (!joins_programs(trace))
        return roots;

    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (other, programs) {
        SCOPED(source) source = program_source(trace, *other);
        if (*other != program)
            add_words(roots, source.text);
    }
    return roots;
}

static GHashTable *find_places(const struct unit *unit)
{
    GHashTable *places =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < unit->tokens.count; i++) {
        if (unit->tokens.items[i].kind != TOKEN_WORD || !unit_mentions(unit, i, i))
            continue;

        g_autofree char *name = unit_slice(unit, i, i + 1);
        GArray *list = g_hash_table_lookup(places, name);
        if (!list) {
            list = g_array_new(FALSE, FALSE, sizeof i);
            g_hash_table_insert(places, g_steal_pointer(&name), list);
        }
        g_array_append_val(list, i);
    }
    return places;
}

/* Whether the name is mentioned in `scope` after `declaration`. */
static bool is_used(const struct usage *usage, size_t name, const struct node *declaration,
                    const struct node *scope)
{
    g_autofree char *text = unit_slice(usage->unit, name, name + 1);
    if (scope->kind == NODE_UNIT && g_hash_table_contains(usage->roots, text))
        return true;

    /* A function may be called through an earlier prototype. */
    size_t begin = declaration->kind == NODE_FUNCTION ? 0 : declaration->end;
    const GArray *places = g_hash_table_lookup(usage->places, text);
    for (size_t i = 0; places && i < places->len; i++) {
        size_t place = g_array_index(places, size_t, i);
        bool is_inside = place >= declaration->begin && place < declaration->end;
        if (place >= begin && place < scope->end && !is_inside && !usage->is_gone[place])
            return true;
    }
    return false;
}

static bool is_operator_used(const struct usage *usage, const struct node *function)
{
    FOR_EACH_NODE (node, usage->unit) {
        if (node->callee == function->name + 1 && !usage->is_gone[node->begin])
            return true;
    }
    return false;
}

/* Whether an initializer might be what goes wrong, even with its value unused. */
static bool may_have_effects(const struct unit *unit, const struct node *variable)
{
    FOR_EACH_DESCENDANT (node, variable) {
        const char *word = unit_start(unit, node->begin);
        bool asks_for_id = g_str_has_prefix(word, "get_") || g_str_has_prefix(word, "make_");
        if ((node->traits & NODE_IS_VOLATILE) || (node->kind == NODE_CALL && !asks_for_id))
            return true;
    }
    return false;
}

static bool declares_something_used(const struct usage *usage, const struct node *declaration,
                                    const struct node *scope)
{
    static const char *const nameless[] = {"struct", "union", "enum", "{", NULL};
    for (const struct node *node = declaration; node < node_after(declaration); node++) {
        bool is_visible = node->kind == NODE_VARIABLE || node->kind == NODE_TYPEDEF ||
                          node->kind == NODE_RECORD || node->kind == NODE_ENUMERATOR;
        if (declaration->kind == NODE_FUNCTION)
            is_visible = node == declaration;

        if (is_visible && unit_has(usage->unit, node->name, "operator"))
            return is_operator_used(usage, node);
        if (is_visible && !unit_has_any(usage->unit, node->name, nameless) &&
            is_used(usage, node->name, declaration, scope))
            return true;
    }
    return false;
}

static bool is_unused(const struct usage *usage, const struct node *node)
{
    const struct unit *unit = usage->unit;
    const struct node *parent = node_parent(unit, node);
    if (node->kind == NODE_DECLARATION)
        return parent->kind == NODE_BLOCK && !may_have_effects(unit, node) &&
               !declares_something_used(usage, node, parent);

    bool shares_its_type =
        unit_has(unit, node->end - 1, ",") || unit_has(unit, node->begin - 1, ",");
    return parent->kind == NODE_UNIT && !shares_its_type &&
           !declares_something_used(usage, node, parent);
}

/* From the end, as uses follow declarations: so one walk removes a whole chain. */
static void remove_unused(struct usage *usage)
{
    const struct unit *unit = usage->unit;
    for (const struct node *node = unit->nodes + unit->node_count - 1; node > unit->nodes; node--) {
        if (usage->is_gone[node->begin] || !is_unused(usage, node))
            continue;

        edit_remove(&usage->edit, node);
        for (size_t i = node->begin; i < node->end; i++)
            usage->is_gone[i] = true;
    }
}

char *without_unused_code(const struct unit *unit, const struct trace *trace)
{
    g_autoptr(GHashTable) roots = find_roots(trace, unit->program);
    g_autoptr(GHashTable) places = find_places(unit);
    g_autofree bool *is_gone = g_new0(bool, unit->tokens.count + 1);
    struct usage usage = {unit, roots, places, is_gone, {.unit = unit}};

    size_t removed = 0;
    do {
        removed = usage.edit.splices.count;
        remove_unused(&usage);
    } while (usage.edit.splices.count > removed);

    char *text = removed > 0 ? edit_result(&usage.edit) : NULL;
    edit_clear(&usage.edit);
    return text;
}
