#include "collector/handler/reader/records.h"

static int word_count_of(int call)
{
    if (call == RECORD_OBJECT)
        return OBJECT_WORDS;
    if (call == RECORD_STORAGE)
        return STORAGE_WORDS;
    return call < api_call_count ? api_calls[call].parameter_count : -1;
}

/* Takes the first record off `rest`, which is aligned. NULL at the end or at damage. */
static const struct journal_record *take_record(struct slice *rest)
{
    const struct journal_record *record = (const void *)rest->bytes;
    if (rest->size < sizeof *record || record->size > rest->size ||
        record->size % sizeof(uint64_t) != 0 || record->word_count != word_count_of(record->call) ||
        record->size < sizeof *record + record->word_count * sizeof(uint64_t))
        return NULL;

    *rest = (struct slice){rest->bytes + record->size, rest->size - record->size};
    return record;
}

/* The process may still be running, so nothing is checked where it could change afterwards. */
static struct slice copy_of(struct records *records, const void *bytes, size_t size)
{
    void *copy = g_memdup2(bytes, size);
    g_ptr_array_add(records->copies, copy);
    return (struct slice){copy, size};
}

/* What the repeats of one chain of chunks refer to. */
struct originals {
    GPtrArray *records;
    size_t repeated_bytes;
};

/* Takes the first repeat off `rest`, and gives the record that it stands for. NULL at damage. */
static const struct journal_record *take_repeat(struct slice *rest, struct originals *originals,
                                                struct records *records)
{
    const struct journal_repeat *repeat = (const void *)rest->bytes;
    size_t size = sizeof *repeat + repeat->tail_size;
    if (size > rest->size || size % sizeof(uint64_t) != 0 ||
        repeat->original >= originals->records->len)
        return NULL;

    const struct journal_record *original = originals->records->pdata[repeat->original];
    originals->repeated_bytes += original->size;
    if (repeat->tail_size > original->size - sizeof *original ||
        originals->repeated_bytes > MOST_REPEATED_BYTES)
        return NULL;

    struct journal_record *record = (void *)copy_of(records, original, original->size).bytes;
    record->began = repeat->marked_began & ~REPEAT_MARK;
    record->ended = record->began + repeat->duration;
    record->site = repeat->site;
    record->python_site = repeat->python_site;
    record->flags = repeat->flags;
    memcpy((char *)record + record->size - repeat->tail_size, repeat->tail, repeat->tail_size);

    *rest = (struct slice){rest->bytes + size, rest->size - size};
    return record;
}

static const struct journal_record *take_entry(struct slice *rest, struct originals *originals,
                                               struct records *records)
{
    const struct journal_repeat *repeat = (const void *)rest->bytes;
    if (rest->size >= sizeof *repeat && (repeat->marked_began & REPEAT_MARK))
        return take_repeat(rest, originals, records);

    const struct journal_record *record = take_record(rest);
    if (record)
        g_ptr_array_add(originals->records, (void *)record);
    return record;
}

static void read_chain(const struct journal_file *file, uint64_t offset, GHashTable *seen,
                       struct records *records, struct record_list *list)
{
    g_autoptr(GPtrArray) whole = g_ptr_array_new();
    struct originals originals = {.records = whole};

    while (offset) {
        const struct journal_chunk *chunk = journal_file_at(file, offset, sizeof *chunk);
        if (!chunk || offset % JOURNAL_CHUNK_SIZE != 0 || !g_hash_table_add(seen, (void *)offset)) {
            records->damaged = true;
            return;
        }

        offset = chunk->next;
        uint64_t used = chunk->used;
        struct slice rest = copy_of(records, chunk->records, MIN(used, sizeof chunk->records));
        for (const struct journal_record *record;
             (record = take_entry(&rest, &originals, records));)
            *list_add(record->call == RECORD_OBJECT ? &records->states : list) = record;

        /* After a gap, later repeats would count their way to the wrong records. */
        if (rest.size > 0) {
            records->damaged = true;
            originals.repeated_bytes = MOST_REPEATED_BYTES;
        }
    }
}

/* ---- Epochs */

