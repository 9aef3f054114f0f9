/* A kernel reads or writes outside the memory that it was given. */
#include <inttypes.h>

#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/access/conversion.h"
#include "diagnosis/access/module_access.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/guards.h"
#include "diagnosis/runs/narrow.h"
#include "runner/outcome.h"

enum {
    WIDEST_ACCESS = 128, /* bytes */
    LONGEST_OVERRUN = 4 << 20,
};

/* ---- Choosing among the checker's findings */

/* How well a finding explains the fault. A later one is better. */
enum relevance {
    RELEVANCE_NONE,
    RELEVANCE_ELSEWHERE, /* before the fault, which it may have led to */
    RELEVANCE_NEAR,      /* in the kernel that faults, but so near its buffer that it may pass */
    RELEVANCE_FAR,
    RELEVANCE_FAULT, /* the checker has faulted there itself */
};

static bool is_far(const struct diagnosis_context *context, const struct checker_finding *finding)
{
    uint64_t size = memory_size(context, finding->object);
    return finding->offset < -NULL_PAGE_SIZE || finding->address < NULL_PAGE_SIZE ||
           (finding->offset > 0 && (uint64_t)finding->offset > size + NULL_PAGE_SIZE);
}

static enum relevance relevance_of(const struct diagnosis_context *context,
                                   const struct checker_finding *finding)
{
    bool is_forgiven = finding->is_in_mapped_page && !finding->ends_launch;
    if (!is_invalid_access(finding) || (is_forgiven && context->fault->kind == FAULT_DEVICE))
        return RELEVANCE_NONE;

    const struct fault *fault = context->fault;
    bool may_be_here = fault->place == PLACE_KERNEL || fault->place == PLACE_UNKNOWN ||
                       fault->kind == FAULT_DEVICE;
    bool is_kernel_known = fault->kernel && !fault->earliest_call_number;
    if (may_be_here && (!is_kernel_known || g_strcmp0(finding->kernel, fault->kernel) == 0))
        return finding->ends_launch       ? RELEVANCE_FAULT
               : is_far(context, finding) ? RELEVANCE_FAR
                                          : RELEVANCE_NEAR;

    /*
     * A program may give up on the results of a bad read. And where generated code has no names, a
     * capture may have taken one kernel for another.
     */
    bool may_be_felt = finding->kind == FINDING_INVALID_WRITE ||
                       fault->place == PLACE_APPLICATION ||
                       (fault->has_address && is_far(context, finding));
    return may_be_felt ? RELEVANCE_ELSEWHERE : RELEVANCE_NONE;
}

/* The checker runs work-groups in parallel: among equals, the lowest work-item is the stable
 * choice. */
static bool comes_before(const struct checker_finding *a, const struct checker_finding *b)
{
    if (a->call_number != b->call_number)
        return false;

    for (int i = MAX_DIMENSIONS; i-- > 0;) {
        if (a->work_item[i] != b->work_item[i])
            return a->work_item[i] < b->work_item[i];
    }

    /* An atomic operation is reported as a read, and then as a write. */
    return a->address == b->address && a->line == b->line && a->kind == FINDING_INVALID_WRITE;
}

/* Of an overrun that goes on until it faults, the start tells where the limit lies. */
static const struct checker_finding *start_of_overrun(struct diagnosis_context *context,
                                                      const struct checker_finding *fault)
{
    FOR_EACH (finding, *context_checker_findings(context)) {
        if (finding->kind == fault->kind && finding->line == fault->line &&
            finding->object == fault->object &&
            finding_launch(context, finding) == finding_launch(context, fault) &&
            finding->named.size == fault->named.size &&
            (uint64_t)fault->offset - finding->offset <= LONGEST_OVERRUN)
            return finding;
    }
    return fault;
}

static const struct checker_finding *choose_finding(struct diagnosis_context *context)
{
    const struct checker_finding *best = NULL;
    enum relevance highest = RELEVANCE_NONE;

    FOR_EACH (finding, *context_checker_findings(context)) {
        enum relevance relevance = relevance_of(context, finding);
        if (relevance > highest || (best && relevance == highest && comes_before(finding, best))) {
            best = finding;
            highest = relevance;
        }
    }
    return highest == RELEVANCE_FAULT ? start_of_overrun(context, best) : best;
}

/* ---- Setting them beside the real fault */

/* A vector's access may fault at any of its bytes, and merged ones a little apart. */
static bool is_at_fault(const struct checker_finding *finding, const struct replay_result *real)
{
    const struct placement *placement = replay_placement(real, finding->object);
    uint64_t address = real->fault.address;
    if (!is_invalid_access(finding) || !placement)
        return false;

    uint64_t expected = placement->address + (uint64_t)finding->offset;
    return MAX(address, expected) - MIN(address, expected) < MAX(finding->size, WIDEST_ACCESS);
}

/* The finding about the access at which the device really faults; NULL where there is none. */
static const struct checker_finding *match_real_fault(struct diagnosis_context *context,
                                                      const struct checker_finding *chosen)
{
    bool can_compare = context->row && fault_may_be_stray_access(context->fault) &&
                       chosen->object && !chosen->origin && !device_is_checker(context->device);
    const struct replay_result *real = can_compare ? fault_with_room(context) : NULL;
    if (!real || is_at_fault(chosen, real))
        return chosen;

    FOR_EACH (finding, *context_checker_findings(context)) {
        if (is_at_fault(finding, real))
            return finding;
    }
    return NULL;
}

