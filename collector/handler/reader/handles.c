#include "collector/handler/reader/handles.h"

#include "collector/handler/reader/decoder.h"

enum {
    DEEPEST_SEARCH = 16
};

struct handle {
    uint32_t object;
    enum object_kind kind;
    uint64_t began; /* of its maker */
    uint64_t ended;
    struct handle *earlier; /* at the same address */
};

struct handles {
    GHashTable *by_address;
    GHashTable *callbacks;
    GHashTable *foreign_results; /* calls, by what they returned */
    GPtrArray *all;
    LIST_OF(uint32_t) open_regions;
    LIST_OF(uint32_t) closed_regions;
};

struct handles *handles_new(void)
{
    struct handles *handles = g_new0(struct handles, 1);
    handles->by_address = g_hash_table_new(NULL, NULL);
    handles->callbacks = g_hash_table_new(NULL, NULL);
    handles->foreign_results = g_hash_table_new(NULL, NULL);
    handles->all = g_ptr_array_new_with_free_func(g_free);
    return handles;
}

void handles_free(struct handles *handles)
{
    g_hash_table_unref(handles->by_address);
    g_hash_table_unref(handles->callbacks);
    g_hash_table_unref(handles->foreign_results);
    g_ptr_array_unref(handles->all);
    g_free(handles->open_regions.items);
    g_free(handles->closed_regions.items);
    g_free(handles);
}

static struct handle *newest_at(const struct reading *reading, uint64_t address)
{
    return g_hash_table_lookup(reading->handles->by_address, (void *)address);
}

static bool is_region(enum object_kind kind)
{
    return kind == OBJECT_MAPPING || kind == OBJECT_SVM;
}

static uint32_t add(struct reading *reading, struct handle handle, uint64_t address)
{
    struct object *object = trace_add_object(reading->trace, handle.kind);
    object->address = address;
    handle.object = object->id;
    handle.earlier = newest_at(reading, address);

    struct handle *kept = g_memdup2(&handle, sizeof handle);
    g_ptr_array_add(reading->handles->all, kept);
    g_hash_table_insert(reading->handles->by_address, (void *)address, kept);
    g_hash_table_remove(reading->handles->foreign_results, (void *)address);
    return handle.object;
}

uint32_t handles_make(struct reading *reading, const struct journal_record *record,
                      enum object_kind kind, uint64_t address)
{
    if (kind == OBJECT_CALLBACK) {
        uint32_t id = trace_add_object(reading->trace, kind)->id;
        g_hash_table_insert(reading->handles->callbacks, GUINT_TO_POINTER((uint32_t)record->began),
                            GUINT_TO_POINTER(id));
        return id;
    }

    /* Each query gives the same platforms and devices again. */
    const struct handle *known = newest_at(reading, address);
    if (known && known->kind == kind && record_has(record, EFFECT_QUERY))
        return known->object;

    struct handle handle = {.kind = kind, .began = record->began, .ended = record->ended};
    uint32_t id = add(reading, handle, address);
    if (is_region(kind))
        *list_add(&reading->handles->open_regions) = id;
    return id;
}

void handles_note_foreign(struct reading *reading, struct call *call, uint64_t result)
{
    g_hash_table_insert(reading->handles->foreign_results, (void *)result, call);
}

/*
 * One thread's release may begin after another's create, and yet free the address that this gets.
 * Only a callback can know of an object before its maker has returned.
 */
static bool is_too_new(const struct handle *handle, const struct journal_record *record)
{
    return handle->earlier && handle->ended > record->began && !record->callback;
}

static const struct handle *find(const struct reading *reading, const struct journal_record *record,
                                 enum object_kind kind, uint64_t address)
{
    const struct handle *other_kind = NULL;
    const struct handle *handle = newest_at(reading, address);

    for (int depth = 0; handle && depth < DEEPEST_SEARCH; handle = handle->earlier, depth++) {
        if (is_region(handle->kind) || is_too_new(handle, record))
            continue;
        if (handle->kind == kind || kind == OBJECT_NONE)
            return handle;
        other_kind = other_kind ? other_kind : handle;
    }
    return other_kind;
}

static uint32_t claim_foreign(struct reading *reading, enum object_kind kind, uint64_t address)
{
    struct call *maker = g_hash_table_lookup(reading->handles->foreign_results, (void *)address);
    bool could_be_status = (int32_t)address <= 0 && (int32_t)address > INT16_MIN;
    if (!maker || could_be_status)
        return 0;

    maker->result = value_object(add(reading, (struct handle){.kind = kind}, address));
    return maker->result.object;
}

