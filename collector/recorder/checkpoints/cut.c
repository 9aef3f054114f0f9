#include "collector/recorder/checkpoints/cut.h"

#include "collector/recorder/capture.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/callbacks.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/storage.h"

enum {
    BESIDE_INPUTS = 16 * MIB /* for memory that inputs may point to */
};

/* One memory object's read. It holds the object until the checkpoint is sealed. */
struct read {
    struct read *next;
    struct live_object *memory;
    struct live_object *queue;
    struct journal_data *data;
};

struct cut {
    struct journal_epoch epoch;
    struct chain chain;
    size_t largest; /* contents that are larger stay behind */
    size_t limit;
    size_t copied;
    bool must_supersede;
    bool wants_inputs;
    bool reads;
    bool lossy;
    bool failed;
    struct readback_queue queues[JOURNAL_SEALS];
};

/* The driver may still be writing to its blocks, so they outlast even its epoch. */
static PER_JOURNAL struct {
    uint32_t seals;
    uint32_t epoch;
    struct read *reads;
    struct block *blocks;
} open_cut;

static const enum object_kind memory_kinds[] = {OBJECT_MEM, OBJECT_SVM};

#define FOR_EACH_MEMORY(object)                                                                    \
    for (size_t kind = 0; kind < sizeof memory_kinds / sizeof *memory_kinds; kind++)               \
        FOR_EACH_OBJECT (object, memory_kinds[kind])

/* ---- What can be read */

/* A buffer that the application has released lives on in those made from it. */
static bool has_contents(const struct live_object *object)
{
    if (object->memory.whole != object || object->memory.size == 0 || session.no_data)
        return false;
    if (object->references > 0 || object->kind == OBJECT_SVM)
        return object->references > 0;

    FOR_EACH_OBJECT (part, OBJECT_MEM) {
        if (part->memory.whole == object && part->references > 0)
            return true;
    }
    return false;
}

/*
 * The last queue to use memory comes after all its writers. Unused memory can be read on any, and
 * best on an idle one, which can_read() may ask for.
 */
static struct live_object *queue_for(const struct live_object *object)
{
    struct live_object *last = queue_of_memory(object);
    if (last)
        return last;

    struct live_object *busy = NULL;
    FOR_EACH_OBJECT (queue, OBJECT_QUEUE) {
        if (queue->context != object->context || queue->references == 0 || queue->queue.on_device)
            continue;
        if (queue_is_idle(queue))
            return queue;
        busy = queue;
    }
    return busy;
}

static bool can_read(const struct live_object *object)
{
    const struct memory_state *memory = &object->memory;
    const struct live_object *queue = queue_for(object);
    if (!queue || object->references == 0)
        return false;
    if (!memory->host || queue->queue.reads_block)
        return true;

    /* The application may free its memory once its own commands are done, or have freed it. */
    return (queue_is_idle(queue) || session.exact) &&
           (object->kind == OBJECT_SVM || peek_is_readable(memory->host, memory->size));
}

static size_t bytes_up_to(size_t largest)
{
    size_t total = 0;
    FOR_EACH_MEMORY (object) {
        if (object->memory.size <= largest && has_contents(object))
            total += object->memory.size;
    }
    return total;
}

bool cut_can_be_whole(size_t limit)
{
    if (bytes_up_to(SIZE_MAX) > limit)
        return false;

    FOR_EACH_MEMORY (object) {
        if (has_contents(object) && (!can_read(object) || object->memory.open_mappings > 0))
            return false;
    }
    return true;
}

/* ---- Writing the checkpoint */

static bool keeps_contents(const struct live_object *object)
{
    return (object->kind == OBJECT_MEM || object->kind == OBJECT_SVM) && has_contents(object);
}

