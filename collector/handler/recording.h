/* Turns a journal into a report's trace, device, content and notes. */
#pragma once

#include "collector/handler/journal_file.h"
#include "core/report/locate.h"
#include "core/report/report.h"
#include "stack/symbols.h"

struct recording_request {
    const struct journal_file *file;
    int process_id;          /* whose memory may be read; 0 where it has died */
    int thread_id;           /* that faulted; 0 for a hang, or where it is unknown */
    struct symbols *symbols; /* for call sites; NULL leaves them bare addresses */
};

/*
 * Fills the report's empty trace (all but its environment), its device and its content, and adds to
 * its notes; the kind of its fault must be set. The witness points into that trace. What is damaged
 * is left out, with a note.
 */
void recording_read(const struct recording_request *request, struct report *report,
                    struct fault_witness *witness);

/* The system's id of the thread that is blocked in a call, or polls an event; or 0. */
int recording_blocked_thread(const struct journal_file *file);
