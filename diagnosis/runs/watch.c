#include "diagnosis/runs/watch.h"

#include "diagnosis/context/printing.h"
#include "source/clang/parser.h"

#define VALUE_MARK "crashtool-bad-value"

/* ---- Finding the sites */

struct reading {
    struct diagnosis_context *context;
    const struct unit *unit;
    const struct source *expanded;
};

static struct site site_at(const struct reading *reading, const struct node *value,
                           const struct node *function)
{
    const struct unit *unit = reading->unit;
    const char *path = NULL;
    return (struct site){
        .program = unit->program,
        .line = source_origin(reading->expanded, unit->tokens.items[value->begin].line, &path),
        .function = keep(reading->context, unit_slice(unit, function->name, function->name + 1)),
        .begin = unit_start(unit, value->begin) - unit->text,
        .end = unit_end(unit, value->begin, value->end) - unit->text,
    };
}

static bool is_conversion(const struct conversion *conversion)
{
    return conversion->float_size && conversion->width >= 1 && conversion->width <= 16 &&
           conversion->integer_size >= 1 && conversion->integer_size <= sizeof(int64_t);
}

static void add_sites(const struct reading *reading, const struct node *node, struct watch *watch)
{
    const struct node *function = node_enclosing(reading->unit, node, NODE_FUNCTION);
    if (!function)
        return;

    if (is_conversion(&node->conversion)) {
        struct site *site = list_add(&watch->sites);
        *site = site_at(reading, node, function);
        site->conversion = node->conversion;
    }

    const struct node *index = node->bounds.length ? node_last_child(node) : NULL;
    if (index && index != node + 1) {
        struct site *site = list_add(&watch->sites);
        *site = site_at(reading, index, function);
        site->kind = SITE_INDEX;
        site->bounds = node->bounds;
        site->array = keep(reading->context, unit_slice(reading->unit, node[1].begin, node[1].end));
    }
}

static void read_program(struct diagnosis_context *context, struct parser *parser, uint32_t program,
                         struct watch *watch)
{
    SCOPED(unit) written = unit_of_program(context->model, program);
    g_autofree char *text = parser_expand_marked(parser, &written);
    if (!text)
        return;

    SCOPED(source) expanded = source_from_text(text);
    SCOPED(unit) unit = unit_with_text(&written, expanded.text);
    if (!parser_parse_typed(parser, &unit))
        return;

    FOR_EACH_NODE (node, &unit)
        add_sites(&(struct reading){context, &unit, &expanded}, node, watch);
    g_hash_table_insert(watch->texts, GUINT_TO_POINTER(program), g_strdup(unit.text));
}

static void watch_free(void *data)
{
    struct watch *watch = data;
    g_free(watch->sites.items);
    g_hash_table_unref(watch->texts);
    g_free(watch);
}

const struct watch *context_watch(struct diagnosis_context *context)
{
    const struct watch *known = g_datalist_get_data(&context->kept, "watch");
    if (known)
        return known;

    struct watch *watch = g_new0(struct watch, 1);
    g_datalist_set_data_full(&context->kept, "watch", watch, watch_free);
    watch->rules = context_rules(context);
    watch->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(context->target, &parser);
    SCOPED(program_list) programs = trace_source_programs(context->trace);
    for (size_t i = 0; !error && context->device && i < programs.count; i++)
        read_program(context, parser, programs.items[i], watch);
    return watch;
}

size_t watch_count(const struct watch *watch, enum site_kind kind)
{
    size_t count = 0;
    FOR_EACH (site, watch->sites)
        count += site->kind == kind;
    return count;
}

/* ---- Rewriting */

struct insertion {
    size_t position;
    size_t site; /* its number plus 1 where the call opens, 0 where it closes */
};

/* Sites stand outermost first, and a stable sort keeps them so. */
static int compare_insertions(const void *a, const void *b)
{
    size_t first = ((const struct insertion *)a)->position;
    size_t second = ((const struct insertion *)b)->position;
    return (first > second) - (first < second);
}

static void append_with_calls(GString *text, const char *expanded, GArray *insertions)
{
    g_array_sort(insertions, compare_insertions);

    size_t copied = 0;
    for (unsigned i = 0; i < insertions->len; i++) {
        const struct insertion *insertion = &g_array_index(insertions, struct insertion, i);
        g_string_append_len(text, expanded + copied, (gssize)(insertion->position - copied));
        copied = insertion->position;

        if (insertion->site)
            g_string_append_printf(text, " crashtool_%zu((", insertion->site - 1);
        else
            g_string_append(text, "))");
    }
    g_string_append(text, expanded + copied);
}

/* NULL where the program has no such site. */
static char *watched_text(const struct watch *watch, uint32_t program, enum site_kind kind,
                          struct replacement replacement)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) insertions = g_array_new(FALSE, FALSE, sizeof(struct insertion));
    FOR_EACH (site, watch->sites) {
        if (site->program != program || site->kind != kind)
            continue;

        size_t number = site - watch->sites.items;
        bool replaces = replacement.is_everywhere || replacement.only == site;
        g_autofree char *name = g_strdup_printf("crashtool_%zu", number);
        g_autofree char *label = g_strdup_printf(VALUE_MARK " %zu", number);
        watch->rules->define_check(
            text, &(struct value_check){name, label, replaces, site->conversion, site->bounds});

        const struct insertion ends[] = {{site->begin, number + 1}, {site->end, 0}};
        g_array_append_vals(insertions, ends, G_N_ELEMENTS(ends));
    }
    if (insertions->len == 0)
        return NULL;

    g_string_append_c(text, '\n');
    append_with_calls(text, g_hash_table_lookup(watch->texts, GUINT_TO_POINTER(program)),
                      insertions);
    return g_strdup(text->str);
}

struct trace *trace_with_watch(const struct trace *trace, const struct watch *watch,
                               enum site_kind kind, struct replacement replacement)
{
    struct trace *watched = trace_copy(trace);
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        g_autofree char *text = watched_text(watch, *program, kind, replacement);
        if (text)
            program_set_printing_source(watched, *program, text);
    }
    return watched;
}

/* ---- Reading */

static bool read_value(const struct watch *watch, char *at, struct bad_value *value)
{
    uint64_t number = g_ascii_strtoull(at, &at, 10);
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        value->work_item[i] = g_ascii_strtoull(at, &at, 10);
    value->index = g_ascii_strtoll(at, &at, 10);
    if (number >= watch->sites.count || *at != '\n')
        return false;

    union {
        uint32_t bits;
        float number;
    } printed = {(uint32_t)value->index};
    value->number = printed.number;
    value->site = &watch->sites.items[number];
    return true;
}

struct bad_value_list watch_read(const struct watch *watch, const struct replay_result *result)
{
    struct bad_value_list values = {0};
    for (char *at = result->output; at && (at = strstr(at, VALUE_MARK)); at++) {
        struct bad_value value;
        if (read_value(watch, at + strlen(VALUE_MARK), &value))
            *list_add(&values) = value;
    }
    return values;
}

void bad_value_list_clear(struct bad_value_list *values)
{
    g_free(values->items);
    *values = (struct bad_value_list){0};
}
