#include "collector/recorder/attachments/host_writes.h"

#include "api/opencl/table/calls.h"
#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/attachments/peek.h"
#include "collector/recorder/checkpoints/storage.h"
#include "collector/recorder/journal/copy_budget.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/tracking.h"

enum {
    /* What it costs to check that memory is readable, in the bytes that rations count. */
    COMPARISON_OVERHEAD = 1 * KIB,
    /* Beyond these, SVM that is in use is doubted unseen, which costs nothing for each launch. */
    LARGEST_BUSY_COMPARISON = 64 * KIB,
    MOST_BUSY_COMPARISONS = 16,
    LARGEST_REFRESH = 1 * MIB,
};

static PER_JOURNAL atomic_bool following;

struct launch {
    struct thread *thread;
    bool on_cpu;
};

static void commit_stand_in(struct draft *draft)
{
    draft->record->flags |= RECORD_STAND_IN;
    draft_begin(draft);
    draft_end(draft);
    draft_commit(draft);
}

/* False where the bytes were not kept. */
static bool log_write(struct thread *thread, const void *pointer, size_t size)
{
    struct draft draft;
    if (!draft_open(&draft, thread, CALL_hostWrite, (uint64_t[]){(uint64_t)pointer}))
        return false;

    contents_attach(&draft, hostWrite_pointer, pointer, size);
    commit_stand_in(&draft);
    return draft.skipped == 0;
}

/* Another driver would map an image with other pitches, so the write becomes a transfer. */
static void log_image_write(struct thread *thread, const struct live_object *mapping,
                            uint64_t queue)
{
    const struct journal_record *map = object_deed(mapping, CALL_clEnqueueMapImage);
    const uint64_t words[API_MAX_PARAMETERS] = {
        [clEnqueueWriteImage_queue] = queue,
        [clEnqueueWriteImage_image] = map->words[clEnqueueMapImage_image],
        [clEnqueueWriteImage_origin] = map->words[clEnqueueMapImage_origin],
        [clEnqueueWriteImage_region] = map->words[clEnqueueMapImage_region],
        [clEnqueueWriteImage_row_pitch] = mapping->mapping.row_pitch,
        [clEnqueueWriteImage_slice_pitch] = mapping->mapping.slice_pitch,
        [clEnqueueWriteImage_pointer] = mapping->handle,
    };

    struct draft draft;
    if (!draft_open(&draft, thread, CALL_clEnqueueWriteImage, words))
        return;

    size_t size;
    const void *origin = record_bytes(map, clEnqueueMapImage_origin, &size);
    draft_attach(&draft, clEnqueueWriteImage_origin, origin, size);
    const void *region = record_bytes(map, clEnqueueMapImage_region, &size);
    draft_attach(&draft, clEnqueueWriteImage_region, region, size);

    contents_attach(&draft, clEnqueueWriteImage_pointer, (const void *)mapping->handle,
                    mapping->mapping.size);
    commit_stand_in(&draft);
}

static void take_hash(struct live_object *object)
{
    struct memory_state *memory = &object->memory;
    memory->hashed = ration_take(RATION_COMPARISONS, memory->size + COMPARISON_OVERHEAD) &&
                     peek_is_readable(memory->host, memory->size);
    if (memory->hashed)
        memory->hash = journal_hash(0, memory->host, memory->size);
}

static void close_mapping(struct thread *thread, struct live_object *mapping, uint64_t queue)
{
    struct live_object *whole = mapping->mapping.memory->memory.whole;
    if (object_deed(mapping, CALL_clEnqueueMapImage))
        log_image_write(thread, mapping, queue);
    else if (!log_write(thread, (const void *)mapping->handle, mapping->mapping.size))
        storage_want(whole);
}

