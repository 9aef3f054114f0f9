/*
 * What waits for what. A command waits for the events of its wait list, and for earlier commands of
 * its queue: all of them in a queue that keeps order, else only the barriers.
 */
#pragma once

#include "core/model/index.h"

bool model_is_in_order(const struct model *model, uint32_t queue, uint64_t number);

/* Whether the command or wait comes after every earlier command of its queue. */
bool model_waits_for_queue(const struct model *model, const struct call *call);

/* Whether the host knew at `number` that the command was over, by a wait that had returned. */
bool model_seen_complete(const struct model *model, const struct call *command, uint64_t number);

/*
 * All that some calls wait for, directly or not, in linear time. Both arrays go by the calls'
 * indices. The result has each of those calls itself; for a command that they depend on, or the
 * maker of a user event, the latest call that waits for it on the way there; and else NULL. The
 * caller frees it.
 */
const struct call **model_waiters(const struct model *model, const bool *from);

/* Whether `first` is over before `second` starts, on any driver. It takes linear time. */
bool model_happens_before(const struct model *model, const struct call *first,
                          const struct call *second);

/* Whether it is an event that the host must signal, and has made but not signalled at `number`. */
bool model_is_unset_event(const struct model *model, uint32_t event, uint64_t number);

/* Whether there is any such event. A wait that is added there might never end. */
bool model_has_unset_events(const struct model *model, uint64_t number);

void model_index_order(struct model *model);
