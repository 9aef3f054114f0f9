#include "minimizer/passes/needs.h"

void needs_clear(struct needs *needs)
{
    g_free(needs->declarations);
    g_free(needs->found);
}

bool has_need(const struct needs *needs, const struct node *node, unsigned need)
{
    return node && (needs->found[node - needs->unit->nodes] & need);
}

static void add_need(struct needs *needs, const struct node *node, unsigned need)
{
    uint8_t *known = &needs->found[node - needs->unit->nodes];
    needs->has_grown |= (*known | need) != *known;
    *known |= need;
}

/* ---- Names */

/* Of the declarations that are in scope, the last is the innermost. */
static void resolve_names(struct needs *needs)
{
    const struct unit *unit = needs->unit;
    g_autoptr(GPtrArray) visible = g_ptr_array_new();
    FOR_EACH_NODE (node, unit) {
        if (node->kind == NODE_VARIABLE || node->kind == NODE_PARAMETER)
            g_ptr_array_add(visible, (void *)node);

        for (unsigned i = node->kind == NODE_NAME ? visible->len : 0; i-- > 0;) {
            const struct node *declaration = visible->pdata[i];
            const struct node *scope = node_parent(unit, declaration);
            if (scope->kind == NODE_DECLARATION)
                scope = node_parent(unit, scope);

            if (node >= node_after(scope)) {
                g_ptr_array_remove_index(visible, i);
            } else if (unit_same_token(unit, node->begin, declaration->name)) {
                needs->declarations[node - unit->nodes] = declaration - unit->nodes;
                break;
            }
        }
    }
}

static const struct node *declaration_of(const struct needs *needs, const struct node *name)
{
    uint32_t index = needs->declarations[name - needs->unit->nodes];
    return index ? &needs->unit->nodes[index] : NULL;
}

const struct node *needs_root(const struct needs *needs, const struct node *expression)
{
    for (const struct node *node = expression; node < node_after(expression); node++) {
        if (declaration_of(needs, node))
            return declaration_of(needs, node);
    }
    return NULL;
}

/* ---- Expressions */

static const struct node *callee_of(const struct needs *needs, const struct node *node)
{
    return node->kind == NODE_CALL ? call_callee(needs->unit, node) : NULL;
}

static void need_expression(struct needs *needs, const struct node *expression, bool with_contents);

static void need_arguments(struct needs *needs, const struct node *call, const struct node *callee)
{
    const struct node *argument = NULL;
    for (size_t i = 0; (argument = call_nth_argument(call, i)); i++) {
        const struct node *parameter = node_nth_child(callee, NODE_PARAMETER, i);

        /* A number or a pointer can give way to 0. Anything else must stay well defined. */
        if (has_need(needs, parameter, NEED_WHOLE) ||
            !(argument->traits & (NODE_IS_NUMERIC | NODE_IS_POINTER)))
            need_expression(needs, argument, has_need(needs, parameter, NEED_CONTENTS));
    }
}

/* Of a pointer or an array without its contents, only where it points to is needed. */
static void need_expression(struct needs *needs, const struct node *expression, bool with_contents)
{
    if (expression == needs->fixed_index)
        return;

    add_need(needs, expression, NEED_WHOLE);
    if (!with_contents && unit_has(needs->unit, expression->begin, "&") &&
        expression->descendants == 1)
        return;

    bool is_number = expression->traits & NODE_IS_NUMERIC;
    const struct node *variable = declaration_of(needs, expression);
    if (variable)
        add_need(needs, variable, NEED_WHOLE | (with_contents || is_number ? NEED_CONTENTS : 0));

    const struct node *callee = callee_of(needs, expression);
    if (callee) {
        add_need(needs, callee, NEED_RESULT);
        need_arguments(needs, expression, callee);
        return;
    }

    bool is_address = expression->kind != NODE_POSTFIX && (expression->traits & NODE_IS_POINTER);
    FOR_EACH_CHILD (part, expression)
        need_expression(needs, part, with_contents || !is_address);
}

