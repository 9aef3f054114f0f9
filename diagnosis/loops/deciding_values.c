#include "diagnosis/loops/deciding_values.h"

/* An expression, or a variable with its first value, that is no part of another. */
struct step {
    const struct node *node;
    const struct node *governed; /* the statement whose condition it is, or NULL */
    bool is_needed;
};

struct slice {
    const struct unit *unit;
    const struct node *loop;
    LIST_OF(struct step) steps;
    struct string_list paths; /* of the fields and variables that the needed steps mention */
};

const struct node *loop_body(const struct unit *unit, const struct node *loop)
{
    return unit_has(unit, loop->begin, "do") ? loop + 1 : node_last_child(loop);
}

bool node_is_loop(const struct unit *unit, const struct node *node)
{
    static const char *const words[] = {"for", "while", "do", NULL};
    return (node->kind == NODE_FOR || node->kind == NODE_CONTROL) && node->descendants > 0 &&
           unit_has_any(unit, node->begin, words) && node_is_statement(loop_body(unit, node));
}

static bool holds(const struct node *outer, const struct node *node)
{
    return node >= outer && node < node_after(outer);
}

/* ---- What a name is used for */

/* The name with the members that follow it. */
static const struct node *with_members(const struct unit *unit, const struct node *node)
{
    for (const struct node *parent; unit_has(unit, node->end, "."); node = parent) {
        parent = node_parent(unit, node);
        if (parent->begin != node->begin || parent->end != node->end + 2)
            break;
    }
    return node;
}

/* "ray.origin" for `ray.origin.x`, as a vector's components have many names that overlap. */
static char *field_path(const struct unit *unit, const struct node *name)
{
    const struct node *whole = name->kind == NODE_NAME ? with_members(unit, name) : NULL;
    const struct node *field = name;
    while (whole && field != whole && !(field->traits & NODE_IS_NUMERIC))
        field = node_parent(unit, field);

    size_t first = whole ? name->begin : name->name;
    return token_list_join(&unit->tokens, first, whole ? field->end : first + 1, "");
}

static bool is_within(const char *path, const char *outer)
{
    return g_str_has_prefix(path, outer) &&
           (path[strlen(outer)] == '.' || path[strlen(outer)] == '\0');
}

/* The largest place that is reached from it, through subscripts and pointers too. */
static const struct node *with_path(const struct unit *unit, const struct node *node)
{
    static const char *const marks[] = {".", "->", "[", NULL};
    for (;;) {
        const struct node *parent = node_parent(unit, node);
        bool goes_on = (parent->begin == node->begin && unit_has_any(unit, node->end, marks)) ||
                       parent->kind == NODE_PARENTHESES ||
                       (parent->kind == NODE_UNARY && unit_has(unit, parent->begin, "*")) ||
                       (node_is_expression(parent) && (node->traits & NODE_IS_POINTER) &&
                        (parent->traits & NODE_IS_POINTER) && !node_is_written(unit, node) &&
                        !unit_has(unit, node->begin - 1, "="));
        if (!goes_on || !node_is_expression(parent))
            return node;
        node = parent;
    }
}

static bool is_assigned(const struct unit *unit, const struct node *name)
{
    return name->kind == NODE_VARIABLE || node_is_written(unit, with_members(unit, name)) ||
           (with_path(unit, name)->kind == NODE_PARENTHESES &&
            node_is_written(unit, with_path(unit, name)));
}

/* A function may write whatever it is given a pointer to. */
static bool is_written_through(const struct unit *unit, const struct node *name)
{
    const struct node *place = with_path(unit, name);
    const struct node *user = node_parent(unit, place);
    bool is_passed =
        user->kind == NODE_CALL && place->begin > user->begin && !(place->traits & NODE_IS_NUMERIC);
    return name->kind == NODE_NAME &&
           (is_passed || (place != with_members(unit, name) && node_is_written(unit, place)));
}

/* ---- The steps that the loop's end depends on */

static void add_step(struct slice *slice, const struct node *node, const struct node *governed)
{
    if (!governed && node->kind == NODE_BINARY && node->descendants > 0 &&
        unit_has(slice->unit, node[1].end, ",")) {
        FOR_EACH_CHILD (part, node)
            add_step(slice, part, NULL);
    } else {
        *list_add(&slice->steps) = (struct step){node, governed, false};
    }
}

static void list_steps(struct slice *slice)
{
    const struct unit *unit = slice->unit;
    FOR_EACH_DESCENDANT (node, slice->loop) {
        const struct node *parent = node_parent(unit, node);
        if (!node_is_statement(parent) ||
            !(node_is_expression(node) || node->kind == NODE_VARIABLE))
            continue;

        bool is_in_for = parent->kind == NODE_FOR;
        bool is_condition =
            parent->kind == NODE_IF || parent->kind == NODE_CONTROL ||
            (is_in_for && unit_has(unit, node->begin - 1, ";") && unit_has(unit, node->end, ";"));
        bool runs_once =
            (parent == slice->loop && is_in_for && node->begin == parent->begin + 2) ||
            (node->kind == NODE_VARIABLE && !holds(loop_body(unit, slice->loop), node));
        if (!runs_once)
            add_step(slice, node, is_condition ? parent : NULL);
    }
}

