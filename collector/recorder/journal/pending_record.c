#include "collector/recorder/journal/pending_record.h"

#include "collector/recorder/journal/copies.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/journal/peek.h"

enum {
    LARGEST_INLINE = 4096
};

static bool fits_inline(const struct pending_record *pending, size_t size)
{
    return size <= LARGEST_INLINE &&
           pending_top(pending) + size + RECORD_RESERVE <= sizeof pending->thread->shared.stage;
}

static struct block *take_details(struct pending_record *pending, size_t size)
{
    LOCK_SCOPE;
    return arena_take_block(size, LIFETIME_OBJECT, &pending->details);
}

void pending_attach(struct pending_record *pending, int subject, const void *bytes, size_t size)
{
    if (fits_inline(pending, size)) {
        void *payload = record_attach(pending->record, subject, FORM_INLINE, size);
        if (size > 0)
            memcpy(payload, bytes, size);
        return;
    }

    struct journal_data data = {.size = size};
    struct block *block = take_details(pending, size);
    if (block && copy_into_journal(block->bytes, bytes, size))
        data.offset = session_offset(block->bytes);
    record_attach_data(pending->record, subject, data);
}

void pending_attach_checked(struct pending_record *pending, int subject, const void *pointer,
                            size_t size)
{
    if (size <= session.budget && peek_is_readable(pointer, size))
        pending_attach(pending, subject, pointer, size);
    else
        pending_attach_unreadable(pending, subject);
}

const void *record_bytes(const struct journal_record *record, int subject, size_t *size)
{
    const struct journal_attachment *attachment = record_attachment(record, subject);
    *size = 0;
    if (!attachment || attachment->form == FORM_UNREADABLE)
        return NULL;

    if (attachment->form == FORM_INLINE) {
        *size = attachment->length;
        return attachment->payload;
    }

    const struct journal_data *data = (const void *)attachment->payload;
    *size = data->offset ? data->size : 0;
    return session_at(data->offset);
}

void pending_commit(struct pending_record *pending)
{
    LOCK_SCOPE;
    log_append(pending->record);
    if (pending->contents || pending->details || pending->skipped) {
        log_adopt(&pending->contents);
        log_adopt(&pending->details);
        log_count_contents(pending->kept, pending->skipped);
    }
    pending_forget_polls(pending->thread);
}

void pending_commit_stand_in(struct pending_record *pending)
{
    pending->record->flags |= RECORD_STAND_IN;
    pending_begin(pending);
    pending_end(pending);
    pending_commit(pending);
}