/* The checker has run out of messages on the way there. NULL where it saw no such start. */
static const struct checker_finding *start_of_long_overrun(struct diagnosis_context *context,
                                                           const struct bad_access *access)
{
    const struct checker_finding_list *findings = context_checker_findings(context);
    FOR_EACH (finding, *findings) {
        if (findings->is_cut_off && is_invalid_access(finding) && access->object &&
            finding->object == access->object && finding->line == access->line &&
            memcmp(finding->work_item, access->work_item, sizeof access->work_item) == 0 &&
            (uint64_t)access->offset - finding->offset <= LONGEST_OVERRUN)
            return finding;
    }
    return NULL;
}

static bool find_real_access(struct diagnosis_context *context, const struct checker_finding *other,
                             struct bad_access *access)
{
    /* A small overrun would meet its guard page before the wild access that the device faults on.
     */
    bool may_hide_one = !context->checker && context->row &&
                        fault_may_be_stray_access(context->fault) && fault_with_room(context);
    if (other || may_hide_one)
        make_room(context);
    if (!find_guarded_access(context, access))
        return false;

    place_access_in_module(context, access);
    const struct checker_finding *start = other ? start_of_long_overrun(context, access) : NULL;
    if (start && start->offset != access->offset)
        add_evidence(context,
                     "The overrun starts at offset %" PRId64 ", and goes on until it faults.",
                     start->offset);

    bool is_same =
        start || (other && other->line == access->line && other->object == access->object);
    if (other && !is_same)
        add_evidence(context, "Apart from the fault, %s.", finding_phrase(context, other));

    access->is_checked = is_same;
    return true;
}

static bool find_access(struct diagnosis_context *context, struct bad_access *access)
{
    const struct checker_finding *chosen = choose_finding(context);
    const struct checker_finding *matching = chosen ? match_real_fault(context, chosen) : NULL;
    if (matching && take_finding(context, matching, access))
        return true;

    bool is_real = context->row && fault_may_be_stray_access(context->fault);
    if ((is_real || !context_checks(context)->is_complete) &&
        find_real_access(context, chosen, access))
        return true;

    /* A wild index faults wherever it is met first, on any device. */
    return chosen && is_far(context, chosen) && take_finding(context, chosen, access);
}

/* ---- The certainty */

static bool checker_passes_all(const struct diagnosis_context *context)
{
    FOR_EACH (row, context->replays->rows) {
        if (context->checker && g_strcmp0(row->device, context->checker->name) == 0)
            return row->outcome == OUTCOME_PASSED;
    }
    return false;
}

/* Whether it cannot be the work of a miscompiled kernel: this one, or one that made its data. */
static bool is_programs_own(struct diagnosis_context *context, const struct bad_access *access)
{
    if (another_driver_faults(context))
        return true;

    /* Unoptimized code with no barriers leaves a driver little to get wrong. */
    bool is_plain = (access->needs_no_group || !launch_needs_group(context)) &&
                    !context_checks(context)->is_complete;
    if ((access->is_checked || is_plain) && !checker_passes_all(context))
        return true;
    return context_conversions(context)->cause != NULL;
}

/* One within a live buffer is none, and a read near its buffer explains no null pointer. */
static bool may_explain_fault(const struct diagnosis_context *context,
                              const struct bad_access *access)
{
    const struct fault *fault = context->fault;
    uint64_t size = memory_size(context, access->object);
    if ((uint64_t)access->offset < size && access->size <= size - access->offset)
        return model_ended_by(context->model, access->object, access->launch->began) != NULL;

    bool is_at_null =
        fault->has_address && fault->address < NULL_PAGE_SIZE && fault->access != ACCESS_PROTECTION;
    bool is_near = access->object && access->offset >= -NULL_PAGE_SIZE &&
                   access->offset <= (int64_t)size + NULL_PAGE_SIZE;
    return !(is_at_null && is_near && access->direction == ACCESS_READ);
}

static void cite_forgiven(struct diagnosis_context *context)
{
    const struct checker_finding *chosen =
        standing_checker(context) ? choose_finding(context) : NULL;
    for (size_t i = 0; chosen && i < context_checker_findings(context)->count; i++) {
        const struct checker_finding *finding = &context_checker_findings(context)->items[i];
        if (is_invalid_access(finding) && finding->line != chosen->line)
            add_evidence(context, "Apart from the fault, %s.", finding_phrase(context, finding));
    }
}

bool rule_bad_access(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (fault->place == PLACE_COMPILER || (fault_is_failed_call(fault) && !context->call))
        return false;

    const struct call *at_fault = context->call;
    struct bad_access access = {0};
    if (!find_access(context, &access) || !may_explain_fault(context, &access)) {
        context_set_call(context, at_fault);
        return false;
    }

    bool is_shown = is_programs_own(context, &access);
    if (!is_shown && !access.is_checked && context_checks(context)->is_complete &&
        fault_needs_groups(context))
        return false;

    const char *text = access_phrase(context, &access);
    cite_forgiven(context);
    if (!is_shown)
        add_evidence(
            context,
            "Only %s was seen to make this access, which is not enough to blame either side.",
            context->device->name);

    enum certainty certainty =
        certainty_of_run(context) == SHOWS_VIOLATION && is_shown ? SHOWS_VIOLATION : BLAMES_NOBODY;
    if (fault->place == PLACE_KERNEL || fault->kind == FAULT_DEVICE)
        return conclude(context, certainty, "%s.", text);

    bool is_tested = context->row && fault_may_be_overrun(fault);
    return conclude(context, certainty, "%s. The %s comes later%s.", text, fault_name(fault),
                    is_tested ? ", on the damaged heap"
                              : ", and was not shown to follow from that");
}
