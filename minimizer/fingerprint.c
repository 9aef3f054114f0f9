#include "minimizer/fingerprint.h"

#include "core/base/digest.h"

static bool declares_name(const struct unit *unit, const struct node *node)
{
    bool is_label = node->kind == NODE_LABEL && unit_has(unit, node->begin + 1, ":");
    return is_label || (node->kind >= NODE_FUNCTION && node->kind <= NODE_FIELD);
}

/* Each of the user's names is written as its number in the order of declaration. */
static void describe_unit(GString *text, const struct unit *unit)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_NODE (node, unit) {
        size_t at = node->kind == NODE_LABEL ? node->begin : node->name;
        g_autofree char *name = declares_name(unit, node) ? unit_slice(unit, at, at + 1) : NULL;
        if (name && !g_hash_table_contains(numbers, name))
            g_hash_table_insert(numbers, g_strdup(name),
                                GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    }

    for (size_t i = 0; i < unit->tokens.count; i++) {
        g_autofree char *token = unit_slice(unit, i, i + 1);
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, token));
        if (number && !unit_has(unit, i - 1, "."))
            g_string_append_printf(text, "#%u ", number);
        else if (number || unit_has(unit, i - 1, "."))
            g_string_append(text, "# ");
        else /* __global is global */
            g_string_append_printf(text, "%s ", token + strspn(token, "_"));
    }
}

static void describe_numbers(GString *text, const struct value *value)
{
    g_string_append_printf(text, " %d", value->kind);
    if (value->kind == VALUE_NUMBER)
        g_string_append_printf(text, ":%" G_GUINT64_FORMAT, value->number);
    FOR_EACH (item, value->list)
        describe_numbers(text, item);
}

char *parsed_trace_fingerprint(const struct parsed_trace *parsed, uint64_t call_number)
{
    /* Programs make the same calls in different orders. */
    unsigned counts[CALL_LIMIT] = {0};
    FOR_EACH (call, parsed->trace->calls)
        counts[(*call)->id] += !call_has(*call, EFFECT_QUERY);

    g_autoptr(GString) text = g_string_new(NULL);
    for (int id = 0; id < api_call_count; id++) {
        if (counts[id] > 0)
            g_string_append_printf(text, "%s*%u ", api_calls[id].name, counts[id]);
    }
    FOR_EACH (unit, parsed->units)
        describe_unit(text, unit);

    /* Where no kernel is at fault, the call's own arguments are what tells one bug from another. */
    const struct call *call = trace_call(parsed->trace, call_number);
    if (call && !call_has(call, EFFECT_LAUNCH)) {
        g_string_append(text, call_api(call)->name);
        for (int i = 0; i < call_api(call)->parameter_count; i++)
            describe_numbers(text, &call->arguments[i]);
    }
    return id_from_text(text->str);
}
