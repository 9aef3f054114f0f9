/* Turns a journal into a report's trace, device, content and notes. */
#pragma once

#include "collector/handler/reader/request.h"
#include "core/report/locate.h"
#include "core/report/report.h"

/*
 * Fills the report's empty trace (all but its environment), its device and its content, and adds to
 * its notes; the kind of its fault must be set. `inflight` points into that trace. What is damaged
 * is left out, with a note.
 */
void recording_read(const struct recording_request *request, struct report *report,
                    struct inflight_calls *inflight);

/* The system's id of the thread that is blocked in a call, or polls an event; or 0. */
int recording_blocked_thread(const struct journal_file *file);
