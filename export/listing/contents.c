#include "export/listing/contents.h"
#include "export/listing/records.h"

enum {
    MOST_RUNS = 12,
    MOST_RECORD_RUNS = 64,
};

static void allocate_region(const struct mention *mention, void *context)
{
    struct listing *listing = context;
    struct variable *region = variable_of(&listing->variables, mention->object);
    if (!region || region->object->kind != OBJECT_HOST || region->is_made || region->facts->maker ||
        listing_is_anonymous(listing, region))
        return;

    listing->language->allocate(listing, region);
    listing_assign(listing, region);
    listing_end_step(listing);
}

static void copy_all_but_zeros(struct listing *listing, struct slice slice, GBytes *bytes,
                               const struct elements *elements)
{
    size_t first = 0;
    size_t end = elements->count;
    while (element_is_zero(elements, first))
        first++;
    while (element_is_zero(elements, end - 1))
        end--;

    size_t size = elements->type.size;
    g_autoptr(GBytes) middle = g_bytes_new_from_bytes(bytes, first * size, (end - first) * size);
    slice.start += first;
    slice.count = end - first;
    listing->language->copy(listing, slice, middle);
}

/* An address may be given out again after a free, so the latest memory wins. */
struct value contents_address(const struct listing *listing, uint64_t address)
{
    struct value found = {0};
    FOR_EACH (svm, listing->variables.svm) {
        const struct object *object = (*svm)->object;
        uint64_t offset = address - object->address;
        bool is_end = offset == object->size && !found.object;
        if (address && (*svm)->is_made && (offset < object->size || is_end))
            found = value_pointer(object->id, offset, 0, NULL);
    }
    return found;
}

bool contents_hold_addresses(const struct listing *listing, const struct value *value)
{
    if (value->kind != VALUE_BYTES || value->object || !value->bytes)
        return false;

    struct elements words = elements_of(unsigned_type(sizeof(void *)), value->bytes);
    for (size_t i = 0; i < words.count; i++) {
        if (contents_address(listing, element_bits(&words, i)).object)
            return true;
    }
    return false;
}

static void relocate_addresses(struct listing *listing, const struct value *pointer)
{
    struct elements words = elements_of(unsigned_type(sizeof(void *)), pointer->bytes);
    bool can_hold_addresses =
        listing->variables.svm.count > 0 && pointer->number % sizeof(void *) == 0;

    for (size_t i = 0; can_hold_addresses && i < words.count; i++) {
        struct value target = contents_address(listing, element_bits(&words, i));
        if (!target.object)
            continue;

        struct value place = value_pointer(pointer->object, pointer->number + i * sizeof(void *),
                                           sizeof(void *), NULL);
        listing->language->store_address(listing, &place, &target);
    }
}

/* The stretches of equal records that are not zero, up to one more than the most. */
static struct runs record_runs(const struct record *record, const char *bytes, size_t count)
{
    struct runs runs = {0};
    for (size_t start = 0, end; start < count && runs.count <= MOST_RECORD_RUNS; start = end) {
        const char *first = bytes + start * record->size;
        end = start + 1;
        while (end < count && memcmp(first, bytes + end * record->size, record->size) == 0)
            end++;

        g_autoptr(GBytes) own = g_bytes_new_static(first, record->size);
        if (!bytes_are_zeros(own))
            *list_add(&runs) = (struct run){.start = start, .count = end - start};
    }
    return runs;
}

/* Sets a few structs by their fields. False where there are many, or none. */
static bool set_records(struct listing *listing, struct slice whole, const struct value *pointer,
                        bool clears)
{
    SCOPED(record) record = {0};
    size_t size = value_byte_count(pointer);
    if (size == 0 || !record_of(listing, whole.region->parameter, &record) ||
        pointer->number % record.size || pointer->size % record.size ||
        whole.region->size % record.size || size > pointer->size)
        return false;

    size_t count = (size + record.size - 1) / record.size;
    g_autofree char *bytes = g_malloc0(count * record.size);
    memcpy(bytes, g_bytes_get_data(pointer->bytes, NULL), size);
    SCOPED(runs) runs = record_runs(&record, bytes, count);
    FOR_EACH (run, runs) {
        if (runs.count > MOST_RECORD_RUNS ||
            !record_suits(&record, bytes + run->start * record.size))
            return false;
    }

    if (clears)
        listing->language->clear(listing, whole);
    FOR_EACH (run, runs) {
        struct slice slice = {whole.region, pointer->number / record.size + run->start, run->count};
        listing->language->set_records(listing, slice, &record, bytes + run->start * record.size);
    }
    return true;
}

static void set_numbers(struct listing *listing, struct slice whole, const struct value *pointer,
                        bool may_hold_more)
{
    struct elements elements = elements_of(whole.region->type, pointer->bytes);
    SCOPED(runs) runs = elements_runs(&elements, MOST_RUNS);
    bool is_covered = runs.count == 1 && runs.items[0].count == whole.count;
    bool is_copied_whole = runs.count > MOST_RUNS && elements.count == whole.count &&
                           !element_is_zero(&elements, 0) &&
                           !element_is_zero(&elements, elements.count - 1);
    if (may_hold_more && !is_covered && !is_copied_whole && whole.count > 0)
        listing->language->clear(listing, whole);

    if (runs.count > MOST_RUNS) {
        copy_all_but_zeros(listing, whole, pointer->bytes, &elements);
        return;
    }
    FOR_EACH (run, runs) {
        struct slice slice = {whole.region, whole.start + run->start, run->count};
        listing->language->set_run(listing, slice, &elements, run);
    }
}

