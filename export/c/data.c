#include "export/c/data.h"

#include <inttypes.h>

#include "export/c/helpers.h"
#include "export/listing/constants.h"
#include "export/listing/contents.h"
#include "export/text/quoting.h"

const char *c_handle_type(const struct listing *listing, enum object_kind kind)
{
    return listing->api->c->handle_types[kind];
}

const char *c_number_type(struct listing *listing, const struct number_type *type)
{
    return listing_keep(listing, listing->api->c->number_type(type->name));
}

static bool is_on_device(const struct listing *listing, const struct variable *region)
{
    return region->object->kind == OBJECT_SVM && c_handle_type(listing, OBJECT_SVM);
}

const char *c_type_before_name(struct listing *listing, const struct variable *variable)
{
    if (variable_is_region(variable) && !is_on_device(listing, variable))
        return listing_format(listing, "%s *", c_number_type(listing, &variable->type));
    return listing_format(listing, "%s ", c_handle_type(listing, variable->object->kind));
}

const char *c_target(struct listing *listing, const struct variable *variable)
{
    const char *type =
        variable->is_shared || variable->is_made ? "" : c_type_before_name(listing, variable);
    return listing_format(listing, "%s%s", type, variable->name);
}

/* ---- Constants */

const char *c_literal(struct listing *listing, const struct elements *elements, size_t index)
{
    static const struct float_words words = {"f", "INFINITY", "NAN"};
    const char *text = listing_keep(listing, element_text(elements, index, &words));
    if (strstr(text, words.infinity) || strstr(text, words.nan))
        listing->needs |= C_MATH;
    return text;
}

const char *c_table(struct listing *listing, const char *stem, const struct elements *elements,
                    GBytes *bytes)
{
    size_t offset = 0;
    if (constant_goes_to_file(listing, bytes, &offset)) {
        listing->needs |= C_DATA_FILE | C_READ_FILE;
        return offset ? listing_format(listing, "stored + %s", listing_counter(listing, offset))
                      : "stored";
    }

    bool is_new = false;
    const char *name = constant_name(listing, stem, elements->type.name, bytes, &is_new);
    if (is_new) {
        SCOPED(string_list) items = listing_literals(listing, elements);
        g_string_append_printf(listing->constants, "\nstatic const %s %s[] = {",
                               c_number_type(listing, &elements->type), name);
        constant_add_items(listing, &items);
        g_string_append(listing->constants, "};\n");
    }
    return name;
}

const char *c_table_item(struct listing *listing, const struct elements *elements, GBytes *bytes,
                         const char *index)
{
    const char *name = c_table(listing, "by_round", elements, bytes);
    if (g_str_has_prefix(name, "stored"))
        name = listing_format(listing, "((const %s *)(%s))",
                              c_number_type(listing, &elements->type), name);
    return listing_format(listing, "%s[%s]", name, index);
}

const char *c_numbers(struct listing *listing, const char *stem, const struct elements *elements,
                      GBytes *bytes)
{
    if (elements->count == 0)
        return "\"\"";
    if (elements->count == 1)
        return listing_format(listing, "&(%s){%s}", c_number_type(listing, &elements->type),
                              listing_number(listing, elements, 0));
    if (elements->count > MOST_LITERAL_NUMBERS)
        return c_table(listing, stem, elements, bytes);

    SCOPED(string_list) items = listing_numbers(listing, elements);
    return listing_format(listing, "(%s[]){%s}", c_number_type(listing, &elements->type),
                          listing_join(listing, &items));
}

