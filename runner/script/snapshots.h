/* Adds the steps that copy device memory out of a replay, and into it. */
#pragma once

#include "runner/script/builder.h"

/* What the options ask for at this call, or NULL: also where it cannot be had. */
const struct snapshot_request *snapshots_request_for(const struct script_builder *builder,
                                                     const struct call *call);

void snapshots_add_before(struct script_builder *builder, const struct call *call,
                          const struct snapshot_request *request);
void snapshots_add_after(struct script_builder *builder, const struct call *call,
                         const struct snapshot_request *request);

/* Forgets what is known of the memory that the call may write. `request` may be NULL. */
void snapshots_note_call(struct script_builder *builder, const struct call *call,
                         const struct snapshot_request *request);

/* Reads all memory that is live at the end of the script. */
void snapshots_add_last(struct script_builder *builder);
