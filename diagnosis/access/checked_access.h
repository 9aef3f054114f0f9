/* A checker's finding as an access of the launch that it is about. */
#pragma once

#include "diagnosis/context/context.h"
#include "diagnosis/runs/access.h"
#include "runner/result/checker_findings.h"

/* Makes that launch the one at fault, and cites the finding. False where it is not known. */
bool take_finding(struct diagnosis_context *context, const struct checker_finding *finding,
                  struct bad_access *access);

/* Likewise for a finding of another run, about that launch. */
void take_finding_of(struct diagnosis_context *context, const struct checker_finding *finding,
                     const struct call *launch, struct bad_access *access);

/* For what a replay has shown. Zeros that stand in for lost data may lead it astray. */
enum certainty certainty_of_run(struct diagnosis_context *context);