static bool is_sealed(const struct journal *journal, const struct journal_epoch *epoch)
{
    for (uint32_t i = 0; i < MIN(epoch->seals, JOURNAL_SEALS); i++) {
        if (!journal->seals[i])
            return false;
    }
    return true;
}

static void read_epochs(const struct journal_file *file, struct records *records)
{
    const struct journal *journal = file->journal;
    uint32_t oldest = journal->oldest_epoch;
    uint32_t count = journal->newest_epoch - oldest + 1;
    if (count == 0 || count > JOURNAL_EPOCHS) {
        records->damaged = true;
        count = 1;
    }

    uint32_t start = 0;
    for (uint32_t i = 1; i < count; i++) {
        const struct journal_epoch *epoch = &journal->epochs[(oldest + i) % JOURNAL_EPOCHS];
        if (epoch->supersedes && is_sealed(journal, epoch))
            start = i;
    }

    const struct journal_epoch *first = &journal->epochs[(oldest + start) % JOURNAL_EPOCHS];
    records->starts_at_checkpoint = oldest + start > 0;
    records->checkpoint_is_sealed = is_sealed(journal, first);
    records->checkpoint_is_hasty = first->hasty;
    records->checkpoint_lacks_callbacks = first->lacks_callbacks;
    records->calls_before = first->calls_before;

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    read_chain(file, journal->inheritance, seen, records, &records->restores);
    read_chain(file, first->checkpoint, seen, records, &records->restores);
    for (uint32_t i = start; i < count; i++) {
        uint64_t log = journal->epochs[(oldest + i) % JOURNAL_EPOCHS].log;
        read_chain(file, log, seen, records, &records->calls);
    }
}

/* ---- Calls in flight */

static const struct journal_thread *thread_at(const struct journal_file *file, uint32_t index)
{
    const struct journal_thread *thread =
        journal_file_at(file, file->journal->threads[index], sizeof *thread);
    return thread && thread->id ? thread : NULL;
}

static uint32_t thread_count(const struct journal_file *file)
{
    uint32_t count = file->journal->thread_count;
    return MIN(count, JOURNAL_THREADS);
}

static struct slice stage_of(struct records *records, const struct journal_thread *thread)
{
    uint32_t used = thread->used;
    return copy_of(records, thread->stage, MIN(used, sizeof thread->stage));
}

static bool is_logged(const struct records *records, const struct journal_record *staged)
{
    for (size_t i = staged->ended ? records->calls.count : 0; i-- > 0;) {
        if (records->calls.items[i]->began == staged->began)
            return true;
    }
    return false;
}

static void add_in_flight(struct records *records, struct journal_record *record, bool chosen)
{
    /* A query takes no tick, and began after all that its thread did before. */
    if (record->began == 0)
        record->began = UINT64_MAX / 8;
    record->ended = 0;
    record->result = 0;
    record->status = 0;

    *list_add(&records->calls) = record;
    if (chosen)
        records->in_flight = record;
}

static void add_poll(struct records *records, const struct journal_thread *thread)
{
    struct journal_record *record = g_malloc0(sizeof *record + sizeof(uint64_t));
    g_ptr_array_add(records->copies, record);
    record->call = CALL_hostPoll;
    record->size = sizeof *record + sizeof(uint64_t);
    record->word_count = 1;
    record->words[hostPoll_event] = thread->polled;
    record->thread = thread->number;
    add_in_flight(records, record, true);
}

static void read_stage(struct records *records, const struct journal_thread *thread, bool chosen,
                       bool hangs)
{
    bool polls = chosen && hangs && thread->polled;
    struct slice rest = stage_of(records, thread);

    for (const struct journal_record *record; (record = take_record(&rest));) {
        if (record->call >= api_call_count || is_logged(records, record))
            continue;
        if (!record_has(record, EFFECT_QUERY) || (chosen && !polls))
            add_in_flight(records, (struct journal_record *)record, chosen);
    }

    if (polls && !records->in_flight)
        add_poll(records, thread);
    if (chosen)
        records->thread = thread->number;
}

/* ---- Order */

static int compare_began(const void *a, const void *b, void *unused)
{
    (void)unused;
    uint64_t first = (*(const struct journal_record *const *)a)->began;
    uint64_t second = (*(const struct journal_record *const *)b)->began;
    return (first > second) - (first < second);
}

