/* What the recorder does for programs beyond noting the calls. */
#pragma once

#include "collector/recorder/journal/pending_record.h"
#include "source/includes/pack.h"

/* Before a build: the headers that the source includes, and the options from the environment. */
void programs_attach_inputs(struct pending_record *pending);

/* For the source cache. False unless the program has a source and was built by such a call. */
bool programs_pack_origin(uint64_t program, call_id built_by, struct pack *origin);

/* The headers, for a call that is given one string of source and builds it at once. */
void programs_attach_own_headers(struct pending_record *pending);
