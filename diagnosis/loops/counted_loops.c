#include "diagnosis/loops/counted_loops.h"

#include <inttypes.h>

#include "diagnosis/context/printing.h"
#include "source/clang/parser.h"

#define STATE_MARK "crashtool-loop"
#define PRINT(bits) "crashtool_print(\"" STATE_MARK "\", %d, " bits "); "

/* No process has memory from here up to twice this. */
#define UNMAPPED_BASE (UINT64_C(1) << 45)

enum {
    MOST_LOOPS = 1 << 10,
    FEWEST_TURNS = 256, /* of a loop itself, before it is taken for endless */
    /* The numbers that are printed after those of the values. */
    NUMBER_OF_PERIOD = -1,
    NUMBER_OF_TURNS = -2,
};

/* ---- Finding the loops */

static void unit_free(void *unit)
{
    unit_clear(unit);
    g_free(unit);
}

static void add_loops(struct loops *loops, struct parser *parser, const struct unit *written,
                      uint64_t limit)
{
    g_autofree char *text = parser_expand_marked(parser, written);
    if (!text)
        return;

    SCOPED(source) expanded = source_from_text(text);
    struct unit *unit = g_new(struct unit, 1);
    *unit = unit_with_text(written, expanded.text);
    g_ptr_array_add(loops->units, unit);
    if (!parser_parse_typed(parser, unit))
        return;

    FOR_EACH_NODE (node, unit) {
        const char *path = NULL;
        if (loops->count < MOST_LOOPS && node_is_loop(unit, node) &&
            node_enclosing(unit, node, NODE_FUNCTION))
            *list_add(loops) = (struct loop){
                unit, node, source_origin(&expanded, unit->tokens.items[node->begin].line, &path),
                limit};
    }
}

struct loops loops_of(struct diagnosis_context *context, const struct program_list *programs,
                      uint64_t limit)
{
    struct loops loops = {.units = g_ptr_array_new_with_free_func(unit_free)};
    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(context->target, &parser);
    for (size_t i = 0; !error && i < programs->count; i++) {
        SCOPED(unit) written = unit_of_program(context->model, programs->items[i]);
        add_loops(&loops, parser, &written, limit);
    }
    return loops;
}

void loops_clear(struct loops *loops)
{
    g_free(loops->items);
    g_ptr_array_unref(loops->units);
}

/* ---- Rewriting */

/* What goes before and after each token of a unit; NULL for nothing. */
struct additions {
    const struct unit *unit;
    char **before;
    char **after;
};

static struct additions additions_for(const struct unit *unit)
{
    return (struct additions){unit, g_new0(char *, unit->tokens.count),
                              g_new0(char *, unit->tokens.count)};
}

static void additions_clear(struct additions *additions)
{
    for (size_t i = 0; i < additions->unit->tokens.count; i++) {
        g_free(additions->before[i]);
        g_free(additions->after[i]);
    }
    g_free(additions->before);
    g_free(additions->after);
}

static void extend(char **text, const char *more)
{
    g_autofree char *earlier = *text;
    *text = g_strconcat(earlier ?: "", more, NULL);
}

/* Makes the tokens a block that starts with these statements. Outer ones must come first. */
static void enclose(struct additions *additions, size_t begin, size_t end, const char *statements)
{
    g_autofree char *opening = g_strdup_printf("{ %s\n", statements);
    extend(&additions->before[begin], opening);
    extend(&additions->after[end - 1], " }");
}

/* A pragma or an attribute that asks for unrolling must stay right before its loop. */
static size_t start_of_loop(const struct unit *unit, const struct node *loop)
{
    const struct node *parent = node_parent(unit, loop);
    size_t begin =
        parent->kind == NODE_CONTROL && parent + 1 == loop && !unit_has(unit, parent->begin, "do")
            ? parent->begin
            : loop->begin;
    while (begin > 0 && unit->tokens.items[begin - 1].in_directive)
        begin--;
    return begin;
}

static void start_turns_with(struct additions *additions, const struct node *loop,
                             const char *statements)
{
    const struct unit *unit = additions->unit;
    const struct node *body = loop_body(unit, loop);
    enclose(additions, node_is_loop(unit, body) ? start_of_loop(unit, body) : body->begin,
            body->end, statements);
}

