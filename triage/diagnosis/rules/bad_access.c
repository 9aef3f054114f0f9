/* A kernel reads or writes outside the memory that it was given. */
#include "runner/outcome.h"
#include "triage/diagnosis/access_phrases.h"
#include "triage/diagnosis/conversion.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/checks.h"
#include "triage/diagnosis/runs/guards.h"
#include "triage/diagnosis/runs/narrow.h"

enum {
    WIDEST_ACCESS = 128 /* bytes */
};

/* ---- Choosing among the checker's complaints */

/* How well a complaint explains the fault. A later one is better. */
enum relevance {
    RELEVANCE_NONE,
    RELEVANCE_ELSEWHERE, /* before the fault, which it may have led to */
    RELEVANCE_NEAR,      /* in the kernel that faults, but so near its buffer that it may pass */
    RELEVANCE_FAR,
};

static bool is_far(const struct inquiry *inquiry, const struct complaint *complaint)
{
    uint64_t size = memory_size(inquiry, complaint->object);
    return complaint->offset < -NULL_PAGE_SIZE || complaint->address < NULL_PAGE_SIZE ||
           (complaint->offset > 0 && (uint64_t)complaint->offset > size + NULL_PAGE_SIZE);
}

static enum relevance relevance_of(const struct inquiry *inquiry, const struct complaint *complaint)
{
    if (!is_invalid_access(complaint))
        return RELEVANCE_NONE;

    const struct fault *fault = inquiry->fault;
    bool may_be_here = fault->place == PLACE_KERNEL || fault->place == PLACE_UNKNOWN ||
                       fault->kind == FAULT_DEVICE;
    bool is_kernel_known = fault->kernel && !fault->earliest_call_number;
    if (may_be_here && (!is_kernel_known || g_strcmp0(complaint->kernel, fault->kernel) == 0))
        return is_far(inquiry, complaint) ? RELEVANCE_FAR : RELEVANCE_NEAR;

    /*
     * A program may give up on the results of a bad read. And where generated code has no names, a
     * capture may have taken one kernel for another.
     */
    bool may_be_felt = complaint->kind == COMPLAINT_INVALID_WRITE ||
                       fault->place == PLACE_APPLICATION ||
                       (fault->has_address && is_far(inquiry, complaint));
    return may_be_felt ? RELEVANCE_ELSEWHERE : RELEVANCE_NONE;
}

/* The checker runs work-groups in parallel: among equals, the lowest work-item is the stable
 * choice. */
static bool comes_before(const struct complaint *a, const struct complaint *b)
{
    if (a->call_number != b->call_number)
        return false;

    for (int i = MAX_DIMENSIONS; i-- > 0;) {
        if (a->work_item[i] != b->work_item[i])
            return a->work_item[i] < b->work_item[i];
    }

    /* An atomic operation is reported as a read, and then as a write. */
    return a->address == b->address && a->line == b->line && a->kind == COMPLAINT_INVALID_WRITE;
}

static const struct complaint *choose_complaint(struct inquiry *inquiry)
{
    const struct complaint *best = NULL;
    enum relevance highest = RELEVANCE_NONE;

    FOR_EACH (complaint, *inquiry_complaints(inquiry)) {
        enum relevance relevance = relevance_of(inquiry, complaint);
        if (relevance > highest ||
            (best && relevance == highest && comes_before(complaint, best))) {
            best = complaint;
            highest = relevance;
        }
    }
    return best;
}

static struct bad_access access_of(struct inquiry *inquiry, const struct complaint *complaint)
{
    bool is_global = g_strcmp0(complaint->space, "global") == 0 || !complaint->space;
    bool is_buffer_space = is_global || g_strcmp0(complaint->space, "constant") == 0;

    struct bad_access access = {
        .launch = complaint_launch(inquiry, complaint),
        .direction = complaint->kind == COMPLAINT_INVALID_WRITE ? ACCESS_WRITE : ACCESS_READ,
        .space = is_global || complaint->object ? NULL : complaint->space,
        .size = complaint->size,
        .object = complaint->object,
        .offset = complaint->offset,
        .is_null = is_buffer_space && !complaint->object && complaint->address < UINT32_MAX,
        .line = complaint->line,
        .has_work_item = complaint->has_work_item,
        .is_checked = true,
    };
    memcpy(access.work_item, complaint->work_item, sizeof access.work_item);
    return access;
}

/* ---- Setting them beside the real fault */

/* A vector's access may fault at any of its bytes, and merged ones a little apart. */
static bool is_at_fault(const struct complaint *complaint, const struct play_result *real)
{
    const struct placement *placement = play_placement(real, complaint->object);
    uint64_t address = real->fault.address;
    if (!is_invalid_access(complaint) || !placement)
        return false;

    uint64_t expected = placement->address + (uint64_t)complaint->offset;
    return MAX(address, expected) - MIN(address, expected) < MAX(complaint->size, WIDEST_ACCESS);
}

/* The complaint about the access at which the device really faults; NULL where there is none. */
static const struct complaint *match_real_fault(struct inquiry *inquiry,
                                                const struct complaint *chosen)
{
    bool can_compare = inquiry->row && fault_may_be_stray_access(inquiry->fault) &&
                       chosen->object && !device_is_checker(inquiry->device);
    const struct play_result *real = can_compare ? fault_with_room(inquiry) : NULL;
    if (!real || is_at_fault(chosen, real))
        return chosen;

    FOR_EACH (complaint, *inquiry_complaints(inquiry)) {
        if (is_at_fault(complaint, real))
            return complaint;
    }
    return NULL;
}

