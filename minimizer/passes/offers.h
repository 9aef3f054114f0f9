/*
 * Remembers which changes have been offered, so that a pass can keep no state: it walks all that it
 * could change, and makes a candidate of the first change that is new.
 */
#pragma once

#include "core/base/scope.h"

struct offers;

struct offers *offers_new(void);
void offers_free(struct offers *offers);
DEFINE_AUTO(offers)

/* Starts a walk of one pass. */
void offers_begin_walk(struct offers *offers, const char *pass);

/*
 * Notes the change, and tells whether it is new. Its key should outlast changes elsewhere in the
 * trace. Equal keys in one walk are told apart by their order.
 */
bool offers_add(struct offers *offers, uint64_t key);

size_t offers_count(const struct offers *offers);

/* Makes all but the first `count` new again. */
void offers_rewind(struct offers *offers, size_t count);

/* Makes the offer at that position stay old, whatever is rewound. */
void offers_retire(struct offers *offers, size_t position);
