#include "diagnosis/runs/watch.h"

#include "source/clang/parser.h"

#define VALUE_MARK "crashtool-bad-value"
#define PRINT_START "printf(\"\\n" VALUE_MARK " %zu %%lu %%lu %%lu "
#define PRINT_IDS "(ulong)get_global_id(0), (ulong)get_global_id(1), (ulong)get_global_id(2)"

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
    SCOPED(source) source = program_source(context->trace, program);
    g_autofree char *options = program_options(context->trace, program);
    SCOPED(unit) written = unit_make(program, source.text ?: "", options);
    g_autofree char *text =
        parser_expand_with_lines(parser, &written, context->device->info.extensions);
    if (!text)
        return;

    SCOPED(source) expanded = source_from_text(text);
    SCOPED(unit) unit = unit_make(program, expanded.text, options);
    if (!parser_parse(parser, &unit))
        return;

    FOR_EACH_NODE (node, &unit)
        add_sites(&(struct reading){context, &unit, &expanded}, node, watch);
    g_hash_table_insert(watch->texts, GUINT_TO_POINTER(program), g_strdup(unit.text));
}

const struct watch *context_watch(struct diagnosis_context *context)
{
    if (context->watch)
        return context->watch;

    struct watch *watch = context->watch = g_new0(struct watch, 1);
    watch->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_new(context->report->trusted, &parser);
    SCOPED(program_list) programs = trace_source_programs(context->trace);
    for (size_t i = 0; !error && context->device && i < programs.count; i++)
        read_program(context, parser, programs.items[i], watch);
    return watch;
}

void watch_free(struct watch *watch)
{
    if (!watch)
        return;

    g_free(watch->sites.items);
    g_hash_table_unref(watch->texts);
    g_free(watch);
}

size_t watch_count(const struct watch *watch, enum site_kind kind)
{
    size_t count = 0;
    FOR_EACH (site, watch->sites)
        count += site->kind == kind;
    return count;
}

/* ---- Rewriting */

static void define_index_check(GString *text, const struct site *site, size_t number, bool replaces)
{
    g_string_append_printf(text,
                           "long crashtool_%zu(long v) { if ((ulong)v >= %u) { " PRINT_START
                           "%%ld\\n\", " PRINT_IDS ", v); %s } return v; } ",
                           number, site->bounds.length, number, replaces ? "v = 0;" : "");
}

static void define_conversion_check(GString *text, const struct site *site, size_t number,
                                    bool replaces)
{
    const struct conversion *to = &site->conversion;
    const char *scalar = to->float_size == sizeof(float) ? "float" : "double";
    g_autofree char *type =
        to->width > 1 ? g_strdup_printf("%s%d", scalar, to->width) : g_strdup(scalar);
    int bits = to->integer_size * CHAR_BIT - to->is_signed;
    g_autofree char *lowest = to->is_signed ? g_strdup_printf(">= -0x1p%df", bits) : NULL;

    /* The bits tell a NaN even where the build's options let the compiler assume that none is. */
    const char *is_special = to->float_size == sizeof(float) ? "(as_uint(x) >> 23 & 255) == 255"
                                                             : "(as_ulong(x) >> 52 & 2047) == 2047";

    g_string_append_printf(text, "%s crashtool_%zu(%s v) { ", type, number, type);
    for (int i = 0; i < to->width; i++) {
        g_autofree char *part = to->width > 1 ? g_strdup_printf("v.s%x", i) : g_strdup("v");
        g_string_append_printf(text,
                               "{ %s x = %s; if (%s || !(x %s && x < 0x1p%df)) { " PRINT_START
                               "%%u\\n\", " PRINT_IDS ", as_uint((float)x)); %s = %s; } } ",
                               scalar, part, is_special, lowest ?: "> -1", bits, number, part,
                               replaces ? "0" : "x");
    }
    g_string_append(text, "return v; } ");
}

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
        (kind == SITE_INDEX ? define_index_check : define_conversion_check)(text, site, number,
                                                                            replaces);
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
            program_set_source(watched, *program, text);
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
