/* What a journal is read with. */
#pragma once

#include "collector/handler/reader/journal_file.h"
#include "stack/symbols.h"

struct recording_request {
    const struct journal_file *file;
    int process_id;               /* whose memory may be read; 0 where it has died */
    const struct core_file *core; /* that holds its memory then, or NULL */
    int thread_id;                /* that faulted; 0 for a hang, or where it is unknown */
    uint64_t failed_call;         /* the `began` of the call that the process gave up after, or 0 */
    bool has_no_fault;            /* so its exit is of no interest */
    struct symbols *symbols;      /* for call sites; NULL leaves them bare addresses */
};
