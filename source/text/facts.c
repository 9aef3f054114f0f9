#include "source/text/facts.h"

static const char *const kind_names[] = {"unknown", "number", "record", "image",
                                         "sampler", "other",  NULL};
static const char *const space_names[] = {"unknown",  "global",  "local",
                                          "constant", "private", NULL};

/* clang-format off */
SHAPE(source_field,
      FIELD(source_field, name),
      FIELD(source_field, type),
      FIELD(source_field, offset),
      FIELD(source_field, size));

SHAPE(source_member,
      FIELD(source_member, name),
      FIELD(source_member, number),
      FIELD(source_member, offset),
      FIELD(source_member, count));

SHAPE(source_type,
      FIELD(source_type, written),
      FIELD(source_type, canonical),
      FIELD(source_type, is_pointer),
      ENUM_FIELD(source_type, kind, kind_names),
      ENUM_FIELD(source_type, space, space_names),
      FIELD(source_type, is_const),
      FIELD(source_type, is_write_only),
      FIELD(source_type, number),
      FIELD(source_type, size),
      FIELD(source_type, alignment),
      LIST_FIELD(source_type, fields, source_field),
      LIST_FIELD(source_type, members, source_member));

SHAPE(source_parameter,
      FIELD(source_parameter, name),
      STRUCT_FIELD(source_parameter, type, source_type));

SHAPE(source_argument,
      FIELD(source_argument, text),
      FIELD(source_argument, string));

SHAPE(source_call,
      FIELD(source_call, name),
      FIELD(source_call, line),
      FIELD(source_call, callee),
      LIST_FIELD(source_call, arguments, source_argument));

SHAPE(source_array,
      FIELD(source_array, name),
      FIELD(source_array, line),
      ENUM_FIELD(source_array, space, space_names),
      FIELD(source_array, size));

SHAPE(source_function,
      FIELD(source_function, name),
      FIELD(source_function, line),
      FIELD(source_function, is_defined),
      FIELD(source_function, is_overloaded),
      FIELD(source_function, has_parameters),
      FIELD(source_function, attributes),
      STRUCT_FIELD(source_function, result, source_type),
      LIST_FIELD(source_function, parameters, source_parameter),
      LIST_FIELD(source_function, calls, source_call),
      LIST_FIELD(source_function, arrays, source_array));

SHAPE(source_expansion,
      FIELD(source_expansion, name),
      FIELD(source_expansion, line),
      FIELD(source_expansion, definition_line));

SHAPE(source_facts,
      LIST_FIELD(source_facts, functions, source_function),
      LIST_FIELD(source_facts, arrays, source_array),
      LIST_FIELD(source_facts, expansions, source_expansion));
/* clang-format on */

/* ---- Functions */

const struct source_function *facts_function(const struct source_facts *facts, const char *name)
{
    for (size_t i = 0; facts && i < facts->functions.count; i++) {
        const struct source_function *function = &facts->functions.items[i];
        if (function->is_defined && g_strcmp0(function->name, name) == 0)
            return function;
    }
    return NULL;
}

const struct source_function *facts_callee(const struct source_facts *facts,
                                           const struct source_call *call)
{
    bool is_here = facts && call->callee > 0 && call->callee <= facts->functions.count;
    return is_here ? &facts->functions.items[call->callee - 1] : NULL;
}

const struct source_parameter *function_parameter(const struct source_function *function,
                                                  size_t index)
{
    bool has_it = function && index < function->parameters.count;
    return has_it ? &function->parameters.items[index] : NULL;
}

GPtrArray *facts_reachable(const struct source_facts *facts, const char *name)
{
    GPtrArray *reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    const struct source_function *root = facts_function(facts, name);
    if (root && g_hash_table_add(seen, (void *)root))
        g_ptr_array_add(reached, (void *)root);

    for (unsigned i = 0; i < reached->len; i++) {
        const struct source_function *caller = reached->pdata[i];
        FOR_EACH (call, caller->calls) {
            const struct source_function *callee = facts_callee(facts, call);
            if (callee && g_hash_table_add(seen, (void *)callee))
                g_ptr_array_add(reached, (void *)callee);
        }
    }
    return reached;
}

/* ---- Types */

bool type_number(const struct source_type *type, struct number_type *found)
{
    return number_type_named(type->number, found);
}

char *type_pointee_text(const struct source_type *type)
{
    const char *text = strchr(type->written, '*') ? type->written : type->canonical ?: "";
    const char *star = strrchr(text, '*');
    return star ? g_strstrip(g_strndup(text, star - text)) : g_strdup(type->written);
}

static bool types_differ(const struct source_type *a, const struct source_type *b)
{
    if (a->is_pointer && b->is_pointer)
        return false;
    if ((!a->is_pointer && a->kind == TYPE_UNKNOWN) || (!b->is_pointer && b->kind == TYPE_UNKNOWN))
        return false;
    if (a->is_pointer != b->is_pointer || a->kind != b->kind)
        return true;

    struct number_type first;
    struct number_type second;
    if (type_number(a, &first) && type_number(b, &second) &&
        (first.width != second.width || first.is_float != second.is_float))
        return true;
    return a->size != b->size;
}

bool signatures_differ(const struct source_function *a, const struct source_function *b)
{
    if (!a->has_parameters || !b->has_parameters)
        return false;
    if (a->parameters.count != b->parameters.count)
        return true;

    for (size_t i = 0; i < a->parameters.count; i++) {
        if (types_differ(&a->parameters.items[i].type, &b->parameters.items[i].type))
            return true;
    }
    return types_differ(&a->result, &b->result);
}

static void append_declaration(GString *text, const struct source_type *type, const char *name)
{
    bool needs_blank = *name && !g_str_has_suffix(type->written, "*");
    g_string_append_printf(text, "%s%s%s", type->written, needs_blank ? " " : "", name);
}

char *signature_text(const struct source_function *function)
{
    GString *text = g_string_new(NULL);
    append_declaration(text, &function->result, function->name);
    g_string_append_c(text, '(');
    FOR_EACH (parameter, function->parameters) {
        g_string_append(text, parameter == function->parameters.items ? "" : ", ");
        append_declaration(text, &parameter->type, parameter->name);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}