/* A callee that is handed needed memory may write it. */
static bool may_write_contents(struct needs *needs, const struct node *call)
{
    const struct node *callee = callee_of(needs, call);
    const struct node *argument = NULL;
    bool may_write = false;
    for (size_t i = 0; (argument = call_nth_argument(call, i)); i++) {
        if ((argument->traits & NODE_IS_NUMERIC) ||
            !has_need(needs, needs_root(needs, argument), NEED_CONTENTS))
            continue;

        const struct node *parameter = callee ? node_nth_child(callee, NODE_PARAMETER, i) : NULL;
        if (parameter)
            add_need(needs, parameter, NEED_CONTENTS);
        may_write |= !callee || has_need(needs, parameter, NEED_WHOLE);
    }
    return may_write;
}

/* ---- Statements */

const struct node *node_statement(const struct unit *unit, const struct node *node)
{
    while (!node_is_statement(node) && node != unit->nodes)
        node = node_parent(unit, node);
    return node;
}

static void need_statement(struct needs *needs, const struct node *statement)
{
    add_need(needs, statement, NEED_WHOLE);
    FOR_EACH_CHILD (part, statement) {
        if (!node_is_expression(part))
            continue;

        const struct node *callee = callee_of(needs, part);
        bool sets_pointer = part->kind == NODE_BINARY && (part->traits & NODE_IS_POINTER);
        if (callee && statement->kind == NODE_EVALUATION)
            need_arguments(needs, part, callee);
        else
            need_expression(needs, part,
                            !sets_pointer ||
                                has_need(needs, needs_root(needs, part), NEED_CONTENTS));
    }
}

static bool has_two_needed_parts(const struct needs *needs, const struct node *statement)
{
    int count = 0;
    FOR_EACH_CHILD (part, statement)
        count += node_is_statement(part) && has_need(needs, part, NEED_WHOLE | NEED_INSIDE);
    return count > 1;
}

/* The blocks, loops and branches around the statement. */
static void need_place(struct needs *needs, const struct node *statement)
{
    const struct unit *unit = needs->unit;
    for (const struct node *around = node_parent(unit, statement); node_is_statement(around);
         around = node_parent(unit, around)) {
        add_need(needs, around, NEED_INSIDE);
        bool is_in_seed = around >= needs->access && around < node_after(needs->access);
        if (needs->dependence > DEPENDS_ON_VALUES || is_in_seed ||
            has_two_needed_parts(needs, around))
            need_statement(needs, around);
    }
}

/* For an expression, a variable or a jump whose effect matters. */
static void need_effect(struct needs *needs, const struct node *effect)
{
    const struct unit *unit = needs->unit;
    const struct node *statement = node_statement(unit, effect);
    if (statement == unit->nodes)
        return;

    const struct node *variable = node_enclosing(unit, effect, NODE_VARIABLE);
    if (variable)
        add_need(needs, variable, NEED_WHOLE);
    need_statement(needs, statement);
    need_place(needs, statement);
}

/* The access or call can stand by itself, unless its statement stays. */
static void need_run(struct needs *needs, const struct node *expression)
{
    const struct unit *unit = needs->unit;
    const struct node *statement = node_statement(unit, expression);
    add_need(needs, expression, NEED_RUN);
    add_need(needs, node_enclosing(unit, expression, NODE_FUNCTION), NEED_RUN);
    need_place(needs, statement);

    if (has_need(needs, statement, NEED_WHOLE | NEED_INSIDE))
        need_effect(needs, expression);
}

/* ---- Following what is needed so far */

static void follow_variable(struct needs *needs, const struct node *variable)
{
    const struct node *value = node_last_child(variable);
    if (!has_need(needs, variable, NEED_WHOLE))
        return;

    if (value && node_is_expression(value))
        need_expression(needs, value, has_need(needs, variable, NEED_CONTENTS));
    need_effect(needs, variable);
}

/* A built-in that is given no variable, and whose result goes unused, is there for its order. */
static bool keeps_order(const struct needs *needs, const struct node *call)
{
    const struct node *statement = node_parent(needs->unit, call);
    return needs->dependence == DEPENDS_ON_ORDER && !callee_of(needs, call) &&
           statement->kind == NODE_EVALUATION && !needs_root(needs, call) &&
           has_need(needs, node_parent(needs->unit, statement), NEED_INSIDE);
}

