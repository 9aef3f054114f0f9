/* Names a fault's cause and says whose bug it is. rules/rules.def lists the kinds of cause. */
#pragma once

#include "diagnosis/context/request.h"

/* Always gives a cause. A run that cannot be made is mentioned in the evidence. */
struct diagnosis diagnose(const struct diagnosis_request *request);

/* Adds one experiment that the diagnosis lacks, so that each can be stored. False for none. */
bool diagnose_further(const struct diagnosis_request *request, struct diagnosis *diagnosis);

/* For each violation that the calls or the source show with nothing run, the rule that finds it. */
struct string_list diagnose_misuses(const struct report *report, bool reads_tokens_only);
