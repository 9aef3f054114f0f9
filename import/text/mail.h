/* Takes the texts and the report files out of a mail or an mbox, decoded. */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"

/* One text part or attachment. All but `text` come from its mail, and may be missing. */
struct letter {
    char *text; /* UTF-8 */
    int64_t time;
    char *subject;
    char *message_id;
};

struct attachment {
    char *name;
    GBytes *contents;
};

struct mail {
    LIST_OF(struct letter) letters;
    LIST_OF(struct attachment) report_files;
};

/* Adds nothing where the bytes are no mail. */
MUST_CHECK struct error *mail_read(GBytes *input, struct mail *mail);

void mail_clear(struct mail *mail);
