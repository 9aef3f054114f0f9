/* A kernel as C, with what its runner must know. */
#pragma once

#include "api/cuda/ptx/text/syntax.h"
#include "api/cuda/ptx/translate/interface.h"

/* An instruction that may end a launch. Translated code names it by its index. */
struct ptx_site {
    const struct ptx_statement *statement;
    enum ptx_space space;
    enum access_kind access;
    const char *callee; /* that the driver is to define, or NULL */
    bool is_lacking;    /* the device does not have the instruction */
    bool checks_stack;  /* it is a call, for which the stack may have no room */
    bool is_strong;     /* it is atomic or volatile, and so may wait for another thread's store */
    bool may_lock;      /* and it is of a kind that takes or frees a lock */

    /* Where a value is noted: its register, or NULL for a branch's guard. */
    const char *written;
    const struct ptx_function *function;

    const struct ptx_statement *loop_start; /* of a branch back: its label */
};

/* A variable in shared memory. */
struct shared_place {
    const char *name;
    uint64_t offset;
    uint64_t size; /* 0 for one that a launch sizes */
};

struct translation {
    GString *code;
    LIST_OF(struct ptx_site) sites;
    LIST_OF(struct shared_place) shared_places;
    uint64_t shared_size; /* of its variables, after which a launch's own starts */
    bool waits;           /* its threads may wait for each other */
    bool notes_values;    /* of a thread that is followed */
};
