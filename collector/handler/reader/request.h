/* What a journal is read with. */
#pragma once

#include "collector/handler/reader/journal_file.h"
#include "stack/symbols.h"

struct recording_request {
    const struct journal_file *file;
    int process_id;          /* whose memory may be read; 0 where it has died */
    int thread_id;           /* that faulted; 0 for a hang, or where it is unknown */
    struct symbols *symbols; /* for call sites; NULL leaves them bare addresses */
};