/* On a GPU, the host may reach coarse-grained SVM only while it is mapped. */
static bool host_can_write(const struct live_object *object, bool on_cpu)
{
    if (!object->memory.host || object->references == 0)
        return false;
    return object->kind == OBJECT_MEM || on_cpu ||
           (object->memory.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

static void log_doubt(struct thread *thread, struct memory_state *memory)
{
    struct draft draft;
    if (!draft_open(&draft, thread, CALL_hostWrite, (uint64_t[]){(uint64_t)memory->host}))
        return;

    record_attach_data(draft.record, hostWrite_pointer, (struct journal_data){.inexact = true});
    commit_stand_in(&draft);
    memory->doubted = true;
    storage_note_loss();
}

/* Coarse-grained SVM allows no such store, and a program that maps or copies it knows that. */
static bool takes_stores_while_busy(const struct live_object *object)
{
    return object->kind == OBJECT_SVM &&
           (!object->memory.is_managed || (object->memory.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER));
}

/* Takes the hash anew. True too where that cannot tell. */
static bool may_have_changed(struct live_object *object)
{
    const struct memory_state *memory = &object->memory;
    bool was_hashed = memory->hashed;
    uint64_t earlier = memory->hash;
    take_hash(object);
    return !was_hashed || !memory->hashed || memory->hash != earlier;
}

/* A change may be a running kernel's as well as the host's, so a copy could not be trusted. */
static void doubt_if_changed(struct thread *thread, struct live_object *object)
{
    struct memory_state *memory = &object->memory;
    if (memory->size > LARGEST_BUSY_COMPARISON ||
        memory->busy_comparisons++ >= MOST_BUSY_COMPARISONS || may_have_changed(object))
        log_doubt(thread, memory);
}

/* For a change that may be all the kernels' own, so that zeros must not take its place. */
static void refresh(struct thread *thread, struct memory_state *memory)
{
    struct draft draft;
    if (memory->size <= LARGEST_REFRESH && ration_take(RATION_COMPARISONS, memory->size) &&
        draft_open(&draft, thread, CALL_hostWrite, (uint64_t[]){(uint64_t)memory->host})) {
        contents_attach(&draft, hostWrite_pointer, memory->host, memory->size);
        if (!draft.skipped) {
            commit_stand_in(&draft);
            memory->doubted = false;
            return;
        }
    }

    if (!memory->doubted)
        log_doubt(thread, memory);
}

static void log_if_changed(struct live_object *object, void *context)
{
    const struct launch *launch = context;
    struct memory_state *memory = &object->memory;
    if (!host_can_write(object, launch->on_cpu))
        return;
    if (memory->lent) {
        if (!memory->doubted && takes_stores_while_busy(object))
            doubt_if_changed(launch->thread, object);
        return;
    }

    bool differs = may_have_changed(object);
    memory->lent = true;

    /* New SVM has no hash, and whatever is in it is the host's. */
    bool is_new = object->kind == OBJECT_SVM && memory->queue == 0;
    if (is_new || (memory->hashed && differs)) {
        log_write(launch->thread, memory->host, memory->size);
        memory->doubted = false;
    } else if (!memory->hashed && !memory->doubted) {
        session.journal->flags |= JOURNAL_HOST_WRITES_MISSED;
        log_doubt(launch->thread, memory);
    } else if (memory->changed_while_lent) {
        refresh(launch->thread, memory);
    }
    memory->changed_while_lent = false;
}

void host_writes_follow(struct live_object *memory)
{
    if (session.no_data)
        return;

    following = true;
    if (memory->kind == OBJECT_MEM)
        take_hash(memory);
}

void host_writes_before_command(struct thread *thread, call_id id, const uint64_t *words)
{
    if (id == CALL_clEnqueueUnmapMemObject || id == CALL_clEnqueueSVMUnmap) {
        LOCK_SCOPE;
        struct live_object *mapping = tracking_mapping_of(id, words);
        if (mapping && mapping->mapping.written)
            close_mapping(thread, mapping, words[0]);
    } else if (following && (api_calls[id].effects & EFFECT_LAUNCH)) {
        LOCK_SCOPE;
        const struct live_object *queue = objects_find(words[clEnqueueTask_queue], OBJECT_QUEUE);
        struct launch launch = {thread, queue && queue->queue.on_cpu};
        bindings_visit_memory(objects_find(words[clEnqueueTask_kernel], OBJECT_KERNEL),
                              log_if_changed, &launch);
    }
}

void host_writes_before_user_event(struct thread *thread)
{
    if (!following)
        return;

    LOCK_SCOPE;
    FOR_EACH_OBJECT (region, OBJECT_SVM) {
        const struct live_object *queue = region->memory.lent ? queue_of_memory(region) : NULL;
        if (!queue || !host_can_write(region, queue->queue.on_cpu) ||
            !takes_stores_while_busy(region) || !may_have_changed(region))
            continue;

        /* Commands that do not wait for the event may be at work on it. */
        refresh(thread, &region->memory);
        if (!region->memory.doubted)
            log_doubt(thread, &region->memory);
    }
}

static void take_back(enum object_kind kind)
{
    FOR_EACH_OBJECT (object, kind) {
        if (!object->memory.lent || !object->memory.host)
            continue;

        const struct live_object *queue = queue_of_memory(object);
        if (queue && queue_is_idle(queue) && host_can_write(object, queue->queue.on_cpu)) {
            object->memory.lent = false;
            object->memory.busy_comparisons = 0;
            bool differs = may_have_changed(object);
            object->memory.changed_while_lent |=
                takes_stores_while_busy(object) && (differs || object->memory.doubted);
        }
    }
}

void host_writes_after_wait(void)
{
    if (following) {
        take_back(OBJECT_MEM);
        take_back(OBJECT_SVM);
    }
}