static bool take_complaint(struct inquiry *inquiry, const struct complaint *complaint,
                           struct bad_access *access)
{
    *access = access_of(inquiry, complaint);
    if (!access->launch)
        return false;

    inquiry_set_call(inquiry, access->launch);
    add_evidence(inquiry, "%s.", complaint_phrase(inquiry, complaint));
    if (!access->object && !access->is_null)
        find_array(inquiry, access);
    return true;
}

static bool find_real_access(struct inquiry *inquiry, const struct complaint *other,
                             struct bad_access *access)
{
    if (other)
        make_room(inquiry);
    if (!find_guarded_access(inquiry, access))
        return false;

    bool is_same = other && other->line == access->line && other->object == access->object;
    if (other && !is_same)
        add_evidence(inquiry, "Apart from the fault, %s.", complaint_phrase(inquiry, other));

    access->is_checked = is_same;
    return true;
}

static bool find_access(struct inquiry *inquiry, struct bad_access *access)
{
    const struct complaint *chosen = choose_complaint(inquiry);
    const struct complaint *matching = chosen ? match_real_fault(inquiry, chosen) : NULL;
    if (matching && take_complaint(inquiry, matching, access))
        return true;

    bool is_real = inquiry->row && fault_may_be_stray_access(inquiry->fault);
    if ((is_real || !inquiry_checks(inquiry)->is_complete) &&
        find_real_access(inquiry, chosen, access))
        return true;

    /* A wild index faults wherever it is met first, on any device. */
    return chosen && is_far(inquiry, chosen) && take_complaint(inquiry, chosen, access);
}

/* ---- The verdict */

static bool another_driver_faults(const struct inquiry *inquiry)
{
    FOR_EACH (row, inquiry->replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED &&
            g_strcmp0(row->driver, driver_name(&inquiry->device->info)) != 0)
            return true;
    }
    return false;
}

static bool checker_passes_all(const struct inquiry *inquiry)
{
    FOR_EACH (row, inquiry->replays->rows) {
        if (inquiry->checker && g_strcmp0(row->device, inquiry->checker->name) == 0)
            return row->outcome == OUTCOME_PASSED;
    }
    return false;
}

/* Whether it cannot be the work of a miscompiled kernel: this one, or one that made its data. */
static bool is_programs_own(struct inquiry *inquiry, const struct bad_access *access)
{
    if (another_driver_faults(inquiry))
        return true;

    /* Unoptimized code with no barriers leaves a driver little to get wrong. */
    bool is_plain = !launch_needs_group(inquiry) && !inquiry_checks(inquiry)->is_complete;
    if ((access->is_checked || is_plain) && !checker_passes_all(inquiry))
        return true;
    return inquiry_conversions(inquiry)->cause != NULL;
}

/* Zeros that stand in for lost data may lead to an access that the application never made. */
static bool is_faithful(struct inquiry *inquiry)
{
    if (inquiry->row || is_data_exact(inquiry))
        return true;

    add_evidence(inquiry, "Some data was not recorded exactly, so the application's own run may "
                          "have gone otherwise.");
    return false;
}

/* One within a live buffer is none, and a read near its buffer explains no null pointer. */
static bool may_explain_fault(const struct inquiry *inquiry, const struct bad_access *access)
{
    const struct fault *fault = inquiry->fault;
    uint64_t size = memory_size(inquiry, access->object);
    if ((uint64_t)access->offset < size && access->size <= size - access->offset)
        return trace_last_release(inquiry->trace, access->object, access->launch->began) != NULL;

    bool is_at_null =
        fault->has_address && fault->address < NULL_PAGE_SIZE && fault->access != ACCESS_PROTECTION;
    bool is_near = access->object && access->offset >= -NULL_PAGE_SIZE &&
                   access->offset <= (int64_t)size + NULL_PAGE_SIZE;
    return !(is_at_null && is_near && access->direction == ACCESS_READ);
}

bool rule_bad_access(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    if (fault->place == PLACE_COMPILER || (fault->place == PLACE_REJECTED_CALL && !inquiry->call))
        return false;

    const struct call *at_fault = inquiry->call;
    struct bad_access access = {0};
    if (!find_access(inquiry, &access) || !may_explain_fault(inquiry, &access)) {
        inquiry_set_call(inquiry, at_fault);
        return false;
    }

    bool is_shown = is_programs_own(inquiry, &access);
    if (!is_shown && !access.is_checked && inquiry_checks(inquiry)->is_complete &&
        fault_needs_groups(inquiry))
        return false;

    const char *text = access_phrase(inquiry, &access);
    if (!is_shown)
        add_evidence(
            inquiry,
            "The program makes this access only on %s, which is not enough to blame either.",
            inquiry->device->name);

    enum verdict verdict = is_faithful(inquiry) && is_shown ? VERDICT_VIOLATION : VERDICT_OPEN;
    if (fault->place == PLACE_KERNEL || fault->kind == FAULT_DEVICE)
        return conclude(inquiry, verdict, "%s.", text);

    bool is_tested = inquiry->row && fault_may_be_overrun(fault);
    return conclude(inquiry, verdict, "%s. The %s comes later%s.", text, fault_name(fault),
                    is_tested ? ", on the damaged heap"
                              : ", and was not shown to follow from that");
}
