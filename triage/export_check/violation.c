#include "triage/export_check/violation.h"

#include "check/misuses.h"
#include "runner/apis/checker.h"
#include "runner/result/checker_findings.h"

static struct error *shows_misuse(const struct export_trial *trial, bool *shows)
{
    SCOPED(sandbox_result) result = {0};
    AUTO(report) seen = NULL;
    TRY(export_trial_record(trial, &result, &seen));

    SCOPED(finding_list) findings = {0};
    if (seen)
        find_misuses(seen, &findings);
    FOR_EACH (finding, findings)
        *shows |= fault_same(trial->runnable->fault, &finding->report->fault, AGREE_ACROSS_DEVICES);
    return NULL;
}

static struct error *shows_on_checker(const struct export_trial *trial, bool *shows)
{
    SCOPED(sandbox_result) result = {0};
    AUTO(report) seen_run = NULL;
    TRY(export_trial_needs_recorder(trial) ? export_trial_record(trial, &result, &seen_run)
                                           : export_trial_run(trial, &result));

    SCOPED(checker_finding_list) findings = api_checkers[trial->device->api]->parse(result.output);
    FOR_EACH (finding, findings) {
        struct fault seen;
        *shows |= checker_finding_to_fault(finding, &seen) &&
                  fault_same(trial->runnable->fault, &seen, AGREE_ACROSS_DEVICES);
    }
    return NULL;
}

static struct error *meets_guard(const struct export_trial *trial, bool *shows)
{
    SCOPED(sandbox_result) result = {0};
    AUTO(report) seen = NULL;
    TRY(export_trial_record(trial, &result, &seen));

    *shows = seen && fault_may_be_stray_access(&seen->fault) &&
             g_strcmp0(seen->fault.kernel, trial->runnable->fault->kernel) == 0;
    return NULL;
}

struct error *trial_shows_violation(const struct export_trial *trial, bool *shows)
{
    *shows = false;
    if (trial->runnable->fault->violation.kind == VIOLATION_MISUSE)
        return shows_misuse(trial, shows);
    if (device_is_checker(trial->device))
        return shows_on_checker(trial, shows);
    if (violation_meets_guard(&trial->runnable->fault->violation))
        return meets_guard(trial, shows);
    return error_new(ERROR_NOT_FOUND, "only the checker can see its fault, and there is none");
}
