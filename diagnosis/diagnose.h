/* Names a fault's cause and says whose bug it is. rules.def lists the kinds of cause. */
#pragma once

#include "core/report/findings.h"
#include "runner/devices/devices.h"

/* Hears one line, without its end, before each step that may take a while. */
typedef void step_listener(const char *step);

struct diagnosis_request {
    const struct report *report;
    /* The device table, and the devices that may be used. With NULL, nothing is run. */
    const struct replay_table *replays;
    const struct device_list *devices;
    step_listener *listener; /* or NULL */
};

/* Always gives a cause. A run that cannot be made is mentioned in the evidence. */
struct diagnosis diagnose(const struct diagnosis_request *request);

/* Adds one experiment that the diagnosis lacks, so that each can be stored. False for none. */
bool diagnose_further(const struct diagnosis_request *request, struct diagnosis *diagnosis);

/*
 * The rule of OpenCL that the calls or the source are seen to break with nothing run, by its name
 * in rules.def; or NULL.
 */
const char *diagnose_misuse(const struct report *report);