/* Its state comes last, and ends with the place for its contents if it keeps any. */
static void visit_object(const struct live_object *object, record_visitor *visit, void *context)
{
    for (const struct saved_call *saved = object->calls; saved; saved = saved->next)
        visit(&saved->record, context);

    for (size_t i = 0; object->kind == OBJECT_KERNEL && i < object->kernel.count; i++) {
        if (object->kernel.arguments[i])
            visit(&object->kernel.arguments[i]->record, context);
    }

    bool with_contents = keeps_contents(object);
    const struct live_object *queue = with_contents ? queue_for(object) : NULL;
    const uint64_t words[OBJECT_WORDS] = {object->handle, object->kind, object->references,
                                          queue ? queue->handle : 0};
    uint64_t space[RECORD_RESERVE / sizeof(uint64_t)];
    struct journal_record *state = record_start(space, RECORD_OBJECT, words, OBJECT_WORDS);
    state->began = object->born;
    if (with_contents)
        record_attach_data(state, ABOUT_RESULT, (struct journal_data){.size = object->memory.size});
    visit(state, context);
}

void cut_visit_records(record_visitor *visit, void *context)
{
    for (int kind = OBJECT_DEVICE; kind < OBJECT_CALLBACK; kind++) {
        FOR_EACH_OBJECT (object, kind)
            visit_object(object, visit, context);
    }
}

static void write_record(const struct journal_record *record, void *context)
{
    struct cut *cut = context;
    cut->failed |= !chain_append(&cut->chain, record);
}

/* False where the checkpoint has no seal left for another queue. */
static bool include_queue(struct cut *cut, const struct live_object *queue)
{
    for (uint32_t i = 0; i < cut->epoch.seals; i++) {
        if (cut->queues[i].handle == queue->handle)
            return true;
    }
    if (cut->epoch.seals == JOURNAL_SEALS)
        return false;

    cut->queues[cut->epoch.seals++] = (struct readback_queue){
        .api = queue->api,
        .handle = queue->handle,
        .context = queue->context,
        .out_of_order = queue->queue.out_of_order,
        .blocks = queue->queue.reads_block,
        .finishes = queue_is_idle(queue) || session.exact,
    };
    return true;
}

static bool plan_read(struct cut *cut, struct live_object *object, struct journal_data *data)
{
    size_t size = object->memory.size;
    struct live_object *queue = queue_for(object);
    bool is_wanted = size <= cut->largest || (cut->wants_inputs && object->memory.is_input);
    if (!cut->reads || !is_wanted || size > cut->limit - cut->copied || !can_read(object) ||
        !include_queue(cut, queue))
        return false;

    const struct block *block = arena_take_block(size, LIFETIME_EPOCH, &open_cut.blocks);
    struct read *read = block ? arena_take_cell(sizeof *read) : NULL;
    if (!read)
        return false;

    *read = (struct read){open_cut.reads, object, queue, data};
    open_cut.reads = read;
    object_hold(object);
    object_hold(queue);

    data->offset = session_offset(block->bytes);
    data->inexact = object->memory.open_mappings > 0;
    object->memory.copy = data;
    object->memory.doubted = false;
    object->memory.queue = queue->serial;
    cut->copied += size;
    return true;
}

static void write_object(struct cut *cut, struct live_object *object)
{
    visit_object(object, write_record, cut);
    if (cut->failed || !keeps_contents(object))
        return;

    struct journal_chunk *chunk = cut->chain.last;
    if (!plan_read(cut, object, (struct journal_data *)(chunk->records + chunk->used) - 1)) {
        cut->lossy = true;
        storage_note_loss();
        storage_want(object);
    }
}

static void forget_reads(void)
{
    while (open_cut.reads) {
        struct read *read = open_cut.reads;
        open_cut.reads = read->next;
        read->memory->memory.copy = NULL;
        object_let_go(read->memory);
        object_let_go(read->queue);
        arena_give_cell(read, sizeof *read);
    }
}

static bool open_epoch(struct cut *cut)
{
    cut->chain.first = &cut->epoch.checkpoint;
    for (int kind = OBJECT_DEVICE; kind < OBJECT_CALLBACK; kind++) {
        FOR_EACH_OBJECT (object, kind)
            write_object(cut, object);
    }

    if (cut->failed) {
        chain_give(&cut->epoch.checkpoint);
        return false;
    }

    cut->epoch.lacks_callbacks = callbacks_are_pending();
    cut->epoch.supersedes =
        cut->must_supersede || (cut->reads && (!cut->lossy || log_usage()->lossy));
    log_open_epoch(cut->epoch, cut->lossy);
    return true;
}

