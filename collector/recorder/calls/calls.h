/* The steps of one recorded call: stage it, forward it, note what it did, and log it. */
#pragma once

#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/journal/pending_record.h"

/* Makes the driver's call with these arguments. A status comes back sign-extended. */
typedef uint64_t call_forwarder(const uint64_t *words);

struct invocation {
    call_id id;
    uint64_t *words; /* callbacks and outputs may be replaced in them */
    call_forwarder *forward;
    const void *caller; /* the wrapper's return address */
};

/* Whether a launch has been accepted yet. */
extern atomic_bool calls_have_launched;

/* For a thread that has entered, and leaves it. */
uint64_t calls_record(struct thread *thread, const struct invocation *call);

/* After a call has failed, or an event was found to have: a device's fault, or a failure. */
void calls_check_failure(const struct journal_record *record, bool waited);

/* Gives the record its sites. */
static inline void calls_locate(const struct pending_record *pending, const void *caller)
{
    pending->record->site = sites_native(pending->thread, caller);
    pending->record->python_site = sites_python();
}

/* The same, for a call that loops repeat. */
static inline void calls_locate_again(const struct pending_record *pending, const void *caller,
                                      struct site_memo *memo)
{
    pending->record->site = sites_native_again(pending->thread, caller, memo);
    pending->record->python_site = sites_python();
}
