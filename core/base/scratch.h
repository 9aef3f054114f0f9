/*
 * Temporary folders, which hold a user's source and data. Each is locked by the process that made
 * it, and named after its machine and boot, so that one which was left behind can be told from one
 * that is in use, even in a folder that several hosts share.
 */
#pragma once

#include "core/base/error.h"

struct scratch {
    char *path;
    int lock;
};

MUST_CHECK struct error *scratch_new(struct scratch **scratch);
void scratch_free(struct scratch *scratch); /* removes the folder */
DEFINE_AUTO(scratch)

/* Removes this user's folders whose makers on this machine are gone, each after `prepare`. */
void scratch_remove_abandoned(void (*prepare)(const char *path));