static void follow_call(struct needs *needs, const struct node *call)
{
    const struct node *callee = callee_of(needs, call);
    if (has_need(needs, callee, NEED_RUN) && node_enclosing(needs->unit, call, NODE_FUNCTION)) {
        need_run(needs, call);
        need_arguments(needs, call, callee);
    }

    bool reads_only = call == needs->access || has_need(needs, call, NEED_RUN);
    if ((may_write_contents(needs, call) && !reads_only) || keeps_order(needs, call))
        need_effect(needs, call);
}

static bool is_needed_jump(const struct needs *needs, const struct node *jump)
{
    const struct unit *unit = needs->unit;
    const struct node *function = node_enclosing(unit, jump, NODE_FUNCTION);
    bool is_in_order =
        needs->dependence == DEPENDS_ON_ORDER && has_need(needs, function, NEED_RUN | NEED_RESULT);
    if (jump->kind == NODE_RETURN && jump->descendants > 0)
        return has_need(needs, function, NEED_RESULT) ||
               (has_need(needs, function, NEED_RUN) &&
                !(jump[1].traits & (NODE_IS_NUMERIC | NODE_IS_POINTER)));
    if (!unit_has(unit, jump->begin, "break") && !unit_has(unit, jump->begin, "continue"))
        return is_in_order && !unit_has(unit, jump->begin, ";");

    const struct node *loop = jump;
    while (!node_is_loop(loop) && loop != unit->nodes)
        loop = node_parent(unit, loop);
    return has_need(needs, loop, NEED_WHOLE);
}

static void follow_jump(struct needs *needs, const struct node *jump)
{
    if (!is_needed_jump(needs, jump))
        return;

    /* Without its condition a jump would always be taken. */
    enum dependence chosen = needs->dependence;
    needs->dependence = MAX(chosen, DEPENDS_ON_CONDITIONS);
    need_effect(needs, jump);
    needs->dependence = chosen;
}

static void follow_write(struct needs *needs, const struct node *target)
{
    bool is_whole = target->kind == NODE_NAME && !unit_has(needs->unit, target->begin - 1, "&");
    if (has_need(needs, needs_root(needs, target), is_whole ? NEED_WHOLE : NEED_CONTENTS))
        need_effect(needs, target);
}

/* Whether it stands after the access in its function, and no loop leads back from it. */
static bool comes_too_late(const struct needs *needs, const struct node *node)
{
    const struct unit *unit = needs->unit;
    if (node < node_after(node_statement(unit, needs->access)))
        return false;

    for (const struct node *around = needs->access;
         around->kind != NODE_FUNCTION && around != unit->nodes;) {
        around = node_parent(unit, around);
        if (node_is_loop(around) && node < node_after(around))
            return false;
    }
    return node_enclosing(unit, node, NODE_FUNCTION) ==
           node_enclosing(unit, needs->access, NODE_FUNCTION);
}

static void follow(struct needs *needs, const struct node *node)
{
    if (needs->dependence == DEPENDS_ON_VALUES && node_is_expression(node) &&
        comes_too_late(needs, node))
        return;

    if (node->kind == NODE_VARIABLE)
        follow_variable(needs, node);
    else if (node->kind == NODE_CALL)
        follow_call(needs, node);
    else if (node->kind == NODE_RETURN || node->kind == NODE_JUMP)
        follow_jump(needs, node);
    else if (node_is_expression(node) && node_is_written(needs->unit, node))
        follow_write(needs, node);
}

/* That of `a[i].x` needs what that of `a[i]` does. */
static void need_address(struct needs *needs)
{
    const struct node *place = needs->access;
    while (place->descendants > 0 && unit_has(needs->unit, place[1].end, "."))
        place++;
    FOR_EACH_CHILD (part, place)
        need_expression(needs, part, false);
}

void needs_find(struct needs *needs)
{
    const struct unit *unit = needs->unit;
    needs->declarations = g_new0(uint32_t, unit->node_count);
    needs->found = g_new0(uint8_t, unit->node_count);
    resolve_names(needs);

    if (node_is_loop(needs->access))
        need_effect(needs, needs->access);
    else
        need_address(needs);

    do {
        needs->has_grown = false;
        need_run(needs, needs->access);
        for (size_t i = unit->node_count; i-- > 0;)
            follow(needs, &unit->nodes[i]);
    } while (needs->has_grown);
}
