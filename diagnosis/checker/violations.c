#include "diagnosis/checker/violations.h"

#include "runner/script/focus.h"

void fault_list_clear(struct fault_list *faults)
{
    FOR_EACH (fault, *faults)
        fault_clear(fault);
    g_free(TAKE(*faults).items);
}

static bool share_a_line(const struct violation *first, const struct violation *second)
{
    return first->actor.line == second->actor.line || first->actor.line == second->rival.line ||
           first->rival.line == second->actor.line || first->rival.line == second->rival.line;
}

bool violations_are_one(const struct violation *first, const struct violation *second)
{
    if (first->kind != second->kind)
        return false;

    bool same_buffer = !first->object || !second->object || first->object == second->object;
    switch (first->kind) {
    case VIOLATION_UNINITIALIZED: /* one value is told of at every line that it reaches */
        return true;
    case VIOLATION_DATA_RACE: /* one missing barrier sets many statements against each other */
        return g_strcmp0(first->space, second->space) == 0 &&
               (share_a_line(first, second) ||
                (first->object == second->object && first->variable == second->variable));
    default:
        return first->actor.line == second->actor.line && same_buffer;
    }
}

static void place_actors(struct violation *violation, const struct checker_finding *finding,
                         const struct range *range)
{
    struct actor *actor = &violation->actor;
    if (violation->kind == VIOLATION_DATA_RACE) {
        checker_unfold_id(actor, range->offset, range->global);
        checker_unfold_id(&violation->rival, range->offset, range->global);
    } else if (!actor->has_work_item) {
        violation->is_whole_group = true;
        actor->has_work_item = true;
        actor->x = range->offset[0] + finding->group[0] * MAX(range->local[0], 1);
        actor->y = range->offset[1] + finding->group[1] * MAX(range->local[1], 1);
        actor->z = range->offset[2] + finding->group[2] * MAX(range->local[2], 1);
    }

    /* The side that reads is the one that goes wrong. */
    if (violation->kind == VIOLATION_DATA_RACE && !violation->rival.writes) {
        struct actor writer = *actor;
        *actor = violation->rival;
        violation->rival = writer;
    }
}

static bool is_same_actor(const struct actor *first, const struct actor *second)
{
    return first->x == second->x && first->y == second->y && first->z == second->z;
}

/* One access may be told of as a read, as a write, and as an index past its array. */
static void complete(struct violation *known, const struct violation *next)
{
    if (known->kind != VIOLATION_BAD_ACCESS || !is_same_actor(&known->actor, &next->actor) ||
        g_strcmp0(known->space, next->space) != 0)
        return;

    if (next->length && !known->length) {
        known->index = next->index;
        known->length = next->length;
    }
    known->actor.writes |= next->actor.writes && (next->length || next->offset == known->offset);
}

static struct fault *find_same(const struct fault_list *faults, const struct violation *violation)
{
    FOR_EACH (known, *faults) {
        if (violations_are_one(&known->violation, violation))
            return known;
    }
    return NULL;
}

/*
 * What a bad read or a lost race gives counts as uninitialized, and work-items that miss a barrier
 * race with the others.
 */
static bool follows_from(const struct violation *effect, const struct violation *cause)
{
    bool spoils_values = cause->kind == VIOLATION_DATA_RACE ||
                         cause->kind == VIOLATION_DIVERGENCE || cause->kind == VIOLATION_BAD_ACCESS;
    return (effect->kind == VIOLATION_UNINITIALIZED && spoils_values) ||
           (effect->kind == VIOLATION_DATA_RACE && cause->kind == VIOLATION_DIVERGENCE);
}

static void drop_effects(struct fault_list *faults)
{
    for (size_t i = faults->count; i-- > 0;) {
        bool is_effect = false;
        FOR_EACH (cause, *faults)
            is_effect |= follows_from(&faults->items[i].violation, &cause->violation);
        if (is_effect) {
            fault_clear(&faults->items[i]);
            list_remove(faults, i);
        }
    }
}

struct fault_list violations_of(const struct launch *launch, const struct launch_part *part,
                                const struct replay_result *result)
{
    struct range range;
    focus_range(launch, part, &range);

    struct fault_list faults = {0};
    FOR_EACH (finding, result->checker_findings) {
        struct fault seen;
        if (!checker_finding_to_fault(finding, &seen))
            continue;

        seen.violation.part = *part;
        place_actors(&seen.violation, finding, &range);
        struct fault *known = find_same(&faults, &seen.violation);
        if (known)
            complete(&known->violation, &seen.violation);
        else
            *list_add(&faults) = fault_copy(&seen);
    }

    drop_effects(&faults);
    return faults;
}
