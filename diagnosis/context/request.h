/* What a diagnosis is asked about, and what it may use. */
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
    bool reads_tokens_only;  /* is quicker, as no compiler is started, but sees less */
};
