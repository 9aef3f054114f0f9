/* Works out where a fault lies, by the same rules for a capture, a replay and pasted text. */
#pragma once

#include "core/report/symptoms/symptom.h"

/* What the observer knows beyond the stack. All zero for pasted text. */
struct inflight_calls {
    const struct trace *trace;
    const struct call *in_flight; /* on the faulting thread; for a hang, the blocked call */
    const struct call *previous;  /* that thread's last finished call, or the one given up after */
    /* The launches that may have been running; both NULL where none was outstanding. */
    const struct call *earliest_launch;
    const struct call *latest_launch;
};

/*
 * Given what was seen, fills in the fault's place, call, kernel and call numbers. A signal that
 * follows from a call's error becomes a failed call.
 */
void fault_locate(struct fault *fault, const struct stack *stack,
                  const struct inflight_calls *inflight);

/* Makes it the call at fault, with its kernel if it has one. `trace` may be NULL. */
void fault_name_call(struct fault *fault, const struct trace *trace, const struct call *call);
