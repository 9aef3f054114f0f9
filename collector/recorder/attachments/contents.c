#include "collector/recorder/attachments/contents.h"

#include "collector/recorder/journal/copies.h"
#include "collector/recorder/journal/copy_budget.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/storage.h"

enum {
    LARGEST_TINY = 1 * KIB, /* costs little beside the call itself, so it is always kept */
    LARGEST_SMALL = 1 * MIB,
    /* What a copy must leave free, as fractions of the budget. */
    ROOM_AFTER_SMALL = 16,
    ROOM_AFTER_LARGE = 5,
};

static struct block *take_block(struct pending_record *pending, size_t size)
{
    LOCK_SCOPE;
    bool small = size <= LARGEST_SMALL;
    size_t reserve = session.budget / (small ? ROOM_AFTER_SMALL : ROOM_AFTER_LARGE);

    if (size > arena_room() || arena_room() - size < reserve)
        return NULL;
    if (!copy_budget_take(small ? FOR_SMALL_COPIES : FOR_LARGE_COPIES, size))
        return NULL;
    return arena_take_block(size, LIFETIME_EPOCH, &pending->contents);
}

static void note_loss(struct pending_record *pending, size_t size)
{
    LOCK_SCOPE;
    storage_note_loss();
    pending->skipped += size;
}

static bool attach_late(struct pending_record *pending, int subject, const void *pointer,
                        struct block *block)
{
    struct journal_data data = {.size = block->size};
    if (!pending->late || session.exact || session.is_whole ||
        !copy_start(block->bytes, pointer, data.size))
        return false;

    peek_sample(pointer, data.size, &data.sample);
    struct journal_data *attached = record_attach(pending->record, subject, FORM_DATA, sizeof data);
    *attached = data;
    *pending->late = (struct late_copy){attached, session_offset(block->bytes)};
    return true;
}

void contents_finish(struct pending_record *pending)
{
    struct journal_data *data = pending->late->data;
    if (!copy_finish())
        return note_loss(pending, data->size);

    data->offset = pending->late->offset;
    pending->kept += data->size;
}

void contents_attach(struct pending_record *pending, int subject, const void *pointer, size_t size)
{
    struct journal_data data = {.size = size};
    if (session.no_data) {
        record_attach_data(pending->record, subject, data);
        return;
    }

    if (size <= LARGEST_TINY && peek_is_readable(pointer, size)) {
        pending_attach(pending, subject, pointer, size);
        return;
    }

    struct block *block = take_block(pending, size);
    if (block && attach_late(pending, subject, pointer, block))
        return;
    if (block ? !copy_into_journal(block->bytes, pointer, size)
              : !peek_sample(pointer, size, &data.sample)) {
        pending_attach_unreadable(pending, subject);
        return;
    }

    if (block) {
        data.offset = session_offset(block->bytes);
        pending->kept += size;
    } else {
        note_loss(pending, size);
    }
    record_attach_data(pending->record, subject, data);
}
