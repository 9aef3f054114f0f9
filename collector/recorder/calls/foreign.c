#include "collector/recorder/calls/foreign.h"

#include <stdio.h>

#include "collector/recorder/calls/start.h"
#include "collector/recorder/calls/tracking.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/objects/queues.h"

enum {
    MOST_FUNCTIONS = 256,
    LONGEST_NAME = 64,
    MOST_WORDS = 16,
};

/*
 * Every parameter of these functions is an integer or a pointer. On 64-bit Linux each takes one
 * register or stack word, and a function ignores words beyond its own, so one signature serves all.
 */
typedef uint64_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k,        \
        word l, word m, word n, word o, word p
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
typedef word any_function(PARAMETERS);

static struct foreign {
    char name[LONGEST_NAME];
    any_function *function;
    int row;
    call_recorder *record;
} functions[MOST_FUNCTIONS];

static size_t function_count;

/* The function travels after the arguments. */
static word forward(const word *w)
{
    return ((any_function *)w[MOST_WORDS])(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8],
                                           w[9], w[10], w[11], w[12], w[13], w[14], w[15]);
}

/* Its first argument is the queue where it gives a command. */
static void commit_use(struct pending_record *pending, const word *words)
{
    LOCK_SCOPE;
    queues_note_foreign_call(words[0], pending->record->began);
    tracking_keep_foreign_call(pending->record);
    pending_commit(pending);
}

static bool open_use(struct pending_record *pending, struct thread *thread, const char *name,
                     const void *caller)
{
    if (!pending_open(pending, thread, CALL_hostForeignCall, (word[]){(word)name}))
        return false;

    pending_attach(pending, hostForeignCall_name, name, strlen(name));
    calls_locate(pending, caller);
    return true;
}

void foreign_note(struct thread *thread, const char *name, const void *caller)
{
    struct pending_record pending;
    if (!open_use(&pending, thread, name, caller))
        return;

    pending_begin(&pending);
    pending_end(&pending);
    commit_use(&pending, (word[]){0});
}

static word record_use(struct thread *thread, const struct foreign *foreign, const word *words,
                       const void *caller)
{
    struct pending_record pending;
    if (!open_use(&pending, thread, foreign->name, caller)) {
        thread_leave(thread);
        return forward(words);
    }

    pending_publish(&pending);
    pause_enter(&pending);

    word result = forward(words);
    if (thread_is_current(thread)) {
        pending.record->result = result;
        pending_end(&pending);
        commit_use(&pending, words);
        pause_leave(thread);
        thread_leave(thread);
    }
    return result;
}

static __attribute__((noinline)) word use(size_t index, const void *caller, PARAMETERS)
{
    const struct foreign *foreign = &functions[index];
    word words[MOST_WORDS + 1] = {ARGUMENTS, (word)foreign->function};
    struct thread *thread = thread_enter(recorder_thread());

    if (!thread)
        return forward(words);
    if (foreign->row == API_NONE)
        return record_use(thread, foreign, words, caller);
    return foreign->record(thread, &(struct invocation){foreign->row, words, forward, caller});
}

/* clang-format off */
#define SIXTEEN(macro, high) \
    macro(high##0) macro(high##1) macro(high##2) macro(high##3) macro(high##4) macro(high##5) \
    macro(high##6) macro(high##7) macro(high##8) macro(high##9) macro(high##a) macro(high##b) \
    macro(high##c) macro(high##d) macro(high##e) macro(high##f)
#define EACH_INDEX(macro) \
    SIXTEEN(macro, 0x0) SIXTEEN(macro, 0x1) SIXTEEN(macro, 0x2) SIXTEEN(macro, 0x3) \
    SIXTEEN(macro, 0x4) SIXTEEN(macro, 0x5) SIXTEEN(macro, 0x6) SIXTEEN(macro, 0x7) \
    SIXTEEN(macro, 0x8) SIXTEEN(macro, 0x9) SIXTEEN(macro, 0xa) SIXTEEN(macro, 0xb) \
    SIXTEEN(macro, 0xc) SIXTEEN(macro, 0xd) SIXTEEN(macro, 0xe) SIXTEEN(macro, 0xf)

#define DEFINE_ENTRY(index) \
    static word entry_##index(PARAMETERS) \
    { \
        return use(index, __builtin_return_address(0), ARGUMENTS); \
    }
#define NAME_ENTRY(index) entry_##index,

EACH_INDEX(DEFINE_ENTRY)
static any_function *const entries[MOST_FUNCTIONS] = {EACH_INDEX(NAME_ENTRY)};
/* clang-format on */

/* A driver may give one function for several names. */
static bool is_entry_for(const struct foreign *foreign, const char *name, const void *function)
{
    return foreign->function == function && strncmp(foreign->name, name, LONGEST_NAME - 1) == 0;
}

void *foreign_wrap(const char *name, void *function, int row, call_recorder *record)
{
    LOCK_SCOPE;
    size_t index = 0;
    while (index < function_count && !is_entry_for(&functions[index], name, function))
        index++;
    if (index == MOST_FUNCTIONS)
        return function;

    if (index == function_count) {
        struct foreign *added = &functions[function_count++];
        snprintf(added->name, sizeof added->name, "%s", name);
        added->function = function;
        added->row = row;
        added->record = record;
    }
    return entries[index];
}
