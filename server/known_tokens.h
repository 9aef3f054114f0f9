/*
 * The submit tokens that were valid within the last second. Asking the database would wait for
 * every commit, so a submission is let in on this, and its token is checked as it is stored.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct known_tokens {
    GMutex lock;
    GHashTable *secrets; /* their digests */
    gint64 expires;
};

void known_tokens_clear(struct known_tokens *known);

void known_tokens_add(struct known_tokens *known, const char *secret);
bool known_tokens_have(struct known_tokens *known, const char *secret);
