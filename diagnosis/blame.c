#include "diagnosis/blame.h"

#include <signal.h>

#include "core/report/driver_changes.h"
#include "diagnosis/access/conversion.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/guards.h"

/* Each of these gives a reason to doubt that the driver is at fault, or NULL. */

static const char *doubt_from_replays(struct diagnosis_context *context)
{
    if (!context->replays)
        return "nothing could be replayed";
    if (!context->row ||
        g_strcmp0(context->row->driver, driver_name(&context->report->device)) != 0)
        return "the recorded calls do not bring the fault back on that driver here";

    FOR_EACH (row, context->replays->rows) {
        bool is_invalid = row->outcome == OUTCOME_REJECTED && row->detail &&
                          strstr(row->detail, context_rules(context)->invalid_errors);
        if (is_invalid || row->outcome == OUTCOME_FLAGGED)
            return phrase(context, "%s objects to the calls: %s", row->device, row->detail ?: "");
    }
    return NULL;
}

static const char *doubt_from_calls(struct diagnosis_context *context)
{
    if (has_call(context->trace, EFFECT_UNREPLAYABLE))
        return "the application made calls that cannot be checked";
    REQUIRE(context_rules(context)->doubt(context));

    FOR_EACH (item, context->trace->calls) {
        const struct call *call = *item;
        if (call_value(call, MEANS_BINARY)->kind == VALUE_LIST)
            return "a program came as a binary, which cannot be checked";

        /* The checker sees to launches and their arguments. */
        bool is_checked_here = call->status == 0 && !call_value(call, MEANS_KERNEL)->object;
        const char *broken =
            is_checked_here ? context_rules(context)->broken_condition(context, call) : NULL;
        if (broken)
            return phrase(context, "%s is invalid: %s", call_phrase(context, call), broken);
    }
    return NULL;
}

/* For a fault while a kernel ran, the kernel itself must be shown to be sound. */
static const char *doubt_about_running_kernel(struct diagnosis_context *context)
{
    if (context->fault->signal == SIGILL || context->fault->signal == SIGTRAP)
        return "compilers turn undefined behaviour into such a trap";
    if (!context->checker)
        return "there is no Oclgrind here to check the kernel";
    if (!context_checks(context)->is_complete)
        return "Oclgrind could not run the kernel to its end";
    if (!is_data_exact(context))
        return "some data was not recorded exactly";

    const struct conversions *conversions = context_conversions(context);
    if (conversions->first)
        return phrase(context, "a float is cast to an integer that cannot hold it at %s",
                      site_place_phrase(context, conversions->first));
    if (!conversions->is_known)
        return "the kernel's conversions of floats could not be watched on that driver";

    const struct checker_finding *finding = find_strict_finding(context);
    return finding ? finding_phrase(context, finding) : NULL;
}

static const char *doubt_from_kernels(struct diagnosis_context *context)
{
    FOR_EACH (finding, *context_checker_findings(context)) {
        if (finding->kind != FINDING_FATAL)
            return finding_phrase(context, finding);
    }

    const struct fault *fault = context->fault;
    if (fault->place == PLACE_COMPILER)
        return NULL;
    if (fault->place == PLACE_KERNEL || fault->kind == FAULT_DEVICE || fault->kind == FAULT_HANG)
        return doubt_about_running_kernel(context);
    if (!context_checks(context)->is_complete && !guards_ran_clean(context))
        return "a kernel may have damaged the driver's memory";
    return NULL;
}

/* "Intel 2025.2 and PoCL 7.1", or NULL. */
static const char *passing_phrase(struct diagnosis_context *context)
{
    SCOPED(string_list) passing = {0};
    FOR_EACH (row, context->replays->rows) {
        bool is_same = g_strcmp0(row->driver, context->row->driver) == 0 &&
                       g_strcmp0(row->version, context->row->version) == 0;
        g_autofree char *label = g_strjoin(" ", row->driver ?: row->device, row->version, NULL);
        if (row->outcome == OUTCOME_PASSED && !is_same && !string_list_has(&passing, label))
            string_list_add(&passing, "%s", label);
    }
    return passing.count ? keep(context, string_list_in_prose(&passing)) : NULL;
}

static const char *find_doubt(struct diagnosis_context *context)
{
    REQUIRE(doubt_from_replays(context));
    const char *doubt = doubt_from_calls(context) ?: doubt_from_kernels(context);
    if (passing_phrase(context))
        return doubt;
    return doubt ? "no other implementation here passes" : ONLY_DOUBT;
}

enum blame assign_blame(struct diagnosis_context *context, enum certainty certainty)
{
    if (certainty == SHOWS_VIOLATION)
        return BLAME_APPLICATION;
    if (certainty == BLAMES_NOBODY)
        return BLAME_UNKNOWN;

    const char *doubt = find_doubt(context);
    if (doubt) {
        add_evidence(context, EVIDENCE_NOT_BLAMED "%s.", doubt);
        return BLAME_UNKNOWN;
    }

    add_evidence(context, EVIDENCE_PASSES "%s.", passing_phrase(context));
    return BLAME_DRIVER;
}
