#include "minimizer/passes/slice.h"

#include "core/model/program.h"
#include "minimizer/passes/anchor.h"
#include "minimizer/passes/edit.h"
#include "minimizer/passes/fields.h"
#include "minimizer/passes/needs.h"
#include "source/text/language.h"

enum {
    MOST_ACCESSES = 6,
    MOST_INDEXES = 4,
    SHORT_WAY = 20,       /* in tokens */
    MOST_NODES = 1 << 16, /* following uses takes time that grows with the square of this */
};

/* ---- Accesses */

static bool takes_pointer(const struct node *call)
{
    const struct node *argument = NULL;
    for (size_t i = 0; (argument = call_nth_argument(call, i)); i++) {
        if (argument->traits & NODE_IS_POINTER)
            return true;
    }
    return false;
}

static bool reaches_memory(const struct unit *unit, const struct node *node)
{
    if (node->kind == NODE_CALL)
        return !call_callee(unit, node) && takes_pointer(node);
    if (node->kind == NODE_UNARY)
        return unit_has(unit, node->begin, "*");
    if (node->kind != NODE_POSTFIX || node->descendants == 0)
        return false;
    return !unit_has(unit, node[1].end, ".") || reaches_memory(unit, node + 1);
}

/* `a[i]` is none by itself in `a[i].x` or `&a[i]`. */
static bool is_access(const struct unit *unit, const struct node *node)
{
    return reaches_memory(unit, node) && !unit_has(unit, node->end, ".") &&
           !(node_parent(unit, node)->kind == NODE_UNARY && unit_has(unit, node->begin - 1, "&")) &&
           node_enclosing(unit, node, NODE_BLOCK);
}

static bool is_on_line(const struct unit *unit, const struct node *node, int line)
{
    return unit->tokens.items[node->begin].line <= line &&
           line <= unit->tokens.items[node->end - 1].line;
}

/* ---- Cutting */

static const struct node *find_run(const struct needs *needs, const struct node *statement)
{
    FOR_EACH_DESCENDANT (node, statement) {
        if (has_need(needs, node, NEED_RUN))
            return node;
    }
    return NULL;
}

/* A function with a result must still return one. */
static const char *ending_of(const struct unit *unit, const struct node *statement)
{
    const struct node *block = node_parent(unit, statement);
    bool is_last = node_parent(unit, block)->kind == NODE_FUNCTION;
    return statement->kind == NODE_RETURN && statement->descendants > 0 && is_last ? "return 0;"
                                                                                   : "";
}

/* Leaves only the expression of the statement. */
static void cut_to_run(struct edit *edit, const struct node *statement, const struct node *run)
{
    const struct unit *unit = edit->unit;
    const char *store = unit_has(unit, run->end, "=") ? "= 0" : "+= 1";
    g_autofree char *rest =
        g_strconcat(node_is_written(unit, run) ? store : "", ";", ending_of(unit, statement), NULL);
    /* A built-in's read stays only while its result is used. */
    bool is_load =
        run->kind == NODE_CALL && !call_callee(unit, run) && (run->traits & NODE_IS_NUMERIC);
    edit_replace(edit, statement->begin, run->begin,
                 is_load ? api_sources[unit->api]->result_keeper : "");
    edit_replace(edit, run->end, statement->end, rest);
}

/* Leaves only the statement inside that is needed. */
static void cut_to_inside(struct edit *edit, const struct needs *needs,
                          const struct node *statement)
{
    FOR_EACH_CHILD (part, statement) {
        if (has_need(needs, part, NEED_WHOLE | NEED_INSIDE) || find_run(needs, part)) {
            edit_replace(edit, statement->begin, part->begin, "");
            edit_replace(edit, part->end, statement->end, "");
            return;
        }
    }
}

static void cut_statement(struct edit *edit, const struct needs *needs,
                          const struct node *statement)
{
    const struct unit *unit = needs->unit;
    bool is_body = node_parent(unit, statement)->kind == NODE_FUNCTION;
    if (is_body || has_need(needs, statement, NEED_WHOLE))
        return;

    const struct node *run = find_run(needs, statement);
    if (has_need(needs, statement, NEED_INSIDE)) {
        if (statement->kind != NODE_BLOCK)
            cut_to_inside(edit, needs, statement);
    } else if (run) {
        cut_to_run(edit, statement, run);
    } else if (*ending_of(unit, statement)) {
        edit_replace(edit, statement->begin, statement->end, ending_of(unit, statement));
    } else if (statement->kind != NODE_DECLARATION) {
        edit_remove(edit, statement);
    }
}

/* The variable itself goes with the other unused declarations. */
static void cut_value(struct edit *edit, const struct needs *needs, const struct node *variable)
{
    const struct node *value = node_last_child(variable);
    if (value && variable->parent != 0 && !has_need(needs, variable, NEED_WHOLE) &&
        !find_run(needs, variable) && unit_has(needs->unit, value->begin - 1, "="))
        edit_replace(edit, value->begin - 1, value->end, "");
}

