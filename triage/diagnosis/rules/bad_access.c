/* A kernel reads or writes outside the memory that it was given. */
#include "triage/diagnosis/index_origin.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/parameters.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/checks.h"
#include "triage/diagnosis/runs/guards.h"
#include "triage/diagnosis/runs/probe.h"

/* ---- Choosing among the checker's complaints */

/* How well a complaint explains the fault. A later one is better. */
enum relevance {
    RELEVANCE_NONE,
    RELEVANCE_ELSEWHERE, /* in another kernel: a far load, or a store, whose damage shows later */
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
    if (complaint->kind != COMPLAINT_INVALID_READ && complaint->kind != COMPLAINT_INVALID_WRITE)
        return RELEVANCE_NONE;

    const struct fault *fault = inquiry->fault;
    bool may_be_here = fault->place == PLACE_KERNEL || fault->place == PLACE_UNKNOWN ||
                       fault->kind == FAULT_DEVICE;
    bool is_kernel_known = fault->kernel && !fault->earliest_call_number;
    if (may_be_here && (!is_kernel_known || g_strcmp0(complaint->kernel, fault->kernel) == 0))
        return is_far(inquiry, complaint) ? RELEVANCE_FAR : RELEVANCE_NEAR;

    /* Where generated code has no names, a capture may have taken one kernel for another. */
    bool is_bad_address = fault->has_address && fault->place != PLACE_APPLICATION;
    bool may_be_felt = complaint->kind == COMPLAINT_INVALID_WRITE ||
                       (is_bad_address && is_far(inquiry, complaint));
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

static bool find_checked_access(struct inquiry *inquiry, struct bad_access *access)
{
    const struct complaint *complaint = choose_complaint(inquiry);
    const struct call *launch = complaint ? complaint_launch(inquiry, complaint) : NULL;
    if (!launch)
        return false;

    bool is_buffer_space =
        g_strcmp0(complaint->space, "local") != 0 && g_strcmp0(complaint->space, "private") != 0;
    bool is_null = is_buffer_space && !complaint->object && complaint->address < UINT32_MAX;

    /* A slip past a buffer's end does not explain an access near address 0. */
    bool is_other = inquiry->fault->has_address && inquiry->fault->address < NULL_PAGE_SIZE &&
                    inquiry->fault->access != ACCESS_PROTECTION &&
                    complaint->kind == COMPLAINT_INVALID_READ && !is_far(inquiry, complaint);

    *access = (struct bad_access){
        .launch = launch,
        .direction = complaint->kind == COMPLAINT_INVALID_WRITE ? ACCESS_WRITE : ACCESS_READ,
        .space = is_buffer_space ? NULL : complaint->space,
        .size = complaint->size,
        .object = complaint->object,
        .offset = complaint->offset,
        .is_null = is_null,
        .line = complaint->line,
        .has_work_item = complaint->has_work_item,
        .is_shown = !is_other,
    };
    memcpy(access->work_item, complaint->work_item, sizeof access->work_item);

    inquiry_set_call(inquiry, launch);
    add_evidence(inquiry, "Oclgrind says: %s.", complaint->text);
    return true;
}

/* ---- Wording */

static const char *actor_phrase(struct inquiry *inquiry, const struct bad_access *access)
{
    if (!access->has_work_item)
        return "a work-item";

    const uint64_t *id = access->work_item;
    const char *group = access->is_whole_group ? "the work-group that starts at " : "";
    if (inquiry->launch.dimensions <= 1)
        return phrase(inquiry, "%swork-item %" PRIu64, group, id[0]);
    if (inquiry->launch.dimensions == 2)
        return phrase(inquiry, "%swork-item (%" PRIu64 ", %" PRIu64 ")", group, id[0], id[1]);
    return phrase(inquiry, "%swork-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", group, id[0],
                  id[1], id[2]);
}

static bool is_on_line(const struct inquiry *inquiry, int line, const char *name)
{
    FOR_EACH (token, inquiry->outline.tokens) {
        if (name && token->line == line && token_is(token, name))
            return true;
    }
    return false;
}

static bool may_be_target(const struct inquiry *inquiry, const struct bad_access *access,
                          const struct launch_argument *argument)
{
    uint32_t object = launch_argument_object(argument);
    if (access->is_null)
        return parameter_kind(argument) == PARAMETER_BUFFER && argument->setter && !object;
    if (access->space)
        return strcmp(access->space, "local") == 0 && parameter_kind(argument) == PARAMETER_LOCAL &&
               is_on_line(inquiry, access->line, argument->name);
    return object &&
           (object == access->object || whole_buffer(inquiry, object, NULL) == access->object);
}

/* Several arguments may be one buffer; then the line decides. */
static const struct launch_argument *find_target(const struct inquiry *inquiry,
                                                 const struct bad_access *access)
{
    const struct launch_argument *target = NULL;
    FOR_EACH (argument, inquiry->launch.arguments) {
        if (may_be_target(inquiry, access, argument) &&
            (!target || is_on_line(inquiry, access->line, argument->name)))
            target = argument;
    }
    return target;
}

static const char *target_phrase(struct inquiry *inquiry, const struct launch_argument *target)
{
    if (target->name)
        return phrase(inquiry, "`%s`", target->name);
    return argument_phrase(inquiry, &inquiry->launch, target - inquiry->launch.arguments.items);
}

/* For an access that has no buffer to be measured against. */
static const char *loose_place_phrase(struct inquiry *inquiry, const struct bad_access *access,
                                      const struct launch_argument *target)
{
    if (access->is_null && target)
        return phrase(inquiry, "through %s, which was set to a null pointer",
                      target_phrase(inquiry, target));
    if (access->is_null)
        return "through a null pointer";
    if (access->space && target && target->setter)
        return phrase(inquiry, "outside %s, which was given %s of local memory",
                      target_phrase(inquiry, target),
                      size_phrase(inquiry, call_argument(target->setter, "size")->number));
    if (access->space)
        return phrase(inquiry, "outside a %s array", access->space);
    return "outside every buffer that it was given";
}

static const char *place_phrase(struct inquiry *inquiry, const struct bad_access *access)
{
    const struct launch_argument *target = find_target(inquiry, access);
    uint32_t object = target ? launch_argument_object(target) : 0;
    uint64_t size = memory_size(inquiry, object);

    if (size == 0) {
        const char *origin =
            access->is_null ? NULL : index_origin_phrase(inquiry, access, target, NULL);
        return phrase(inquiry, "%s%s%s", loose_place_phrase(inquiry, access, target),
                      origin ? "; " : "", origin ?: "");
    }

    uint64_t start = 0;
    if (object != access->object)
        whole_buffer(inquiry, object, &start);
    int64_t offset = (int64_t)((uint64_t)access->offset - start);

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s out of bounds, at offset %" PRId64 " of its %" PRIu64 " bytes",
                    target_phrase(inquiry, target), offset, size);

