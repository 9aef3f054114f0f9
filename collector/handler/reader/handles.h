/*
 * Turns the addresses in records into objects. Records come in order, and an address stands for the
 * last object that was made there.
 */
#pragma once

#include "collector/handler/reader/reading.h"

struct handles *handles_new(void);
void handles_free(struct handles *handles);

/* The record's call has made an object at the address. */
uint32_t handles_make(struct reading *reading, const struct journal_record *record,
                      enum object_kind kind, uint64_t address);

/* What a function outside the API table returned may turn out to be an object. */
void handles_note_foreign(struct reading *reading, struct call *call, uint64_t result);

/*
 * NULL, OBJECT or WILD; or OUTPUT for an event that the trace cannot make but need not, as it came
 * from before the checkpoint or from an extension.
 */
struct value handles_resolve(struct reading *reading, const struct journal_record *record,
                             enum object_kind kind, uint64_t address);

/* The object whose handle a kernel argument is, or 0. */
uint32_t handles_match(struct reading *reading, const struct journal_record *record,
                       uint64_t address);

/* The object that the call which began at `born` made at the address, or 0. */
uint32_t handles_made_at(const struct reading *reading, uint64_t address, uint64_t born);

/* The open mapping or the SVM region that the address lies in, or NULL. */
const struct object *handles_region(const struct reading *reading, uint64_t address,
                                    bool freed_too);
void handles_close_region(struct reading *reading, uint32_t region);

/* The registration that a record's `callback` stands for, or 0. */
uint32_t handles_callback(const struct reading *reading, uint32_t number);