static bool is_described_device(const struct journal *journal, uint64_t address)
{
    for (int i = 0; i < JOURNAL_DEVICES; i++) {
        if (journal->devices[i].handle == address)
            return true;
    }
    return false;
}

/* Whether a handle is likely to be good, though the trace has no call that made it. */
static bool is_accepted(const struct reading *reading, const struct journal_record *record,
                        uint64_t address)
{
    return record->ended ? record->status == 0 : !reading_is_unmapped(reading, address);
}

static struct value resolve_unknown(struct reading *reading, const struct journal_record *record,
                                    enum object_kind kind, uint64_t address)
{
    const struct journal *journal = reading->file->journal;
    bool has_past = reading->records->starts_at_checkpoint || journal->lost_calls > 0;
    bool has_others = g_hash_table_size(reading->handles->foreign_results) > 0 ||
                      (journal->flags & JOURNAL_FORKED);
    bool accepted = is_accepted(reading, record, address);

    if (kind == OBJECT_PLATFORM || kind == OBJECT_DEVICE) {
        if (is_described_device(journal, address) ||
            (accepted && (record->ended || has_past || has_others)))
            return value_object(add(reading, (struct handle){.kind = kind}, address));
    } else if (kind == OBJECT_EVENT && accepted &&
               (has_past || has_others || api_decoders[reading->api]->awaits_unset_events)) {
        return value_output();
    } else if (accepted && record->ended && has_others) {
        reading_note(reading, "Some objects came from an extension or from before a fork, and a "
                              "replay cannot make them.");
        return value_object(add(reading, (struct handle){.kind = kind}, address));
    }

    if (has_past)
        reading_note(reading, "A handle that no call in the trace returned may be that of an "
                              "object which was released before the trace starts.");
    return value_wild(address);
}

struct value handles_resolve(struct reading *reading, const struct journal_record *record,
                             enum object_kind kind, uint64_t address)
{
    if (!address)
        return (struct value){0};

    uint32_t foreign = claim_foreign(reading, kind, address);
    if (foreign)
        return value_object(foreign);

    /* An old event may well have the address of something that was released. */
    const struct handle *handle = find(reading, record, kind, address);
    if (handle && handle->kind != kind && kind == OBJECT_EVENT &&
        reading->records->starts_at_checkpoint && record->ended && record->status == 0)
        handle = NULL;
    return handle ? value_object(handle->object) : resolve_unknown(reading, record, kind, address);
}

uint32_t handles_match(struct reading *reading, const struct journal_record *record,
                       uint64_t address)
{
    uint32_t foreign = claim_foreign(reading, OBJECT_MEM, address);
    const struct handle *handle = find(reading, record, OBJECT_NONE, address);
    return handle ? handle->object : foreign;
}

uint32_t handles_made_at(const struct reading *reading, uint64_t address, uint64_t born)
{
    const struct handle *handle = newest_at(reading, address);
    while (handle && handle->began != born)
        handle = handle->earlier;
    return handle ? handle->object : 0;
}

/* Mappings may overlap, so one that starts at the address comes before the newest around it. */
static const struct object *region_among(const struct reading *reading, const uint32_t *ids,
                                         size_t count, uint64_t address)
{
    const struct object *around = NULL;
    for (size_t i = count; i-- > 0;) {
        const struct object *region = trace_object(reading->trace, ids[i]);
        if (address == region->address)
            return region;
        if (!around && address - region->address < region->size)
            around = region;
    }
    return around;
}

const struct object *handles_region(const struct reading *reading, uint64_t address, bool freed_too)
{
    const struct handles *handles = reading->handles;
    const struct object *region =
        region_among(reading, handles->open_regions.items, handles->open_regions.count, address);
    if (region || !freed_too)
        return region;
    return region_among(reading, handles->closed_regions.items, handles->closed_regions.count,
                        address);
}

void handles_close_region(struct reading *reading, uint32_t region)
{
    struct handles *handles = reading->handles;
    for (size_t i = handles->open_regions.count; i-- > 0;) {
        if (handles->open_regions.items[i] == region) {
            list_remove(&handles->open_regions, i);
            *list_add(&handles->closed_regions) = region;
            return;
        }
    }
}

uint32_t handles_callback(const struct reading *reading, uint32_t number)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(reading->handles->callbacks, GUINT_TO_POINTER(number)));
}
