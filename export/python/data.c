#include "export/python/data.h"

#include <inttypes.h>

#include "export/listing/constants.h"
#include "export/listing/contents.h"
#include "export/python/words.h"
#include "export/text/quoting.h"

enum {
    LONGEST_PLAIN_LINE = 200
};

const char *python_refuse(struct listing *listing, const char *what)
{
    if (!listing->obstacle)
        listing->obstacle = error_new(ERROR_INVALID, "%s cannot express %s; use --format c",
                                      listing->api->python->package, what);
    return "None";
}

const char *python_number_type(struct listing *listing, const struct number_type *type)
{
    const char *family = type->is_float ? "float" : type->is_signed ? "int" : "uint";
    return listing_format(listing, "np.%s%zu", family, 8 * type->size);
}

const char *python_shape(struct listing *listing, const struct variable *region)
{
    return listing_format(listing, "%" PRIu64 ", %s", region->size / region->type.size,
                          python_number_type(listing, &region->type));
}

/* ---- Constants */

const char *python_literal(struct listing *listing, const struct elements *elements, size_t index)
{
    return listing_keep(
        listing, element_text(elements, index, &(struct float_words){"", "np.inf", "np.nan"}));
}

static const char *table(struct listing *listing, const char *stem, const struct elements *elements,
                         GBytes *bytes)
{
    const char *type = python_number_type(listing, &elements->type);
    size_t offset = 0;
    if (constant_goes_to_file(listing, bytes, &offset)) {
        listing->needs |= PYTHON_DATA_FILE;
        return listing_format(listing, "np.frombuffer(stored, %s, %zu, %s)", type, elements->count,
                              listing_counter(listing, offset));
    }

    bool is_new = false;
    const char *name = constant_name(listing, stem, type, bytes, &is_new);
    if (is_new) {
        SCOPED(string_list) items = listing_literals(listing, elements);
        g_string_append_printf(listing->constants, "\n%s = np.array([", name);
        constant_add_items(listing, &items);
        g_string_append_printf(listing->constants, "], %s)\n", type);
    }
    return name;
}

const char *python_table_item(struct listing *listing, const struct elements *elements,
                              GBytes *bytes, const char *index)
{
    return listing_format(listing, "%s.item(%s)", table(listing, "by_round", elements, bytes),
                          index);
}

const char *python_numbers(struct listing *listing, const char *stem,
                           const struct elements *elements, GBytes *bytes)
{
    if (elements->count > MOST_LITERAL_NUMBERS)
        return table(listing, stem, elements, bytes);

    const char *type = python_number_type(listing, &elements->type);
    SCOPED(string_list) items = listing_numbers(listing, elements);
    if (elements->count != 1)
        return listing_format(listing, "np.array([%s], %s)", listing_join(listing, &items), type);

    return listing_format(listing, "%s(%s)", type, items.items[0]);
}

static bool is_ascii(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)text[i] > SCHAR_MAX)
            return false;
    }
    return true;
}

/* Whether it can stand between triple quotes as it is. */
static bool is_plain(const char *text, size_t size)
{
    size_t column = 0;
    for (size_t i = 0; i < size; i++) {
        column = text[i] == '\n' ? 0 : column + 1;
        bool is_layout = text[i] == '\n' || text[i] == '\t';
        bool may_close = text[i] == '"' && (i + 1 == size || text[i + 1] == '"');
        if (!(g_ascii_isprint(text[i]) || is_layout) || text[i] == '\\' || may_close ||
            column > LONGEST_PLAIN_LINE)
            return false;
    }
    return true;
}

static void define_string(GString *constants, const char *name, const char *text, size_t size)
{
    if (is_plain(text, size)) {
        g_string_append_printf(constants, "\n%s = \"\"\"\\\n%.*s\"\"\"\n", name, (int)size, text);
        return;
    }

    const char *prefix = is_ascii(text, size) ? "" : "b";
    SCOPED(string_list) lines = quote_lines(text, size);
    g_string_append_printf(constants, "\n%s = (\n", name);
    FOR_EACH (line, lines)
        g_string_append_printf(constants, "    %s%s\n", prefix, *line);
    g_string_append(constants, ")\n");
}

const char *python_string(struct listing *listing, const char *stem, GBytes *bytes)
{
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size == 0)
        return "\"\"";

    const char *quoted = listing_keep(listing, quote_string(text, size));
    if (strlen(quoted) <= LONGEST_INLINE_STRING && !memchr(text, '\n', size))
        return listing_format(listing, "%s%s", is_ascii(text, size) ? "" : "b", quoted);

    bool is_new = false;
    const char *name = constant_name(listing, stem, "string", bytes, &is_new);
    if (is_new)
        define_string(listing->constants, name, text, size);
    return name;
}

