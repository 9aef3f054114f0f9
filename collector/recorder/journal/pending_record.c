#include "collector/recorder/journal/pending_record.h"

#include "collector/recorder/attachments/peek.h"
#include "collector/recorder/journal/log.h"

enum {
    LARGEST_INLINE = 4096
};

static bool fits_inline(const struct draft *draft, size_t size)
{
    return size <= LARGEST_INLINE &&
           draft_top(draft) + size + DRAFT_RESERVE <= sizeof draft->thread->shared.stage;
}

static struct block *take_details(struct draft *draft, size_t size)
{
    LOCK_SCOPE;
    return arena_take_block(size, LIFETIME_OBJECT, &draft->details);
}

void draft_attach(struct draft *draft, int subject, const void *bytes, size_t size)
{
    if (fits_inline(draft, size)) {
        void *payload = record_attach(draft->record, subject, FORM_INLINE, size);
        if (size > 0)
            memcpy(payload, bytes, size);
        return;
    }

    struct journal_data data = {.size = size};
    struct block *block = take_details(draft, size);
    if (block && session_fill(block->bytes, bytes, size))
        data.offset = session_offset(block->bytes);
    record_attach_data(draft->record, subject, data);
}

void draft_attach_checked(struct draft *draft, int subject, const void *pointer, size_t size)
{
    if (size <= session.budget && peek_is_readable(pointer, size))
        draft_attach(draft, subject, pointer, size);
    else
        draft_attach_unreadable(draft, subject);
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

void draft_commit(struct draft *draft)
{
    LOCK_SCOPE;
    log_append(draft->record);
    if (draft->contents || draft->details || draft->skipped) {
        log_adopt(&draft->contents);
        log_adopt(&draft->details);
        log_count_contents(draft->kept, draft->skipped);
    }

    draft->thread->shared.polled = 0;
    draft->thread->finished_event = 0;
}