void cut_without_contents(void)
{
    /* The open checkpoint's records may be freed with its epoch. */
    forget_reads();
    open_epoch(&(struct cut){.epoch.hasty = true});
}

static bool plan(struct cut *cut)
{
    LOCK_SCOPE;
    if (cut_is_open() || log_epoch_count() == JOURNAL_EPOCHS)
        return false;

    cut->reads = !queues_have_user_events();
    cut->epoch.hasty = !cut->reads;
    size_t share = cut->wants_inputs ? BESIDE_INPUTS : cut->limit;
    cut->largest = SIZE_MAX;
    while (bytes_up_to(cut->largest) > share)
        cut->largest = (cut->largest < share ? cut->largest / 2 : share - 1);

    /* Earlier calls may go only once their commands are done, whatever memory those use. */
    FOR_EACH_OBJECT (queue, OBJECT_QUEUE) {
        if (cut->reads && queue->references > 0 && !queue_is_idle(queue))
            cut->epoch.hasty |= !include_queue(cut, queue);
    }

    for (int i = 0; i < JOURNAL_SEALS; i++)
        session.journal->seals[i] = 0;

    if (!open_epoch(cut)) {
        forget_reads();
        arena_give_blocks(&open_cut.blocks);
        return false;
    }
    open_cut.seals = cut->epoch.seals;
    open_cut.epoch = session.journal->newest_epoch;
    return true;
}

/* ---- Reading */

static void read_on_queue(const struct readback_queue *queue, _Atomic uint64_t *seal)
{
    const struct api_capture *capture = api_captures[queue->api];
    if (pause_holds())
        capture->keep_order(queue);

    for (const struct read *read = open_cut.reads; read; read = read->next) {
        if (read->queue->handle != queue->handle)
            continue;
        if (!pause_holds() ||
            !capture->read_back(queue, read->memory, session_at(read->data->offset)))
            read->data->offset = 0;
    }

    /* With no seal the blocks are never reused, which is safe. */
    if (pause_holds())
        capture->seal(queue, seal);
}

static size_t make_cut(struct cut *cut)
{
    if (!plan(cut))
        return 0;

    /* Where memory's last queue is not known, all must have ended before any reads. */
    for (uint32_t i = 0; i < cut->epoch.seals && cut->epoch.seals > 1; i++) {
        if (cut->queues[i].blocks && pause_holds())
            api_captures[cut->queues[i].api]->keep_order(&cut->queues[i]);
    }
    for (uint32_t i = 0; i < cut->epoch.seals; i++)
        read_on_queue(&cut->queues[i], &session.journal->seals[i]);
    return cut->copied;
}

size_t cut_with_contents(size_t limit, bool must_supersede)
{
    return make_cut(
        &(struct cut){.limit = limit > 0 ? limit : 1, .must_supersede = must_supersede});
}

void cut_with_inputs(size_t limit)
{
    make_cut(&(struct cut){.limit = limit, .must_supersede = true, .wants_inputs = true});
}

bool cut_is_open(void)
{
    return open_cut.seals > 0;
}

static bool is_sealed(void)
{
    for (uint32_t i = 0; i < open_cut.seals; i++) {
        if (!session.journal->seals[i])
            return false;
    }
    return true;
}

void cut_check_seals(void)
{
    if (!cut_is_open() || !is_sealed())
        return;

    struct journal_epoch *epoch = log_epoch(open_cut.epoch);
    for (const struct read *read = open_cut.reads; read; read = read->next) {
        if (read->data->inexact || !read->data->offset)
            epoch->supersedes = false;
    }
    if (open_cut.epoch >= session.journal->oldest_epoch)
        epoch->seals = 0;

    forget_reads();
    log_adopt(&open_cut.blocks);
    open_cut.seals = 0;
}