/* ---- Structs */

static const char *dtype_name(struct listing *listing, const struct record *record)
{
    bool is_new = false;
    const char *name = record_name(listing, record, &is_new);
    if (!is_new)
        return name;

    g_string_append_printf(listing->constants, "\n%s = np.dtype([\n", name);
    FOR_EACH (field, record->fields) {
        g_string_append_printf(listing->constants, "    (\"%s\", %s%s),\n", field->name,
                               python_number_type(listing, &field->type),
                               field->count > 1 ? listing_format(listing, ", %zu", field->count)
                                                : "");
    }
    g_string_append(listing->constants, "])\n");
    return name;
}

const char *python_record(struct listing *listing, const struct record *record, const void *bytes)
{
    const char *fields =
        record_fields_text(listing, record, bytes, &(struct field_words){"", "=", "[", "]"});
    listing->needs |= PYTHON_RECORD;
    return listing_format(listing, "struct(%s%s%s)", dtype_name(listing, record),
                          *fields ? ", " : "", fields);
}

void python_set_records(struct listing *listing, struct slice slice, const struct record *record,
                        const void *bytes)
{
    listing_line(listing, "%s.view(%s)[%" PRIu64 ":%" PRIu64 "] = %s", slice.region->name,
                 dtype_name(listing, record), slice.start, slice.start + slice.count,
                 python_record(listing, record, bytes));
}

/* ---- Host memory */

static const char *allocation(struct listing *listing, const struct variable *region)
{
    const char *shape = python_shape(listing, region);
    if (region->object->guarded) {
        listing->needs |= PYTHON_GUARD_PAGE;
        return listing_format(listing, "before_guard_page(%s)", shape);
    }
    if (region->is_adopted) {
        listing->needs |= PYTHON_PAGE_OFFSET;
        return listing_format(listing, "at_page_offset(%s, %u)", shape,
                              variable_page_offset(region));
    }
    return listing_format(listing, "np.zeros(%s)", shape);
}

void python_allocate(struct listing *listing, struct variable *region)
{
    unsigned alignment = variable_weak_alignment(region);
    const char *remark = alignment ? listing_format(listing, "  # %u-byte aligned", alignment) : "";
    listing_line(listing, "%s = %s%s", region->name, allocation(listing, region), remark);
}

/* "[8:16]", or "[:]" for all. */
static const char *subscript(struct listing *listing, struct slice slice)
{
    uint64_t end = slice.start + slice.count;
    bool reaches_end = end >= slice.region->size / slice.region->type.size || slice.count == 0;
    return listing_format(listing, "[%s:%s]",
                          slice.start ? listing_counter(listing, slice.start) : "",
                          reaches_end ? "" : listing_counter(listing, end));
}

const char *python_array(struct listing *listing, const struct variable *region,
                         const struct value *pointer)
{
    size_t size = region->type.size;
    const char *part =
        subscript(listing, (struct slice){region, pointer->number / size, pointer->size / size});
    return listing_format(listing, "%s%s",
                          listing_is_anonymous(listing, region) ? allocation(listing, region)
                                                                : region->name,
                          strcmp(part, "[:]") == 0 ? "" : part);
}

static void assign(struct listing *listing, struct slice slice, const char *value)
{
    listing_line(listing, "%s%s = %s", slice.region->name, subscript(listing, slice), value);
}

void python_clear(struct listing *listing, struct slice slice)
{
    assign(listing, slice, "0");
}

void python_set_run(struct listing *listing, struct slice slice, const struct elements *elements,
                    const struct run *run)
{
    const char *value = listing_number(listing, elements, run->start);
    if (run->stride) {
        const char *steps = listing_format(listing, "np.arange(%" PRIu64 ")", slice.count);
        value = listing_keep(listing, counter_text(run->first, run->stride, steps));
    }

    if (slice.count == 1)
        listing_line(listing, "%s[%" PRIu64 "] = %s", slice.region->name, slice.start, value);
    else
        assign(listing, slice, value);
}

void python_copy(struct listing *listing, struct slice slice, GBytes *bytes)
{
    struct elements elements = elements_of(slice.region->type, bytes);
    assign(listing, slice,
           table(listing, contents_table_stem(listing, slice.region), &elements, bytes));
}

void python_store_address(struct listing *listing, const struct value *place,
                          const struct value *target)
{
    const struct variable *region = variable_of(&listing->variables, place->object);
    const char *address =
        listing->api->python->address
            ? listing->api->python->address(listing, target)
            : listing_format(listing, "%s.ctypes.data + %" PRIu64,
                             variable_of(&listing->variables, target->object)->name,
                             target->number);
    listing_line(listing, "%s.view(np.uint64)[0] = %s", python_array(listing, region, place),
                 address);
}