static void set_contents(struct listing *listing, struct variable *region,
                         const struct value *pointer)
{
    size_t size = region->type.size;
    struct elements elements = elements_of(region->type, pointer->bytes);
    struct slice whole = {region, pointer->number / size,
                          MAX(pointer->size / size, elements.count)};
    if (whole.start > region->size / size || whole.count > region->size / size - whole.start)
        return;

    bool may_hold_more = region->is_dirty || region->object->kind != OBJECT_HOST;
    if (!set_records(listing, whole, pointer, may_hold_more))
        set_numbers(listing, whole, pointer, may_hold_more);

    relocate_addresses(listing, pointer);
    region->is_dirty |= !bytes_are_zeros(pointer->bytes);
    listing_end_step(listing);
}

/* Memory that the device shares already holds what the calls so far have put there. */
static bool needs_setting(const struct call *call, const struct variable *region,
                          const struct value *pointer)
{
    if ((pointer->exactness == DATA_MISSING || pointer->is_fed) && !pointer->bytes)
        return false;
    if (call->id == CALL_hostWrite)
        return true;
    if (region->object->kind != OBJECT_HOST)
        return pointer->bytes != NULL;

    /* Setting it anew would disturb a transfer that is still reading it. */
    return !region->written || !value_equal(region->written, pointer);
}

static void prepare_pointer(struct listing *listing, const struct call *call, int position)
{
    const struct value *pointer = &call->arguments[position];
    struct variable *region = variable_of(&listing->variables, pointer->object);
    if (pointer->kind != VALUE_POINTER || !region || !variable_is_region(region) ||
        !region->is_made)
        return;

    bool is_read = call_api(call)->parameters[position].role == ROLE_READ_POINTER;
    if (is_read && needs_setting(call, region, pointer))
        set_contents(listing, region, pointer);

    bool others_write = !is_read || region->is_adopted;
    region->written = others_write ? NULL : pointer;
    region->is_dirty |= others_write;
}

void contents_prepare(struct listing *listing, const struct call *call)
{
    call_visit_objects(call, allocate_region, listing);
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        prepare_pointer(listing, call, i);
}

struct elements contents_as_numbers(const struct listing *listing, const struct call *call,
                                    const struct value *value)
{
    size_t size = value_byte_count(value);
    struct number_type type = unsigned_type(size == 2 || size == 8 ? size : 4);

    const struct source_parameter *parameter = parameter_bound_by(listing->reader, call);
    struct number_type declared;
    if (parameter && !parameter->type.is_pointer && type_number(&parameter->type, &declared))
        type = declared;

    const struct variable *filled =
        variable_of(&listing->variables, call_value(call, MEANS_TO)->object);
    if (filled && filled->parameter && filled->facts->form == FORM_BUFFER)
        type = filled->type;

    return elements_of(type_suiting(type, value->bytes), value->bytes);
}

struct stale_search {
    const struct listing *listing;
    const struct call *call;
    const struct variable *found;
};

static void find_stale(const struct mention *mention, void *context)
{
    struct stale_search *search = context;
    const struct variable *variable = variable_of(&search->listing->variables, mention->object);
    if (variable && model_ended_by(search->listing->model, mention->object, search->call->began))
        search->found = variable;
}

const struct variable *contents_stale_handle(const struct listing *listing, const struct call *call)
{
    struct stale_search search = {listing, call, NULL};
    call_visit_objects(call, find_stale, &search);
    return search.found;
}

const char *contents_remark(struct listing *listing, const struct call *call)
{
    const struct variable *stale = contents_stale_handle(listing, call);
    if (stale)
        return listing_format(listing, "%s was released", stale->name);
    if (call->status != 0)
        return listing_format(listing, "returned %s",
                              listing_constant(listing, CONSTANTS_STATUS, call->status));

    const struct source_parameter *parameter = parameter_bound_by(listing->reader, call);
    const struct variable *given =
        variable_of(&listing->variables, object_bound_by(listing->reader, call));
    if (!parameter_plain_name(parameter) ||
        (given && g_strcmp0(given->label, parameter->name) == 0))
        return NULL;

    bool is_wild = parameter->type.is_pointer && !given &&
                   !bytes_are_zeros(call_value(call, MEANS_ARGUMENT)->bytes);
    return listing_format(listing, "%s%s", parameter->name, is_wild ? ": not a memory object" : "");
}

const struct variable *contents_as_handle(const struct listing *listing, const struct call *call)
{
    const struct variable *handle =
        variable_of(&listing->variables, object_bound_by(listing->reader, call));
    return call_binds_bytes(call) && handle && !variable_is_region(handle) ? handle : NULL;
}

const char *contents_table_stem(struct listing *listing, const struct variable *region)
{
    return region && region->label ? listing_format(listing, "%s_values", region->label) : "values";
}
