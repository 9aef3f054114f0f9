#include "minimizer/oracle/flaws.h"

#include "minimizer/oracle/flagged_access.h"

static struct flaw flaw_of(const struct trace *trace, const struct checker_finding *finding)
{
    struct flaw flaw = {.kind = finding->kind};
    const struct object *buffer = trace_object(trace, finding->object);

    /* An uninitialized value is told of wherever it goes, which changes as the code shrinks. */
    if (!buffer || finding->kind == FINDING_UNINITIALIZED)
        return flaw;

    flaw.buffer = buffer->id;
    if (finding->kind != FINDING_DATA_RACE) {
        flaw.is_before = finding->offset < 0;
        flaw.is_near = distance_outside(finding->offset, buffer->size) < NEAR_BUFFER;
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

struct flaw_list flaws_of(const struct trace *trace, const struct replay_result *checked)
{
    struct flaw_list flaws = {0};
    FOR_EACH (finding, checked->checker_findings) {
        struct flaw flaw = flaw_of(trace, finding);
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

bool replay_adds_flaw(const struct flaw_list *original, const struct trace *trace,
                      const struct replay_result *checked)
{
    SCOPED(flaw_list) flaws = flaws_of(trace, checked);
    FOR_EACH (flaw, flaws) {
        if (!has_flaw(original, flaw))
            return true;
    }
    return false;
}
