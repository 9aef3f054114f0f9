/* Saves in the journal what only the faulting process can tell. SIGNAL-SAFE. */
#pragma once

#include "collector/recorder/crash/watched.h"

/* False once the application has closed the journal's descriptor, or reused its number. */
bool journal_descriptor_is_open(void);

/* Up to `limit` bytes of the stack of the thread in the snapshot. */
void evidence_save_stack(int journal, size_t limit);

void evidence_save_abort_message(int journal);
void evidence_save_maps(void);

/* Every thread's traceback, as faulthandler writes it; and the test that is running. */
void evidence_save_python(char *text, size_t size);

void evidence_save_test(struct journal_crash *crash);
