/* Lets one fault of a process be reported, whichever threads meet one. SIGNAL-SAFE. */
#pragma once

#include "collector/recorder/crash/watched.h"

/* Leaves enough for a supervisor, should the handler that is about to run end the process. */
void fault_suspect(const siginfo_t *info, const ucontext_t *context);
void fault_dismiss(void);

/* These return when the process's one report is dealt with, by this thread or by another. */
void fault_report_signal(const siginfo_t *info, const ucontext_t *context, bool is_dying);
void fault_report_device(int status, const ucontext_t *context);

/*
 * Has a report made with no fault, after which recording goes on: of the failed call, or else on
 * request. False where the process has had its fault.
 */
void fault_report_failure(const ucontext_t *context);
bool fault_report_request(const char *reason, const ucontext_t *context);

/* Holds back a thread that would end the process while another reports. */
void fault_await_report(void);

/* For a forked child. */
void fault_forget(void);
