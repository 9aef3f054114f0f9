#include "export/listing/records.h"

#include "export/listing/constants.h"
#include "export/text/quoting.h"

enum {
    LARGEST_RECORD = 1024 /* bytes */
};

/* Keywords of either language, and names that the headers of C may define as macros. */
static bool may_be_taken(const char *name)
{
    static const char words[] =
        " asm auto bool break case char const continue default do double else enum extern"
        " false float for goto if inline int long register restrict return short signed sizeof"
        " static struct switch true typedef typeof union unsigned void volatile while"
        " False None True and as assert async await class def del elif except finally from global"
        " import in is lambda nonlocal not or pass raise try with yield"
        " errno i386 linux stderr stdin stdout unix ";
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    bool is_in_capitals = g_regex_match_simple("^[A-Z][A-Z0-9]*_|^[A-Z][A-Z0-9]{2}", name, 0, 0);
    bool has_prefix = g_regex_match_simple("^((sa|si|sigev|sched|math|cl)_|padding)", name, 0, 0);
    return strstr(words, word) || is_in_capitals || has_prefix;
}

/* "corners[1].x" becomes "corners_1_x". NULL for a name that cannot stand in a program. */
static char *field_name(const char *member)
{
    g_autoptr(GString) name = g_string_new(member);
    g_string_replace(name, "]", "", 0);
    g_strdelimit(name->str, "[.", '_');
    if (!is_plain_name(name->str))
        return NULL;
    return g_strconcat(name->str, may_be_taken(name->str) ? "_" : "", NULL);
}

static size_t record_end(const struct record *record)
{
    const struct record_field *last =
        record->fields.count ? &record->fields.items[record->fields.count - 1] : NULL;
    return last ? last->offset + last->count * last->type.size : 0;
}

static void pad_to(struct record *record, size_t offset)
{
    size_t end = record_end(record);
    if (offset > end)
        *list_add(&record->fields) = (struct record_field){g_strdup_printf("padding%zu", end),
                                                           unsigned_type(1), end, offset - end};
}

static bool add_member(struct record *record, const struct source_member *member)
{
    struct number_type type;
    g_autofree char *name = field_name(member->name);
    if (!name || !number_type_named(member->number, &type))
        return false;
    FOR_EACH (field, record->fields) {
        if (strcmp(field->name, name) == 0)
            return false;
    }

    pad_to(record, member->offset);
    *list_add(&record->fields) =
        (struct record_field){g_steal_pointer(&name), type_suiting(type, NULL), member->offset,
                              MAX(member->count, 1) * number_type_room(&type) / type.size};
    return true;
}

bool record_of(struct listing *listing, const struct source_parameter *parameter,
               struct record *made)
{
    if (!parameter || parameter->type.members.count == 0 || parameter->type.size > LARGEST_RECORD)
        return false;

    SCOPED(record) record = {
        listing_format(listing, "%s_fields", parameter_plain_name(parameter) ?: "argument"),
        .size = parameter->type.size};
    FOR_EACH (member, parameter->type.members) {
        if (!add_member(&record, member))
            return false;
    }
    pad_to(&record, record.size);
    *made = TAKE(record);
    return true;
}

void record_clear(struct record *record)
{
    FOR_EACH (field, record->fields)
        g_free(field->name);
    g_free(record->fields.items);
    *record = (struct record){0};
}

static GBytes *field_bytes(const struct record_field *field, const void *bytes)
{
    return g_bytes_new_static((const char *)bytes + field->offset, field->count * field->type.size);
}

bool record_suits(const struct record *record, const void *bytes)
{
    FOR_EACH (field, record->fields) {
        g_autoptr(GBytes) own = field_bytes(field, bytes);
        if (type_suiting(field->type, own).is_float != field->type.is_float)
            return false;
    }
    return true;
}

bool record_bound_by(struct listing *listing, const struct call *call, struct record *record)
{
    const struct source_parameter *parameter = parameter_bound_by(listing->reader, call);
    const struct value *value = call_value(call, MEANS_ARGUMENT);
    return record_of(listing, parameter, record) && !parameter->type.is_pointer &&
           value_byte_count(value) == record->size &&
           record_suits(record, g_bytes_get_data(value->bytes, NULL));
}

const char *record_name(struct listing *listing, const struct record *record, bool *is_new)
{
    GString *layout = g_string_new(NULL);
    FOR_EACH (field, record->fields)
        g_string_append_printf(layout, "%s %s %zu;", field->type.name, field->name, field->count);

    g_autoptr(GBytes) key = g_string_free_to_bytes(layout);
    return constant_name(listing, record->stem, "record", key, is_new);
}

const char *record_fields_text(struct listing *listing, const struct record *record,
                               const void *bytes, const struct field_words *words)
{
    SCOPED(string_list) fields = {0};
    FOR_EACH (field, record->fields) {
        g_autoptr(GBytes) own = field_bytes(field, bytes);
        if (bytes_are_zeros(own))
            continue;

        struct elements elements = elements_of(field->type, own);
        SCOPED(string_list) numbers = listing_numbers(listing, &elements);
        bool is_array = field->count > 1;
        string_list_add(&fields, "%s%s%s%s%s%s", words->before, field->name, words->between,
                        is_array ? words->open : "", listing_join(listing, &numbers),
                        is_array ? words->close : "");
    }
    return listing_join(listing, &fields);
}