static void sort(struct record_list *list)
{
    for (size_t i = 1; i < list->count; i++) {
        if (list->items[i]->began < list->items[i - 1]->began) {
            g_qsort_with_data(list->items, list->count, sizeof *list->items, compare_began, NULL);
            return;
        }
    }
}

/* Objects that one call made each carry its record. */
static void drop_duplicates(struct record_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct journal_record *record = list->items[i];
        const struct journal_record *last = kept ? list->items[kept - 1] : NULL;
        if (!last || last->size != record->size || memcmp(last, record, record->size) != 0)
            list->items[kept++] = record;
    }
    list->count = kept;
}

/* A write to an image's mapping was logged as a transfer, which belongs after the unmap. */
static void move_image_writes(struct record_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct journal_record *write = (struct journal_record *)list->items[i];
        if (write->call >= api_call_count || !record_has(write, EFFECT_TRANSFER) ||
            !(write->flags & RECORD_STAND_IN))
            continue;

        size_t next = i + 1;
        while (next < list->count && list->items[next]->thread != write->thread)
            next++;
        if (next < list->count) {
            write->began = list->items[next]->began + 1;
            write->ended = write->began;
        }
    }
    sort(list);
}

struct records records_gather(const struct journal_file *file, int thread_id, bool hangs)
{
    struct records records = {.thread = -1, .copies = g_ptr_array_new_with_free_func(g_free)};
    records.damaged = file->journal->magic != JOURNAL_MAGIC;
    read_epochs(file, &records);

    for (uint32_t i = 0; i < thread_count(file); i++) {
        const struct journal_thread *thread = thread_at(file, i);
        if (thread)
            read_stage(&records, thread, thread->id == thread_id, hangs);
    }

    sort(&records.restores);
    drop_duplicates(&records.restores);
    sort(&records.calls);
    move_image_writes(&records.calls);
    return records;
}

void records_clear(struct records *records)
{
    g_free(records->restores.items);
    g_free(records->states.items);
    g_free(records->calls.items);
    g_clear_pointer(&records->copies, g_ptr_array_unref);
}

enum blocking {
    NOT_BLOCKED,
    IN_A_CALL,
    POLLING,
    WAITING,
};

static enum blocking blocking_of(struct records *scratch, const struct journal_thread *thread)
{
    enum blocking blocking = thread->polled ? POLLING : NOT_BLOCKED;
    struct slice rest = stage_of(scratch, thread);

    for (const struct journal_record *record; (record = take_record(&rest));) {
        if (record->call >= api_call_count)
            continue;
        bool waits = record_has(record, EFFECT_WAIT) || record_word(record, MEANS_BLOCKING);
        blocking = MAX(blocking, waits ? WAITING : IN_A_CALL);
    }
    return blocking;
}

int records_blocked_thread(const struct journal_file *file)
{
    SCOPED(records) scratch = {.copies = g_ptr_array_new_with_free_func(g_free)};
    enum blocking most = NOT_BLOCKED;
    int id = 0;

    for (uint32_t i = 0; i < thread_count(file); i++) {
        const struct journal_thread *thread = thread_at(file, i);
        enum blocking blocking = thread ? blocking_of(&scratch, thread) : NOT_BLOCKED;
        if (blocking > most) {
            most = blocking;
            id = thread->id;
        }
    }
    return id;
}

struct attached records_attached(const struct journal_file *file,
                                 const struct journal_record *record, int subject)
{
    const struct journal_attachment *attachment = record_attachment(record, subject);
    if (!attachment)
        return (struct attached){0};
    if (attachment->form == FORM_INLINE)
        return (struct attached){
            .present = true, .size = attachment->length, .bytes = attachment->payload};
    if (attachment->form != FORM_DATA || attachment->length != sizeof(struct journal_data))
        return (struct attached){.present = true, .unreadable = true};

    const struct journal_data *data = (const void *)attachment->payload;
    return (struct attached){
        .present = true,
        .inexact = data->inexact,
        .size = data->size,
        .sample = data->sample,
        .bytes = journal_file_at(file, data->offset, data->size),
    };
}
