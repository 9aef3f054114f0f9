/* Takes the texts out of a mail or an mbox, decoded. */
#pragma once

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

/* None where the bytes are no mail. */
struct letters letters_of_mail(GBytes *input);

/* Bare text as a letter, decoded where it is UTF-16 or was copied out of a mail's source. */
struct letters letters_of_text(GBytes *input);

void letters_clear(struct letters *letters);
