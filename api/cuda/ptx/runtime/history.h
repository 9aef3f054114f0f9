/* The values that the followed thread has computed, each with those that it was made from. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

enum {
    MOST_INPUTS = 3
};

/* An operand of an instruction. */
struct step_input {
    uint32_t step; /* that gave it, or 0 */
    uint64_t value;
    int64_t exact;
};

struct history_step {
    const struct ptx_statement *statement;
    uint64_t value;
    int64_t exact; /* as it would be if sums and products of 32 bits had 64 */
    struct step_input inputs[MOST_INPUTS];
    uint64_t address; /* of a load of what the thread had not stored itself; else 0 */
    bool is_copy;     /* of its first input */
};

void history_begin(void);

/* As struct services describes it. */
void history_note(struct thread_of_block *thread, uint64_t value, unsigned site);
void history_note_access(const struct thread_of_block *thread, uint64_t address, unsigned site);

/* They count from 1, and each comes after its inputs. */
const struct history_step *history_step(uint32_t number);
uint32_t history_last_step(void);

/* Whether the thread has written to memory. */
bool history_has_written(void);

/* The step that last wrote the register in that function, or 0. */
uint32_t history_of_register(const struct ptx_function *function, const char *name);

/* The step that gave the guard of the last branch, or 0. */
uint32_t history_of_branch(void);

/* Whether the instruction's name starts with one of these, up to a NULL. */
bool step_is_any(const struct history_step *step, const char *const *starts);
#define STEP_IS(step, ...) step_is_any(step, (const char *const[]){__VA_ARGS__, NULL})

/* The type that the instruction's name ends with, or NULL. */
const struct ptx_type *step_type(const struct history_step *step);

/* The bits of a value of that type, as a signed number. */
int64_t sign_extended(uint64_t value, const struct ptx_type *type);
