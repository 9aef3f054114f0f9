/*
 * Finds where a CPU device keeps a buffer whose contents were not copied, so that the handler can
 * read them out of the dying process. Mapping the buffer once gives the address that kernels use.
 */
#pragma once

#include "collector/recorder/objects/objects.h"

/* Under the lock. The object may be NULL. */
void storage_want(struct live_object *object);

/* From the first loss of contents on, kernels may carry it into any buffer that a command uses. */
extern bool storage_follows_commands;

/* These need the lock too. An offer, for such a buffer, is taken where the time is left. */
void storage_note_loss(void);
void storage_offer(struct live_object *whole);

bool storage_is_wanted(void);

/* Before the application's own command on this queue, while other threads are paused. */
void storage_find(uint64_t queue);
