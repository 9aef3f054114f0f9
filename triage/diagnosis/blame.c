#include "triage/diagnosis/blame.h"

#include <signal.h>

#include "triage/diagnosis/conversion.h"
#include "triage/diagnosis/phrases.h"
#include "triage/diagnosis/runs/checks.h"
#include "triage/diagnosis/runs/guards.h"
#include "triage/diagnosis/specification/specification.h"

/* Each of these gives a reason to doubt that the driver is at fault, or NULL. */

static const char *doubt_from_replays(struct inquiry *inquiry)
{
    if (!inquiry->replays)
        return "nothing could be replayed";
    if (!inquiry->row ||
        g_strcmp0(inquiry->row->driver, driver_name(&inquiry->report->device)) != 0)
        return "the recorded calls do not bring the fault back on that driver here";

    FOR_EACH (row, inquiry->replays->rows) {
        bool is_invalid =
            row->outcome == OUTCOME_REJECTED && row->detail && strstr(row->detail, "CL_INVALID");
        if (is_invalid || row->outcome == OUTCOME_FLAGGED)
            return phrase(inquiry, "%s objects to the calls: %s", row->device, row->detail ?: "");
    }
    return NULL;
}

static const char *doubt_from_calls(struct inquiry *inquiry)
{
    if (has_foreign_calls(inquiry))
        return "the application made calls that cannot be checked";
    if (inquiry->fault->place != PLACE_COMPILER && find_second_setting_thread(inquiry))
        return "two threads set the arguments of one kernel, perhaps without a lock";

    FOR_EACH (item, inquiry->trace->calls) {
        const struct call *call = *item;
        if (call->id == CALL_clCreateProgramWithBinary)
            return "a program came as a binary, which cannot be checked";

        /* The checker sees to launches and their arguments. */
        bool is_checked_here = call->status == 0 && !call_argument(call, "kernel")->object;
        const char *broken = is_checked_here ? broken_condition(inquiry, call) : NULL;
        if (broken)
            return phrase(inquiry, "%s is invalid: %s", call_phrase(inquiry, call), broken);
    }
    return NULL;
}

/* For a fault while a kernel ran, the kernel itself must be shown to be sound. */
static const char *doubt_about_running_kernel(struct inquiry *inquiry)
{
    if (inquiry->fault->signal == SIGILL || inquiry->fault->signal == SIGTRAP)
        return "compilers turn undefined behaviour into such a trap";
    if (!inquiry->checker)
        return "there is no Oclgrind here to check the kernel";
    if (!inquiry_checks(inquiry)->is_complete)
        return "Oclgrind could not run the kernel to its end";
    if (!is_data_exact(inquiry))
        return "some data was not recorded exactly";

    const struct conversions *conversions = inquiry_conversions(inquiry);
    if (conversions->first)
        return phrase(inquiry, "a float is cast to an integer that cannot hold it at %s",
                      site_place_phrase(inquiry, conversions->first));
    if (!conversions->is_known)
        return "the kernel's conversions of floats could not be watched on that driver";

    const struct complaint *complaint = find_strict_complaint(inquiry);
    return complaint ? complaint_phrase(inquiry, complaint) : NULL;
}

static const char *doubt_from_kernels(struct inquiry *inquiry)
{
    FOR_EACH (complaint, *inquiry_complaints(inquiry)) {
        if (complaint->kind != COMPLAINT_FATAL)
            return complaint_phrase(inquiry, complaint);
    }

    const struct fault *fault = inquiry->fault;
    if (fault->place == PLACE_COMPILER)
        return NULL;
    if (fault->place == PLACE_KERNEL || fault->kind != FAULT_SIGNAL)
        return doubt_about_running_kernel(inquiry);
    if (!inquiry_checks(inquiry)->is_complete && !guards_ran_clean(inquiry))
        return "a kernel may have damaged the driver's memory";
    return NULL;
}

/* "Intel 2025.2 and PoCL 7.1", or NULL. */
static const char *passing_phrase(struct inquiry *inquiry)
{
    SCOPED(string_list) passing = {0};
    FOR_EACH (row, inquiry->replays->rows) {
        bool is_same = g_strcmp0(row->driver, inquiry->row->driver) == 0 &&
                       g_strcmp0(row->version, inquiry->row->version) == 0;
        g_autofree char *label = g_strjoin(" ", row->driver ?: row->device, row->version, NULL);
        if (row->outcome == OUTCOME_PASSED && !is_same && !string_list_has(&passing, label))
            string_list_add(&passing, "%s", label);
    }
    return passing.count ? keep(inquiry, string_list_in_prose(&passing)) : NULL;
}

static const char *find_doubt(struct inquiry *inquiry)
{
    REQUIRE(doubt_from_replays(inquiry));
    if (!passing_phrase(inquiry))
        return "no other implementation here passes";

    REQUIRE(doubt_from_calls(inquiry));
    return doubt_from_kernels(inquiry);
}

enum blame assign_blame(struct inquiry *inquiry)
{
    if (inquiry->verdict == VERDICT_VIOLATION)
        return BLAME_APPLICATION;
    if (inquiry->verdict == VERDICT_OPEN)
        return BLAME_UNKNOWN;

    const char *doubt = find_doubt(inquiry);
    if (doubt) {
        add_evidence(inquiry, "The driver is not blamed, as %s.", doubt);
        return BLAME_UNKNOWN;
    }

    add_evidence(inquiry, "The checks found nothing wrong, and the same calls pass on %s.",
                 passing_phrase(inquiry));
    return BLAME_DRIVER;
}