static bool governs_needed(const struct slice *slice, const struct node *statement)
{
    static const char *const jumps[] = {"break", "continue", "return", "goto", NULL};
    FOR_EACH_DESCENDANT (node, statement) {
        if (node_is_statement(node) && unit_has_any(slice->unit, node->begin, jumps))
            return true;
    }
    FOR_EACH (step, slice->steps) {
        if (step->is_needed && holds(statement, step->node))
            return true;
    }
    return statement == slice->loop;
}

static bool is_needed(const struct slice *slice, const struct node *name)
{
    g_autofree char *path = field_path(slice->unit, name);
    FOR_EACH (needed, slice->paths) {
        if (is_within(path, *needed) || is_within(*needed, path))
            return true;
    }
    return false;
}

static bool changes_needed(const struct slice *slice, const struct node *step)
{
    for (const struct node *node = step; node < node_after(step); node++) {
        if ((node->kind == NODE_NAME || node->kind == NODE_VARIABLE) &&
            (is_assigned(slice->unit, node) || is_written_through(slice->unit, node)) &&
            is_needed(slice, node))
            return true;
    }
    return false;
}

static bool need_more(struct slice *slice)
{
    bool has_grown = false;
    FOR_EACH (step, slice->steps) {
        if (step->is_needed || !((step->governed && governs_needed(slice, step->governed)) ||
                                 changes_needed(slice, step->node)))
            continue;

        has_grown = step->is_needed = true;
        for (const struct node *node = step->node; node < node_after(step->node); node++) {
            if (node->kind == NODE_NAME)
                *list_add(&slice->paths) = field_path(slice->unit, node);
        }
    }
    return has_grown;
}

/* ---- Their values */

struct uses {
    bool is_local; /* to one turn */
    bool is_assigned;
    bool is_written_through;
};

static struct uses uses_of(const struct slice *slice, const struct node *name)
{
    const struct unit *unit = slice->unit;
    struct uses uses = {0};
    FOR_EACH_DESCENDANT (node, slice->loop) {
        if (node->kind == NODE_VARIABLE && unit_same_token(unit, node->name, name->begin))
            uses.is_local |= holds(loop_body(unit, slice->loop), node);
        if (node->kind == NODE_NAME && unit_same_token(unit, node->begin, name->begin)) {
            uses.is_assigned |= is_assigned(unit, node);
            uses.is_written_through |= is_written_through(unit, node);
        }
    }
    return uses;
}

static bool is_number(struct number_form form)
{
    bool has_size =
        form.size == 4 || form.size == 8 || (!form.is_float && (form.size == 1 || form.size == 2));
    return has_size && form.width >= 1 && form.width <= MOST_COMPONENTS;
}

static void add_value(const struct slice *slice, const struct node *name,
                      struct deciding_values *values)
{
    const struct node *whole = with_members(slice->unit, name);
    struct uses uses = uses_of(slice, name);
    bool can_be_read =
        is_number(whole->number) || ((whole->traits & NODE_IS_POINTER) && uses.is_assigned);
    values->are_all &= !uses.is_written_through;
    if (uses.is_local)
        return;

    g_autofree char *text = token_list_join(&slice->unit->tokens, whole->begin, whole->end, "");
    FOR_EACH (value, *values) {
        if (strcmp(value->text, text) == 0)
            return;
    }
    if (can_be_read && values->count < MOST_DECIDING_VALUES)
        *list_add(values) = (struct deciding_value){
            g_steal_pointer(&text),
            is_number(whole->number) ? whole->number : (struct number_form){.width = 1},
            uses.is_assigned};
    else
        values->are_all &= !uses.is_assigned;
}

static void add_values(const struct slice *slice, bool of_conditions,
                       struct deciding_values *values)
{
    FOR_EACH (step, slice->steps) {
        if (!step->is_needed || (step->governed == slice->loop) != of_conditions)
            continue;

        for (const struct node *node = step->node; node < node_after(step->node); node++) {
            values->has_volatile |= (node->traits & NODE_IS_VOLATILE) != 0;
            if (node->kind == NODE_NAME)
                add_value(slice, node, values);
        }
    }
}

struct deciding_values deciding_values_of(const struct unit *unit, const struct node *loop)
{
    struct slice slice = {unit, .loop = loop};
    list_steps(&slice);
    while (need_more(&slice))
        continue;

    struct deciding_values values = {.are_all = true};
    add_values(&slice, true, &values);
    add_values(&slice, false, &values);
    values.are_all &= !values.has_volatile;
    g_free(slice.steps.items);
    string_list_clear(&slice.paths);
    return values;
}

void deciding_values_clear(struct deciding_values *values)
{
    FOR_EACH (value, *values)
        g_free(value->text);
    g_free(values->items);
    *values = (struct deciding_values){0};
}
