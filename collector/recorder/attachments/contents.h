/* Keeps the bytes that an application hands to a driver, as far as room and time allow. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Attaches the bytes, or else their size and a sample, or else that they are unreadable. */
void contents_attach(struct pending_record *pending, int subject, const void *pointer, size_t size);