static void count_turns(struct additions *additions, const struct loop *loop,
                        const char *declarations, const char *each_turn)
{
    enclose(additions, start_of_loop(loop->unit, loop->node), loop->node->end, declarations);
    start_turns_with(additions, loop->node, each_turn);
}

static void apply(const struct diagnosis_context *context, const struct additions *additions,
                  struct trace *trace)
{
    const struct unit *unit = additions->unit;
    g_autoptr(GString) text = g_string_new(context_rules(context)->loop_macros);
    const char *rest = unit->text;
    for (size_t i = 0; i < unit->tokens.count; i++) {
        const struct token *token = &unit->tokens.items[i];
        g_string_append_len(text, rest, token->text - rest);
        g_string_append(text, additions->before[i] ?: "");
        g_string_append_len(text, token->text, (gssize)token->length);
        g_string_append(text, additions->after[i] ?: "");
        rest = token->text + token->length;
    }
    program_set_printing_source(trace, unit->program, g_string_append(text, rest)->str);
}

/* ---- Faulting at a limit */

static void limit_loop(struct additions *additions, const struct loops *loops, size_t number)
{
    const struct loop *loop = &loops->items[number];
    g_autoptr(GString) check = g_string_new(NULL);
    for (size_t i = 0; i <= number; i++) {
        const struct loop *outer = &loops->items[i];
        if (outer->unit == loop->unit && loop->node < node_after(outer->node))
            g_string_append_printf(check, "crashtool_work%zu++; ", i);
    }
    g_string_append_printf(check,
                           "if (++crashtool_turns%zu > %d && crashtool_work%zu >= %" PRIu64 ") "
                           "crashtool_store(%#" PRIx64 " + %d * crashtool_item);",
                           number, FEWEST_TURNS, number, loop->limit, UNMAPPED_BASE + number,
                           MOST_LOOPS);

    g_autofree char *counters =
        g_strdup_printf("unsigned crashtool_turns%zu = 0, crashtool_work%zu = 0;", number, number);
    count_turns(additions, loop, counters, check->str);
}

struct trace *trace_with_loop_limits(const struct diagnosis_context *context,
                                     const struct loops *loops)
{
    struct trace *trace = trace_copy(context->replayed);
    for (size_t i = 0; i < loops->count;) {
        SCOPED(additions) additions = additions_for(loops->items[i].unit);
        for (; i < loops->count && loops->items[i].unit == additions.unit; i++)
            limit_loop(&additions, loops, i);
        apply(context, &additions, trace);
    }
    return trace;
}

struct loop *loop_at_limit(const struct loops *loops, const struct replay_result *result,
                           uint64_t *item)
{
    uint64_t code = result->fault.address - UNMAPPED_BASE;
    if (result->ending != ENDING_FAULT || !result->fault.has_address || code >= UNMAPPED_BASE ||
        code % MOST_LOOPS >= loops->count)
        return NULL;

    *item = code / MOST_LOOPS;
    return &loops->items[code % MOST_LOOPS];
}

/* ---- Printing the values */

/* A statement that leaves the function around the node, with zeros for its result. */
static char *leaving(const struct unit *unit, const struct node *node)
{
    const struct node *function = node_enclosing(unit, node, NODE_FUNCTION);
    if (!(function->traits & NODE_HAS_RESULT))
        return g_strdup("return;");

    g_autofree char *name = unit_slice(unit, function->name, function->name + 1);
    g_autoptr(GString) parameters = g_string_new(NULL);
    FOR_EACH_CHILD (child, function) {
        g_autofree char *parameter =
            child->kind == NODE_PARAMETER ? unit_slice(unit, child->name, child->name + 1) : NULL;
        if (parameter)
            g_string_append_printf(parameters, "%s%s", parameters->len ? ", " : "", parameter);
    }
    return g_strdup_printf("__typeof__(%s(%s)) crashtool_result = {0}; return crashtool_result;",
                           name, parameters->str);
}

static char *bits_expression(const struct deciding_value *value, int component)
{
    g_autofree char *number = value->number.width > 1
                                  ? g_strdup_printf("(%s)[%d]", value->text, component)
                                  : g_strdup(value->text);
    if (value->number.is_float)
        return g_strdup_printf("crashtool_bits%d(%s)", value->number.size, number);
    return g_strdup_printf("(unsigned long)(%s)", number);
}

