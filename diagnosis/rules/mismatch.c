/* Why a launch's results differ between devices. */
#include <inttypes.h>

#include "diagnosis/checker/launch_check.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/mismatch/compiler.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"
#include "runner/outcome.h"
#include "runner/result/wrong_results.h"

enum {
    CHECKER_SECONDS = 20 /* for which all work-items are checked, and not only some groups */
};

/* The trace may be a reproducer, whose elements and values are no longer the report's. */
static const char *effect_phrase(struct diagnosis_context *context)
{
    SCOPED(mismatch) seen = mismatch_copy(&context->fault->mismatch);
    struct replay_options options = replay_options_for(context->report);
    SCOPED(replay_result) result = {0};
    if (context->row && try_replay(context, context->trace, context->device, &options, &result))
        replay_has_wrong_results(context->fault, context->trace, &result, &seen);

    /* Garbage is other garbage in every run, and the cause is read beside the stored values. */
    const struct mismatch *stored = &context->fault->mismatch;
    if (context->row && device_has_driver(context->device, &context->report->device) &&
        seen.element == stored->element && seen.differing == stored->differing &&
        g_strcmp0(seen.expected, stored->expected) == 0) {
        g_free(seen.got);
        seen.got = g_strdup(stored->got);
    }

    const char *place = keep(context, mismatch_place(&seen));
    const char *driver = keep(
        context, driver_label(context->row ? &context->device->info : &context->report->device));
    if (!seen.got || !seen.expected)
        return phrase(context, "%s differs on %s", place, driver);
    return phrase(context, "%s is %s on %s, where %s is expected", place, seen.got, driver,
                  seen.expected);
}

static struct launch_verdict check(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    if (!context->checker) {
        inquiry->doubt = "there is no checker here for the kernel";
        return (struct launch_verdict){0};
    }

    announce(context, "checking the launch on %s", context->checker->name);
    AUTO(launch_checker) checker = launch_checker_new(context->checker, context->report->trusted);
    struct launch_verdict verdict =
        check_launch(checker, context->trace, context->call->began, CHECKER_SECONDS);

    if (verdict.gaps.count > 0)
        inquiry->doubt = phrase(context, "the checks left out %s", verdict.gaps.items[0]);
    else if (verdict.items_checked < verdict.items)
        inquiry->doubt = phrase(context, "only %" PRIu64 " of %" PRIu64 " %ss were checked",
                                verdict.items_checked, verdict.items, api_words(context)->item);
    inquiry->violations = verdict.violations.items;
    inquiry->violation_count = verdict.violations.count;
    return verdict;
}

static void list_apart(const struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    for (size_t i = 0; i < inquiry->violation_count; i++) {
        const struct fault *fault = &inquiry->violations[i];
        bool is_cause =
            g_strcmp0(context->rule, violation_kind_names[fault->violation.kind]) == 0 &&
            fault->violation.actor.line == context->diagnosis.line;
        if (!is_cause)
            add_evidence(context, "Apart from that, the checker finds this at %s: %s.",
                         line_phrase(context, fault->violation.actor.line), fault_name(fault));
    }
}

static bool inquire(struct inquiry *inquiry)
{
    static mismatch_cause *const causes[] = {
        cause_tested_violation,     cause_build_option,      cause_device_macros,
        cause_any_violation,        cause_aliased_arguments, cause_group_size,
        cause_undefined_arithmetic, cause_device_specific,   cause_compiler,
    };

    bool is_seen = inquiry->context->row != NULL;
    if (!is_seen)
        inquiry->doubt = "no device here shows the difference again";

    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        bool needs_no_trial = causes[i] == cause_any_violation || causes[i] == cause_compiler;
        if ((is_seen || needs_no_trial) && causes[i](inquiry))
            break;
    }
    list_apart(inquiry);
    return true;
}

bool rule_mismatch(struct diagnosis_context *context)
{
    /* Those who want all findings ask what the calls and the source show by themselves. */
    if (context->fault->kind != FAULT_MISMATCH || context->wants_all)
        return false;

    struct inquiry inquiry = {context, .effect = effect_phrase(context)};
    if (!is_about_launch(context))
        return conclude(context, BLAMES_NOBODY, "After kernel %s, %s; the report lacks its launch.",
                        context->fault->kernel ?: "?", inquiry.effect);

    SCOPED(launch_verdict) verdict = check(&inquiry);
    cite_call(context, "Launched by", context->call);
    return inquire(&inquiry);
}
