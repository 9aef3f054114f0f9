/* Where each object comes from, and how long it lives. */
#pragma once

#include "core/model/index.h"

/* Never NULL: all is 0 for an unknown object. A kernel's `parent` is its program, a clone's too. */
const struct object_facts *model_object(const struct model *model, uint32_t id);

/*
 * The call that dropped the application's last reference to the object, or freed it; NULL where it
 * is still held at `number`. An object that no call made, or that a query gave, never ends.
 */
const struct call *model_ended_by(const struct model *model, uint32_t id, uint64_t number);

/* Whether the trace has made it by `number`, and it has not ended. */
bool model_is_live(const struct model *model, uint32_t id, uint64_t number);

/*
 * Whether it has ended, but objects made from it have not. A query may then return it, and a retain
 * make it live again.
 */
bool model_is_kept_alive(const struct model *model, uint32_t id, uint64_t number);

/* Whether it is a device that is no part of another. */
bool model_is_root_device(const struct model *model, uint32_t id);

void model_index_objects(struct model *model);
