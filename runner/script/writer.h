/* Writes a script: its steps, the data that they point to, and the order between threads. */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"
#include "runner/script/format.h"

#define NO_CALL UINT32_MAX

/* What the tool remembers of a step. */
struct step_origin {
    uint64_t began;
    uint64_t ended; /* 0 for a call in flight */
    uint32_t thread;
    uint32_t callback; /* from script_add_callback(), or 0 */
    uint32_t call;     /* the index of the trace's call that it is; NO_CALL where it only helps */
    uint32_t finishes; /* the queue that a helping step waits for, or 0 */
};

struct script {
    struct script_header header;
    LIST_OF(struct step) steps;
    LIST_OF(struct step_origin) origins; /* one for each step */

    int descriptor;
    uint64_t written;
    GByteArray *pending;
    GHashTable *blobs; /* the offset of each large GBytes that was written, by its address */
    struct error *error;
};

/* The file is emptied first. */
struct script script_begin(int descriptor);
void script_clear(struct script *script);

static inline struct operand operand_number(uint64_t number)
{
    return (struct operand){.kind = OPERAND_NUMBER, .number = number};
}

static inline struct operand operand_slot(uint32_t slot)
{
    return (struct operand){.kind = OPERAND_SLOT, .slot = slot};
}

static inline struct operand operand_slot_address(uint32_t slot)
{
    return (struct operand){.kind = OPERAND_SLOT_ADDRESS, .slot = slot};
}

static inline struct operand operand_plus(struct operand pointer, uint64_t offset)
{
    pointer.number += offset;
    return pointer;
}

/* A pointer to a copy of the data, with zeros after it up to `least_size`. */
struct operand script_put(struct script *script, const void *data, size_t size, size_t least_size);

/* Likewise; `bytes` may be NULL, and is written once however often it is put. */
struct operand script_put_bytes(struct script *script, GBytes *bytes, size_t least_size);

/* Its user data, never 0. */
uint32_t script_add_callback(struct script *script);

/* The pointer lasts until another step is added. */
struct step *script_add_step(struct script *script, const struct step_origin *origin, int action,
                             const struct operand *operands, int count);

/* Writes the rest, once the steps are ordered. Any failure to write shows here. */
MUST_CHECK struct error *script_end(struct script *script);
