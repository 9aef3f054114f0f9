#include "collector/recorder/attachments/results.h"

#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/journal/layouts.h"
#include "collector/recorder/objects/queues.h"

enum {
    MOST_UNFINISHED = 64,
    BUDGET_SHARE = 8, /* results may take an eighth, so that they push out no calls */
};

struct unfinished_read {
    uint64_t began;
    uint64_t address;
    size_t size;
    uint64_t queue;
    uint64_t event;
};

static PER_JOURNAL struct unfinished_read reads[MOST_UNFINISHED];
static PER_JOURNAL size_t read_count;
static PER_JOURNAL size_t bytes_kept;

static void keep(const struct pending_record *wait, const struct unfinished_read *read)
{
    struct pending_record pending;
    if (read->size > session.budget / BUDGET_SHARE - bytes_kept ||
        !pending_open_at(&pending, wait->thread, pending_top(wait), CALL_hostWrite, &read->address,
                         1))
        return;

    bytes_kept += read->size;
    pending.record->flags |= RECORD_RESULTS;
    pending.record->result = read->began;
    contents_attach(&pending, hostWrite_pointer, (const void *)read->address, read->size);
    pending_commit_stand_in(&pending);
}

/* Its `size` is 0 unless the call brings one stretch of device memory to the host. */
static struct unfinished_read read_of(const struct journal_record *record)
{
    const struct layout *layout = &layouts[record->call];
    const uint64_t *event = layout->event == API_NONE ? NULL : (void *)record->words[layout->event];
    struct unfinished_read read = {record->began, .queue = record->words[layout->queue],
                                   .event = event ? *event : 0};

    const struct live_object *mapping =
        record_has(record, EFFECT_MAP) ? objects_find_live(record->result, OBJECT_MAPPING) : NULL;
    if (mapping && !mapping->mapping.written) {
        read.address = record->result;
        read.size = record_word(record, MEANS_SIZE);
    } else if (layout->writes_pointer && !objects_find_svm(record_word(record, MEANS_TO))) {
        const struct journal_attachment *extent =
            record_attachment(record, api_find_meaning(record->call, MEANS_TO));
        read.address = record_word(record, MEANS_TO);
        if (extent && extent->form == FORM_DATA)
            read.size = ((const struct journal_data *)extent->payload)->size;
    }
    return read;
}

/* A later read takes the place of earlier ones into the same memory. */
static void add_read(struct unfinished_read read)
{
    size_t kept = 0;
    for (size_t i = 0; i < read_count; i++) {
        if (reads[i].address >= read.address + read.size ||
            read.address >= reads[i].address + reads[i].size)
            reads[kept++] = reads[i];
    }

    read_count = kept;
    if (read.size > 0 && read_count < MOST_UNFINISHED)
        reads[read_count++] = read;
}

static bool has_ended(const struct unfinished_read *read, const struct journal_record *wait)
{
    const struct live_object *queue = objects_find(read->queue, OBJECT_QUEUE);
    if (read->began == wait->began || (queue && !queue->queue.busy))
        return true;
    if (wait->call == CALL_hostPoll)
        return read->event == wait->words[hostPoll_event];

    size_t size = 0;
    int position = api_find_meaning(wait->call, MEANS_WAIT_LIST);
    const uint64_t *events = position == API_NONE ? NULL : record_bytes(wait, position, &size);
    for (size_t i = 0; i < size / sizeof *events; i++) {
        if (events[i] == read->event)
            return true;
    }
    return false;
}

void results_note_call(const struct pending_record *pending, bool has_waited)
{
    const struct journal_record *record = pending->record;
    if (!session.is_whole || session.no_data)
        return;

    if (record_has(record, EFFECT_TRANSFER | EFFECT_MAP))
        add_read(read_of(record));

    for (size_t i = 0; has_waited && i < read_count; i++) {
        if (has_ended(&reads[i], record))
            keep(pending, &reads[i]);
    }

    /* Any wait, or a callback, may have told the application of the others' end. */
    bool sets_callback = record_has(record, EFFECT_CONFIGURE) && record_word(record, MEANS_EVENT);
    if (has_waited || sets_callback || record_has(record, EFFECT_UNMAP))
        read_count = 0;
}
