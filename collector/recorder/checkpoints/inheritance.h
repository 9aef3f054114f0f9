/*
 * Hands a forked child what its parent's journal knows: the devices, and the records that rebuild
 * each object, without contents. They travel in private memory, as the parent's journal moves on.
 */
#pragma once

#include "collector/recorder/journal/session.h"

/* The three handlers of pthread_atfork(). */
void inheritance_prepare(void);
void inheritance_drop(void);
void inheritance_keep(void);

/* Under the lock, in a child whose own journal has just become the session's. */
void inheritance_adopt(void);