struct watching {
    GString *declarations;
    GString *is_same;
    GString *saving;
    GString *printing;
};

static void watch_value(const struct watching *watching, const struct deciding_value *value,
                        int first)
{
    for (int i = 0; i < value->number.width; i++) {
        g_autofree char *bits = bits_expression(value, i);
        g_string_append_printf(watching->printing, PRINT("%s"), first + i, bits);
        if (!value->is_assigned)
            continue;

        g_string_append_printf(watching->declarations, " unsigned long crashtool_was%d = 0;",
                               first + i);
        g_string_append_printf(watching->is_same, " && crashtool_was%d == %s", first + i, bits);
        g_string_append_printf(watching->saving, "crashtool_was%d = %s; ", first + i, bits);
    }
}

/* The values are saved at each power of two, so that a cycle of any length is met soon. */
struct trace *trace_with_loop_watched(const struct diagnosis_context *context,
                                      const struct loop *loop, const struct deciding_values *values,
                                      struct loop_exit way_out)
{
    g_autoptr(GString) declarations =
        g_string_new("unsigned crashtool_turns = 0, crashtool_work = 0, crashtool_saved = 1;");
    g_autoptr(GString) is_same = g_string_new(NULL);
    g_autoptr(GString) saving = g_string_new(NULL);
    g_autoptr(GString) printing = g_string_new(NULL);
    for (size_t i = 0; i < values->count; i++)
        watch_value(&(struct watching){declarations, is_same, saving, printing}, &values->items[i],
                    (int)i * MOST_COMPONENTS);

    g_autofree char *leave =
        way_out.leaves_function ? leaving(loop->unit, loop->node) : g_strdup("break;");
    g_autofree char *each_turn = g_strdup_printf(
        "int crashtool_repeats = crashtool_turns > 2 && crashtool_work > %" PRIu64 "%s;\n"
        "if (crashtool_repeats || (crashtool_turns > %d && crashtool_work >= %" PRIu64 ")) {\n"
        "%s" PRINT("crashtool_repeats ? crashtool_turns - crashtool_saved : 0")
            PRINT("crashtool_turns") "%s }\n"
                                     "if (crashtool_turns == 2 * crashtool_saved) { "
                                     "%scrashtool_saved = crashtool_turns; }\n"
                                     "crashtool_turns++, crashtool_work++;",
        way_out.least_turns, is_same->str, FEWEST_TURNS, way_out.most_turns, printing->str,
        NUMBER_OF_PERIOD, NUMBER_OF_TURNS, leave, saving->str);

    SCOPED(additions) additions = additions_for(loop->unit);
    count_turns(&additions, loop, declarations->str, each_turn);
    FOR_EACH_DESCENDANT (inner, loop->node) {
        if (node_is_loop(loop->unit, inner))
            start_turns_with(&additions, inner, "crashtool_work++;");
    }

    struct trace *trace = trace_copy(context->replayed);
    apply(context, &additions, trace);
    return trace;
}

bool loop_state_read(const struct replay_result *result, const uint64_t *work_item,
                     struct loop_state *state)
{
    g_autofree char *mark = g_strdup_printf(STATE_MARK " %" PRIu64 " %" PRIu64 " %" PRIu64 " ",
                                            work_item[0], work_item[1], work_item[2]);
    for (char *at = result->output; at && (at = strstr(at, mark));) {
        int64_t number = g_ascii_strtoll(at + strlen(mark), &at, 10);
        uint64_t bits = g_ascii_strtoull(at, &at, 10);
        if (number == NUMBER_OF_TURNS) {
            state->turns = bits;
            return true;
        }

        if (number == NUMBER_OF_PERIOD)
            state->period = bits;
        else if ((uint64_t)number < G_N_ELEMENTS(state->bits))
            state->bits[number] = bits;
    }
    return false;
}

bool loop_first_work_item(const struct replay_result *result, uint64_t *work_item)
{
    char *mark = result->output ? strstr(result->output, STATE_MARK) : NULL;
    if (!mark)
        return false;

    char *at = mark + strlen(STATE_MARK);
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        work_item[i] = g_ascii_strtoull(at, &at, 10);
    return true;
}
