#include "triage/reduction/flaws.h"

#include "triage/reduction/flagged_access.h"

static struct flaw flaw_of(const struct trace *trace, const struct complaint *complaint)
{
    struct flaw flaw = {.kind = complaint->kind};
    const struct object *buffer = trace_object(trace, complaint->object);

    /* An uninitialized value is told of wherever it goes, which changes as the code shrinks. */
    if (!buffer || complaint->kind == COMPLAINT_UNINITIALIZED)
        return flaw;

    flaw.buffer = buffer->id;
    if (complaint->kind != COMPLAINT_DATA_RACE) {
        flaw.is_before = complaint->offset < 0;
        flaw.is_near = distance_outside(complaint->offset, buffer->size) < NEAR_BUFFER;
    }
    return flaw;
}

static bool has_flaw(const struct flaw_list *flaws, const struct flaw *wanted)
{
    FOR_EACH (flaw, *flaws) {
        if (flaw->kind == wanted->kind && flaw->buffer == wanted->buffer &&
            flaw->is_before == wanted->is_before && flaw->is_near == wanted->is_near)
            return true;
    }
    return false;
}

struct flaw_list flaws_of(const struct trace *trace, const struct play_result *checked)
{
    struct flaw_list flaws = {0};
    FOR_EACH (complaint, checked->complaints) {
        struct flaw flaw = flaw_of(trace, complaint);
        if (!has_flaw(&flaws, &flaw))
            *list_add(&flaws) = flaw;
    }
    return flaws;
}

void flaw_list_clear(struct flaw_list *flaws)
{
    g_free(flaws->items);
    *flaws = (struct flaw_list){0};
}

bool play_adds_flaw(const struct flaw_list *original, const struct trace *trace,
                    const struct play_result *checked)
{
    SCOPED(flaw_list) flaws = flaws_of(trace, checked);
    FOR_EACH (flaw, flaws) {
        if (!has_flaw(original, flaw))
            return true;
    }
    return false;
}
