#include "collector/recorder/attachments/host_writes.h"

#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/capture.h"
#include "collector/recorder/journal/copy_budget.h"
#include "collector/recorder/journal/layouts.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/storage.h"

enum {
    /* What it costs to check that memory is readable, in the bytes of the copy budget. */
    COMPARISON_OVERHEAD = 1 * KIB,
    /* Beyond these, SVM that is in use is doubted unseen, which costs nothing for each launch. */
    LARGEST_BUSY_COMPARISON = 64 * KIB,
    MOST_BUSY_COMPARISONS = 16,
    LARGEST_REFRESH = 1 * MIB,
};

PER_JOURNAL atomic_bool host_writes_are_followed;

struct launch {
    struct thread *thread;
    bool on_cpu;
};

/* False where the bytes were not kept. */
static bool log_write(struct thread *thread, const void *pointer, size_t size)
{
    struct pending_record pending;
    if (!pending_open(&pending, thread, CALL_hostWrite, (uint64_t[]){(uint64_t)pointer}))
        return false;

    contents_attach(&pending, hostWrite_pointer, pointer, size);
    pending_commit_stand_in(&pending);
    return pending.skipped == 0;
}

static void take_hash(struct live_object *object)
{
    struct memory_state *memory = &object->memory;
    memory->hashed = copy_budget_take(FOR_COMPARISONS, memory->size + COMPARISON_OVERHEAD) &&
                     peek_is_readable(memory->host, memory->size);
    if (memory->hashed)
        memory->hash = journal_hash(0, memory->host, memory->size);
}

static void close_mapping(struct thread *thread, uint64_t address, uint64_t queue)
{
    LOCK_SCOPE;
    struct live_object *mapping = objects_find_live(address, OBJECT_MAPPING);
    if (!mapping || !mapping->mapping.written ||
        api_captures[mapping->api]->log_mapping(thread, mapping, queue))
        return;

    if (!log_write(thread, (const void *)mapping->handle, mapping->mapping.size))
        storage_want(mapping->mapping.memory);
}

/* On a GPU, the host may reach coarse-grained SVM only while it is mapped. */
static bool host_can_write(const struct live_object *object, bool on_cpu)
{
    if (!object->memory.host || object->references == 0)
        return false;
    return object->kind == OBJECT_MEM || on_cpu || object->memory.is_fine_grained;
}

static void log_doubt(struct thread *thread, struct memory_state *memory)
{
    struct pending_record pending;
    if (!pending_open(&pending, thread, CALL_hostWrite, (uint64_t[]){(uint64_t)memory->host}))
        return;

    record_attach_data(pending.record, hostWrite_pointer, (struct journal_data){.inexact = true});
    pending_commit_stand_in(&pending);
    memory->doubted = true;
    storage_note_loss();
}

/* Coarse-grained SVM allows no such store, and a program that maps or copies it knows that. */
static bool takes_stores_while_busy(const struct live_object *object)
{
    return object->kind == OBJECT_SVM &&
           (!object->memory.is_managed || object->memory.is_fine_grained);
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
    struct pending_record pending;
    if (memory->size <= LARGEST_REFRESH && copy_budget_take(FOR_COMPARISONS, memory->size) &&
        pending_open(&pending, thread, CALL_hostWrite, (uint64_t[]){(uint64_t)memory->host})) {
        contents_attach(&pending, hostWrite_pointer, memory->host, memory->size);
        if (!pending.skipped) {
            pending_commit_stand_in(&pending);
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

    /* Where new SVM has no hash, whatever is in it is the host's. */
    bool is_new = object->kind == OBJECT_SVM && memory->queue == 0;
    if ((is_new || memory->hashed) && differs) {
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

    host_writes_are_followed = true;
    if (memory->kind == OBJECT_MEM || memory->memory.is_hashed_when_new)
        take_hash(memory);
}

void host_writes_before_launch(struct thread *thread, uint64_t queue_handle, uint64_t kernel)
{
    if (!host_writes_are_followed)
        return;

    LOCK_SCOPE;
    const struct live_object *queue = objects_find(queue_handle, OBJECT_QUEUE);
    struct launch launch = {thread, queue && queue->queue.on_cpu};
    bindings_visit_memory(objects_find(kernel, OBJECT_KERNEL), log_if_changed, &launch);
}

void host_writes_before_use(struct thread *thread, struct live_object *region)
{
    if (!host_writes_are_followed)
        return;

    log_if_changed(region, &(struct launch){thread, false});
    region->memory.queue = region->memory.queue ?: UINT64_MAX;
}

void host_writes_before_command(struct thread *thread, call_id id, const uint64_t *words)
{
    const struct layout *layout = &layouts[id];
    if (api_calls[id].effects & EFFECT_UNMAP)
        close_mapping(thread, words[api_find_meaning(id, MEANS_MEMORY)], words[layout->queue]);
    else if (api_calls[id].effects & EFFECT_LAUNCH)
        host_writes_before_launch(thread, words[layout->queue], words[layout->kernel]);
}

void host_writes_before_user_event(struct thread *thread)
{
    if (!host_writes_are_followed)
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

/* Where a launch's queue is not noted, any may be using the memory. */
static bool is_given_back(const struct live_object *object)
{
    const struct live_object *queue = queue_of_memory(object);
    if (object->memory.is_fine_grained && object->owner)
        return !queues_would_block_reads(false) && host_can_write(object, false);
    return queue && queue_is_idle(queue) && host_can_write(object, queue->queue.on_cpu);
}

static void take_back(enum object_kind kind)
{
    FOR_EACH_OBJECT (object, kind) {
        if (!object->memory.lent || !object->memory.host)
            continue;

        if (is_given_back(object)) {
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
    if (host_writes_are_followed) {
        take_back(OBJECT_MEM);
        take_back(OBJECT_SVM);
    }
}