static void cut_arguments(struct edit *edit, const struct needs *needs, const struct node *call)
{
    const struct node *argument = NULL;
    for (size_t i = 0; call_callee(needs->unit, call) && (argument = call_nth_argument(call, i));
         i++) {
        if (!has_need(needs, argument, NEED_WHOLE | NEED_RUN) && !find_run(needs, argument))
            edit_replace(edit, argument->begin, argument->end, "0");
    }
}

static void make_variable_volatile(struct edit *edit, const struct node *variable)
{
    if (variable && !declares_volatile(edit->unit, variable))
        edit_replace(edit, variable->begin, variable->begin, "volatile");
}

/* A compiler may take it that a loop with no effect ends. */
static void keep_loop_alive(struct edit *edit, const struct needs *needs)
{
    FOR_EACH_DESCENDANT (node, needs->access) {
        if (node_is_expression(node) && node_is_written(needs->unit, node) &&
            has_need(needs, node, NEED_WHOLE)) {
            make_variable_volatile(edit, needs_root(needs, node));
            return;
        }
    }
}

static bool is_store_to_buffer(const struct needs *needs)
{
    const struct node *root = needs_root(needs, needs->access);
    return root && (root->traits & NODE_IS_POINTER) && node_is_written(needs->unit, needs->access);
}

/* The declaration of the pointer in `a.b[i]`, where that is a struct's field; else NULL. */
static const struct node *pointer_field(const struct unit *unit, const struct node *pointer)
{
    if (!unit_has(unit, pointer->end - 2, ".") && !unit_has(unit, pointer->end - 2, "->"))
        return NULL;

    FOR_EACH_NODE (node, unit) {
        if (node->kind == NODE_FIELD && (node->traits & NODE_IS_POINTER) &&
            unit_same_token(unit, node->name, pointer->end - 1))
            return node;
    }
    return NULL;
}

/* A compiler drops a read that goes unused, and a store to an array that is never read. */
static void make_volatile(struct edit *edit, const struct needs *needs)
{
    const struct unit *unit = needs->unit;
    const struct node *access = needs->access;
    if (node_is_loop(access)) {
        keep_loop_alive(edit, needs);
        return;
    }

    const struct node *pointer = access->descendants > 0 ? access + 1 : access;
    while (pointer->kind == NODE_PARENTHESES && pointer->descendants > 0)
        pointer++;

    if (pointer->kind == NODE_UNARY && unit_has(unit, pointer->begin, "(") &&
        !node_is_written(unit, access))
        edit_replace(edit, pointer->begin + 1, pointer->begin + 1, "volatile");
    else if (pointer_field(unit, pointer) && !node_is_written(unit, access))
        make_variable_volatile(edit, pointer_field(unit, pointer));
    else if (access->kind != NODE_CALL && !is_store_to_buffer(needs))
        make_variable_volatile(edit, needs_root(needs, access));
}

static bool is_idle_function(const struct needs *needs, const struct node *node)
{
    return node->kind == NODE_FUNCTION && (node->traits & NODE_IS_DEFINITION) &&
           !has_need(needs, node, NEED_RUN | NEED_RESULT) &&
           !has_need(needs, node_last_child(node), NEED_WHOLE | NEED_INSIDE);
}

/* A method or an operator: no call names it as one of a plain function does. */
static bool is_called_unseen(const struct unit *unit, const struct node *node)
{
    return node->kind == NODE_FUNCTION &&
           (node->parent != 0 || unit_has(unit, node->name, "operator"));
}

/* Such functions stay as they are, and so do those that they call. */
static bool stays_whole(const struct unit *unit, const struct node *function)
{
    if (function->kind != NODE_FUNCTION)
        return false;

    FOR_EACH_NODE (node, unit) {
        if (is_called_unseen(unit, node) &&
            (node == function ||
             unit_count_mentions(unit, node->begin, node->end, function->name) > 0))
            return true;
    }
    return false;
}

/* Splices inside another are lost, so what lies in a part that is cut needs no care. */
static struct trace *slice_of(const struct parsed_trace *parsed, struct needs *needs,
                              const char *fixed_index)
{
    const struct unit *unit = needs->unit;
    SCOPED(edit) edit = {.unit = unit};
    if (needs->fixed_index)
        edit_replace(&edit, needs->fixed_index->begin, needs->fixed_index->end, fixed_index);

    make_volatile(&edit, needs);
    FOR_EACH_NODE (node, unit) {
        if (stays_whole(unit, node))
            node += node->descendants;
        else if (node_is_statement(node))
            cut_statement(&edit, needs, node);
        else if (is_idle_function(needs, node))
            edit_remove(&edit, node);
        else if (node->kind == NODE_VARIABLE)
            cut_value(&edit, needs, node);
        else if (node->kind == NODE_CALL)
            cut_arguments(&edit, needs, node);
    }

    g_autofree char *text = edit_result(&edit);
    struct trace *slice = trace_copy(parsed->trace);
    program_set_source(slice, unit->program, text);
    return slice;
}

