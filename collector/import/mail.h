/* Takes the texts out of a mail or an mbox, decoded. */
#pragma once

#include "core/error.h"
#include "core/list.h"

/* One text part or attachment. All but `text` come from its mail, and may be missing. */
struct letter {
    GBytes *text;
    int64_t time;
    char *subject;
    char *message_id;
};

struct letters {
    struct letter *items;
    size_t count;
};

/* Adds none where the bytes are no mail. */
MUST_CHECK struct error *letters_of_mail(GBytes *input, struct letters *letters);

void letters_clear(struct letters *letters);

/* Text with no headers, decoded where it is UTF-16 or was copied out of a mail's source. */
GBytes *bare_text_decode(GBytes *input);