const char *c_named_string(struct listing *listing, const char *stem, GBytes *bytes)
{
    g_autoptr(GBytes) text = bytes ? g_bytes_ref(bytes) : g_bytes_new("", 0);
    bool is_new = false;
    const char *name = constant_name(listing, stem, "string", text, &is_new);
    if (!is_new)
        return name;

    SCOPED(string_list) lines = quote_lines(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_string_append_printf(listing->constants, "\nstatic const char *%s =", name);
    FOR_EACH (line, lines)
        g_string_append_printf(listing->constants, "\n    %s", *line);
    g_string_append(listing->constants, ";\n");
    return name;
}

const char *c_string(struct listing *listing, const char *stem, GBytes *bytes)
{
    struct elements text = elements_of(unsigned_type(1), bytes);
    const char *quoted = listing_keep(listing, quote_string((const char *)text.data, text.count));
    return strlen(quoted) <= LONGEST_INLINE_STRING ? quoted : c_named_string(listing, stem, bytes);
}

const char *c_setting(struct listing *listing, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return c_string(listing, "setting", bytes);
}

/* ---- Structs */

static const char *struct_name(struct listing *listing, const struct record *record)
{
    bool is_new = false;
    const char *name = record_name(listing, record, &is_new);
    if (!is_new)
        return name;

    bool is_packed = false;
    g_string_append_printf(listing->constants, "\nstruct %s {\n", name);
    FOR_EACH (field, record->fields) {
        is_packed |= field->offset % field->type.size || record->size % field->type.size;
        g_string_append_printf(
            listing->constants, "    %s %s%s;\n", c_number_type(listing, &field->type), field->name,
            field->count > 1 ? listing_format(listing, "[%zu]", field->count) : "");
    }
    g_string_append(listing->constants, is_packed ? "} __attribute__((packed));\n" : "};\n");
    return name;
}

const char *c_record(struct listing *listing, const struct record *record, const void *bytes)
{
    const char *fields =
        record_fields_text(listing, record, bytes, &(struct field_words){".", " = ", "{", "}"});
    return listing_format(listing, "(struct %s){%s}", struct_name(listing, record),
                          *fields ? fields : "0");
}

void c_set_records(struct listing *listing, struct slice slice, const struct record *record,
                   const void *bytes)
{
    bool is_run = slice.count > 1;
    if (is_run)
        listing_line(listing, "for (long n = 0; n < %" PRIu64 "; n++)", slice.count);
    listing_line(listing, "%s((struct %s *)%s)[%s] = %s;", is_run ? "    " : "",
                 struct_name(listing, record), slice.region->name,
                 listing_keep(listing, counter_text((int64_t)slice.start, is_run, "n")),
                 c_record(listing, record, bytes));
}

/* ---- Host memory */

static const char *untyped_allocation(struct listing *listing, const struct variable *region)
{
    if (region->object->guarded) {
        listing->needs |= C_GUARD_PAGE;
        return listing_format(listing, "before_guard_page(%" PRIu64 ")", region->size);
    }
    if (region->is_adopted || region->is_freed) {
        listing->needs |= C_PAGE_OFFSET;
        return listing_format(listing, "at_page_offset(%" PRIu64 ", %u)", MAX(region->size, 1),
                              variable_page_offset(region));
    }
    return listing_format(listing, "calloc(%" PRIu64 ", sizeof(%s))",
                          region->size / region->type.size, c_number_type(listing, &region->type));
}

const char *c_allocation(struct listing *listing, const struct variable *region)
{
    const char *memory = untyped_allocation(listing, region);
    return listing->api->c->is_also_cpp
               ? listing_format(listing, "(%s)%s", c_type_before_name(listing, region), memory)
               : memory;
}

void c_allocate(struct listing *listing, struct variable *region)
{
    unsigned alignment = variable_weak_alignment(region);
    const char *remark =
        alignment ? listing_format(listing, " /* %u-byte aligned */", alignment) : "";
    listing_line(listing, "%s = %s;%s", c_target(listing, region), c_allocation(listing, region),
                 remark);
}

static const char *slice_address(struct listing *listing, struct slice slice)
{
    if (slice.start == 0)
        return slice.region->name;
    return listing_format(listing, "%s + %" PRIu64, slice.region->name, slice.start);
}

void c_clear(struct listing *listing, struct slice slice)
{
    listing->needs |= C_STRING;
    listing_line(listing, "memset(%s, 0, %" PRIu64 ");", slice_address(listing, slice),
                 slice.count * slice.region->type.size);
}

void c_set_run(struct listing *listing, struct slice slice, const struct elements *elements,
               const struct run *run)
{
    const char *name = slice.region->name;
    const char *value = listing_number(listing, elements, run->start);
    if (slice.count == 1) {
        listing_line(listing, "%s[%" PRIu64 "] = %s;", name, slice.start, value);
        return;
    }

    const char *index = listing_keep(listing, counter_text(slice.start, 1, "n"));
    if (run->stride)
        value = listing_keep(listing, counter_text(run->first, run->stride, "n"));
    listing_line(listing, "for (long n = 0; n < %" PRIu64 "; n++)", slice.count);
    listing_line(listing, "    %s[%s] = %s;", name, index, value);
}

void c_copy(struct listing *listing, struct slice slice, GBytes *bytes)
{
    struct elements elements = elements_of(slice.region->type, bytes);
    const char *from =
        c_table(listing, contents_table_stem(listing, slice.region), &elements, bytes);

    listing->needs |= C_STRING;
    listing_line(listing, "memcpy(%s, %s, %zu);", slice_address(listing, slice), from,
                 g_bytes_get_size(bytes));
}

void c_store_address(struct listing *listing, const struct value *place, const struct value *target)
{
    const char *holder = variable_of(&listing->variables, place->object)->name;
    const struct variable *memory = variable_of(&listing->variables, target->object);
    if (is_on_device(listing, memory)) {
        listing_line(listing, "((%s *)%s)[%" PRIu64 "] = %s + %" PRIu64 ";",
                     c_handle_type(listing, OBJECT_SVM), holder, place->number / sizeof(void *),
                     memory->name, target->number);
        return;
    }

    listing->needs |= C_STRING;
    listing_line(listing,
                 "memcpy((char *)%s + %" PRIu64 ", &(char *){(char *)%s + %" PRIu64
                 "}, sizeof(char *));",
                 holder, place->number, memory->name, target->number);
}