/* ---- The known element's place, instead of the way to it */

static bool is_in_loop(const struct unit *unit, const struct node *node)
{
    while (!node_is_loop(node) && node != unit->nodes)
        node = node_parent(unit, node);
    return node != unit->nodes;
}

/* The computed number in `a[i]` or `a + i`, or NULL. */
static const struct node *index_of(const struct unit *unit, const struct node *node)
{
    const struct node *index = node_last_child(node);
    bool is_subscript = node->kind == NODE_POSTFIX && unit_has(unit, node->end - 1, "]");
    bool is_sum = node->kind == NODE_BINARY && (node->traits & NODE_IS_POINTER) && index &&
                  unit_has(unit, index->begin - 1, "+");
    return (is_subscript || is_sum) && index && index->kind != NODE_LITERAL ? index : NULL;
}

/* In bytes: that of a struct or a character that the pointer is to, else that of the element. */
static uint64_t stride_of(const struct needs *needs, const struct node *indexed,
                          const struct byte_range *element)
{
    const struct node *pointer = needs_root(needs, indexed);
    const struct node *record = pointer ? declaration_record(needs->unit, pointer) : NULL;
    if (record)
        return record->size;

    g_autofree char *type = pointer ? unit_slice(needs->unit, pointer->begin, pointer->name) : NULL;
    return type && strstr(type, "char") ? 1 : MAX(element->size, 1);
}

static uint64_t tokens_of(const struct trace *trace)
{
    return trace_size(trace).of[MEASURE_TOKENS];
}

/* A short way to the element is the author's own, and stays. A loop would slow every replay. */
static void add_slices_at_element(GPtrArray *slices, const struct parsed_trace *parsed,
                                  const struct needs *whole, const struct trace *whole_slice,
                                  const struct byte_range *element)
{
    const struct unit *unit = whole->unit;
    int count = 0;
    for (size_t i = unit->node_count; i-- > 0 && count < MOST_INDEXES;) {
        const struct node *node = &unit->nodes[i];
        if (!has_need(whole, node, NEED_WHOLE) || node == whole->access || !index_of(unit, node))
            continue;

        SCOPED(needs) needs = {unit, whole->access, .fixed_index = index_of(unit, node)};
        needs_find(&needs);
        g_autofree char *index = g_strdup_printf("%" G_GUINT64_FORMAT,
                                                 element->offset / stride_of(whole, node, element));
        AUTO(trace) slice = slice_of(parsed, &needs, index);
        if (is_in_loop(unit, node) || tokens_of(slice) + SHORT_WAY < tokens_of(whole_slice))
            g_ptr_array_add(slices, g_steal_pointer(&slice));
        count++;
    }
}

static int shorter_first(const void *a, const void *b)
{
    uint64_t first = tokens_of(*(struct trace *const *)a);
    uint64_t second = tokens_of(*(struct trace *const *)b);
    return (first > second) - (first < second);
}

/* For each kind of dependence, those of every access or loop. */
static GPtrArray *slices_of(const struct parsed_trace *parsed, const struct unit *unit,
                            const GPtrArray *faulting, const struct clues *clues)
{
    /* Without its conditions, an assertion that always fails would do. */
    const struct byte_range *element = &clues->element;
    enum dependence least = clues->is_assertion ? DEPENDS_ON_CONDITIONS : DEPENDS_ON_VALUES;
    GPtrArray *slices = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    for (enum dependence dependence = least; dependence <= DEPENDS_ON_ORDER; dependence++) {
        for (unsigned i = 0; i < faulting->len; i++) {
            SCOPED(needs) needs = {unit, faulting->pdata[i], .dependence = dependence};
            needs_find(&needs);

            struct trace *slice = slice_of(parsed, &needs, NULL);
            if (element->memory && dependence == least)
                add_slices_at_element(slices, parsed, &needs, slice, element);
            g_ptr_array_add(slices, slice);
        }
    }
    g_ptr_array_sort(slices, shorter_first);
    return slices;
}

static bool may_be_at_fault(const struct unit *unit, const struct node *node, int line,
                            const struct clues *clues)
{
    if (clues->is_hang)
        return node_is_loop(node) && unit->tokens.items[node->begin].line == line;

    bool may_stop = node->kind == NODE_CALL && !call_callee(unit, node) &&
                    node_parent(unit, node)->kind == NODE_EVALUATION;
    return (clues->is_assertion ? may_stop : is_access(unit, node)) && is_on_line(unit, node, line);
}

GPtrArray *slices_for_line(const struct parsed_trace *parsed, const struct unit *unit, int line,
                           const struct clues *clues)
{
    g_autoptr(GPtrArray) faulting = g_ptr_array_new();
    FOR_EACH_NODE (node, unit) {
        if (unit->node_count > MOST_NODES || faulting->len == MOST_ACCESSES)
            break;
        if (may_be_at_fault(unit, node, line, clues))
            g_ptr_array_add(faulting, (void *)node);
    }
    return slices_of(parsed, unit, faulting, clues);
}
