#include "collector/recorder/objects/objects.h"

#include <string.h>

#include "collector/recorder/journal/log.h"

enum {
    BUCKET_BITS = 12,
    /* A use after a release can be explained only while the object is in the table. */
    REMEMBERED_RELEASES = 64,
};

static PER_JOURNAL struct {
    struct live_object *lists[OBJECT_CALLBACK];
    uint64_t serial;
    uint64_t releases;
    struct live_object *released[REMEMBERED_RELEASES];
    struct live_object *buckets[1 << BUCKET_BITS];
} table;

_Atomic uint64_t objects_generation = 1;

static struct live_object **bucket_of(uint64_t handle)
{
    return &table.buckets[handle * HASH_FACTOR >> (64 - BUCKET_BITS)];
}

struct live_object *objects_find(uint64_t handle, enum object_kind kind)
{
    struct live_object *object = *bucket_of(handle);
    while (object && (object->handle != handle || object->kind != kind))
        object = object->next_in_bucket;
    return object;
}

struct live_object *objects_find_live(uint64_t handle, enum object_kind kind)
{
    struct live_object *object = objects_find(handle, kind);
    return object && object->references > 0 ? object : NULL;
}

struct live_object *objects_find_svm(uint64_t address)
{
    FOR_EACH_OBJECT (region, OBJECT_SVM) {
        if (address - region->handle < region->memory.size)
            return region;
    }
    return NULL;
}

struct live_object *objects_match_argument(const void *bytes, size_t size)
{
    uint64_t handle;
    if (!bytes || size != sizeof handle)
        return NULL;

    memcpy(&handle, bytes, sizeof handle);
    struct live_object *object = *bucket_of(handle);
    while (object && object->handle != handle)
        object = object->next_in_bucket;
    return object;
}

struct live_object *objects_first(enum object_kind kind)
{
    return table.lists[kind];
}

struct live_object *objects_add(uint64_t handle, enum object_kind kind, uint64_t born)
{
    struct live_object *object = arena_take_cell(sizeof *object);
    if (!object)
        return NULL;

    object->handle = handle;
    object->serial = ++table.serial;
    object->born = born;
    object->kind = kind;
    object->references = 1;
    object->holders = 1;

    object->link_in_bucket = bucket_of(handle);
    object->next_in_bucket = *object->link_in_bucket;
    if (object->next_in_bucket)
        object->next_in_bucket->link_in_bucket = &object->next_in_bucket;
    *object->link_in_bucket = object;

    object->next = table.lists[kind];
    if (object->next)
        object->next->previous = object;
    table.lists[kind] = object;
    return object;
}

static void unlink_object(struct live_object *object)
{
    *object->link_in_bucket = object->next_in_bucket;
    if (object->next_in_bucket)
        object->next_in_bucket->link_in_bucket = object->link_in_bucket;

    if (object->next)
        object->next->previous = object->previous;
    if (object->previous)
        object->previous->next = object->next;
    else
        table.lists[object->kind] = object->next;
}

static void free_arguments(struct kernel_state *kernel)
{
    for (uint32_t i = 0; i < kernel->count; i++)
        saved_call_free(kernel->arguments[i]);
    arena_give_cell(kernel->layout, kernel->layout_size);
    arena_give_cell(kernel->arguments, kernel->capacity * sizeof *kernel->arguments);
}

void object_hold(struct live_object *object)
{
    object->holders++;
}

void object_let_go(struct live_object *object)
{
    if (!object || --object->holders > 0)
        return;

    unlink_object(object);
    if (object->kind == OBJECT_KERNEL)
        free_arguments(&object->kernel);

    while (object->calls) {
        struct saved_call *saved = object->calls;
        object->calls = saved->next;
        saved_call_free(saved);
    }
    arena_give_cell(object, sizeof *object);
}

void object_retain(struct live_object *object)
{
    if (object->references++ == 0)
        object_hold(object);
}

void object_release(struct live_object *object)
{
    if (--object->references > 0)
        return;

    if (object->kind == OBJECT_MAPPING) {
        object_let_go(object);
        return;
    }

    objects_generation++;
    struct live_object **place = &table.released[table.releases++ % REMEMBERED_RELEASES];
    object_let_go(*place);
    *place = object;
}

static size_t saved_call_size(const struct journal_record *record)
{
    return offsetof(struct saved_call, record) + record->size;
}

struct saved_call *saved_call_new(const struct journal_record *record, struct block **details)
{
    struct saved_call *saved = arena_take_cell(saved_call_size(record));
    if (!saved)
        return NULL;

    memcpy(&saved->record, record, record->size);
    if (details)
        arena_move_blocks(details, &saved->details);
    return saved;
}

void saved_call_hold(struct saved_call *saved, struct live_object *object)
{
    struct hold *hold = object ? arena_take_cell(sizeof *hold) : NULL;
    if (!hold)
        return;

    *hold = (struct hold){saved->holds, object};
    saved->holds = hold;
    object_hold(object);
}

void saved_call_free(struct saved_call *saved)
{
    if (!saved)
        return;

    while (saved->holds) {
        struct hold *hold = saved->holds;
        saved->holds = hold->next;
        object_let_go(hold->object);
        arena_give_cell(hold, sizeof *hold);
    }

    /* Logs and checkpoints still refer to them. */
    log_adopt(&saved->details);
    arena_give_cell(saved, saved_call_size(&saved->record));
}

const struct journal_record *object_saved_call(const struct live_object *object, int call)
{
    const struct saved_call *saved = object ? object->calls : NULL;
    while (saved && saved->record.call != call)
        saved = saved->next;
    return saved ? &saved->record : NULL;
}