    struct layout layout = pointee_layout(inquiry, target);
    int64_t element = (int64_t)MIN(layout.size, INT32_MAX);
    int64_t index = element ? offset / element - (offset % element < 0) : 0;
    if (element > 1)
        g_string_append_printf(text, " (element %" PRId64 " of %" PRIu64 ")", index,
                               size / element);
    if (element && !layout.is_built_in)
        add_evidence(inquiry,
                     "On the device a %s takes %s; the host's type must agree, with its padding.",
                     pointee_type(inquiry, target), size_phrase(inquiry, element));

    const char *origin = index_origin_phrase(inquiry, access, target, element ? &index : NULL);
    if (origin)
        g_string_append_printf(text, "; %s", origin);

    cite_call(inquiry, phrase(inquiry, "%s was made by", target_phrase(inquiry, target)),
              maker_of(inquiry, object));
    return keep(inquiry, g_string_free(text, FALSE));
}

static const char *verb_of(enum fault_access direction)
{
    if (direction == ACCESS_READ)
        return "reads";
    return direction == ACCESS_WRITE ? "writes" : "accesses";
}

bool rule_bad_access(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    if (fault->place == PLACE_COMPILER || (fault->place == PLACE_REJECTED_CALL && !inquiry->call))
        return false;

    struct bad_access access = {0};
    if (!find_checked_access(inquiry, &access) &&
        (inquiry_checks(inquiry)->is_complete || !find_guarded_access(inquiry, &access)))
        return false;

    /* Zeros that stand in for lost data may lead to an access that the application never made. */
    bool is_faithful = inquiry->row || is_data_exact(inquiry);
    bool is_elsewhere = fault->place != PLACE_KERNEL && fault->kind != FAULT_DEVICE;
    if (!is_faithful)
        add_evidence(inquiry,
                     "Some data was not recorded exactly, so the application's own run may "
                     "have gone otherwise.");
    if (is_elsewhere)
        add_evidence(inquiry, "The damage showed only later: %s.", fault_phrase(inquiry));

    cite_line(inquiry, access.line);
    cite_call(inquiry, "Launched by", access.launch);

    const char *line =
        access.line ? phrase(inquiry, " at %s", line_phrase(inquiry, access.line)) : "";
    return conclude(inquiry, access.is_shown && is_faithful ? VERDICT_VIOLATION : VERDICT_OPEN,
                    "In kernel %s%s, %s %s %s.", inquiry->launch.name, line,
                    actor_phrase(inquiry, &access), verb_of(access.direction),
                    place_phrase(inquiry, &access));
}
