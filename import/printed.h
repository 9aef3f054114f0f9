/* What stands in a text just before a crash: mostly the last that the program printed. */
#pragma once

#include "import/text/span.h"

struct printed {
    char *text;          /* its lines, with " | " between them; or NULL */
    char *finding;       /* the last of those lines, where they read as an error; or NULL */
    bool follows_prompt; /* so they come from a run of their own */
};

/* `before` ends where the crash starts. What debuggers and shells say of their own is left out. */
struct printed printed_in(struct span before);
void printed_clear(struct printed *printed);

/* Whether another run starts in the text. */
bool printed_has_prompt(struct span text);

/*
 * Whether two such texts, of which either may be NULL, come from different runs. Mail adds prose
 * before a text and breaks its lines, so only their ends count, without blanks.
 */
bool printed_texts_differ(const char *earlier, const char *later);
