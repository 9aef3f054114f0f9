#include "collector/recorder/attachments/contents.h"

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
    if (block ? !peek_into_journal(block->bytes, pointer, size)
              : !peek_sample(pointer, size, &data.sample)) {
        pending_attach_unreadable(pending, subject);
        return;
    }

    if (block) {
        data.offset = session_offset(block->bytes);
        pending->kept += size;
    } else {
        LOCK_SCOPE;
        storage_note_loss();
        pending->skipped += size;
    }
    record_attach_data(pending->record, subject, data);
}
