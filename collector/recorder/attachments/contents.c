#include "collector/recorder/attachments/contents.h"

#include "collector/recorder/attachments/peek.h"
#include "collector/recorder/checkpoints/storage.h"
#include "collector/recorder/journal/copy_budget.h"

enum {
    LARGEST_TINY = 1 * KIB, /* costs little beside the call itself, so it is always kept */
    LARGEST_SMALL = 1 * MIB,
    /* What a copy must leave free, as fractions of the budget. */
    ROOM_AFTER_SMALL = 16,
    ROOM_AFTER_LARGE = 5,
};

static struct block *take_block(struct draft *draft, size_t size)
{
    LOCK_SCOPE;
    bool small = size <= LARGEST_SMALL;
    size_t reserve = session.budget / (small ? ROOM_AFTER_SMALL : ROOM_AFTER_LARGE);

    if (size > arena_room() || arena_room() - size < reserve)
        return NULL;
    if (!ration_take(small ? RATION_SMALL_COPIES : RATION_LARGE_COPIES, size))
        return NULL;
    return arena_take_block(size, LIFETIME_EPOCH, &draft->contents);
}

void contents_attach(struct draft *draft, int subject, const void *pointer, size_t size)
{
    struct journal_data data = {.size = size};
    if (session.no_data) {
        record_attach_data(draft->record, subject, data);
        return;
    }

    if (size <= LARGEST_TINY && peek_is_readable(pointer, size)) {
        draft_attach(draft, subject, pointer, size);
        return;
    }

    struct block *block = take_block(draft, size);
    if (block ? !session_fill(block->bytes, pointer, size)
              : !peek_sample(pointer, size, &data.sample)) {
        draft_attach_unreadable(draft, subject);
        return;
    }

    if (block) {
        data.offset = session_offset(block->bytes);
        draft->kept += size;
    } else {
        LOCK_SCOPE;
        storage_note_loss();
        draft->skipped += size;
    }
    record_attach_data(draft->record, subject, data);
}
