/*
 * A replay passes only if the work at fault ran, on its data, and nothing went wrong. This finds
 * what a replay that ended without a fault may yet lack for that.
 */
#pragma once

#include "core/report/report.h"

/* What is known of the recorded calls' power to bring the fault about. */
enum proof {
    PROOF_NONE,
    /* A stored replay reproduced it. The report may have lost its data since. */
    PROOF_STORED,
    /* These very calls and bytes do, so nothing that they lack is needed. */
    PROOF_CURRENT,
};

/* Why a faultless replay of `trace` tells nothing of the report's fault; NULL where it passes. */
char *pass_doubt(const struct report *report, const struct trace *trace, enum proof proof);

/* Whether it makes a program from what one driver compiled, which another cannot load. */
bool call_loads_device_binary(const struct call *call);
