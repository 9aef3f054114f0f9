#include "minimizer/oracle/flagged_access.h"

#include "core/base/definitions.h"

enum {
    /* An access this far out misses all that a small program has mapped. */
    SURELY_WILD = 1 << 30,
};

void flagged_access_clear(struct flagged_access *access)
{
    g_free(access->kernel);
    g_free(access->space);
    *access = (struct flagged_access){0};
}

static bool is_access(const struct checker_finding *finding)
{
    return finding->kind == FINDING_INVALID_READ || finding->kind == FINDING_INVALID_WRITE ||
           finding->kind == FINDING_UNALIGNED || finding->kind == FINDING_ARRAY_INDEX;
}

uint64_t distance_outside(int64_t offset, uint64_t size)
{
    return offset < 0 ? -(uint64_t)offset : offset - MIN((uint64_t)offset, size);
}

bool flagged_access_find(const struct trace *trace, const struct replay_result *checked,
                         struct flagged_access *access)
{
    const struct checker_finding *first = checked->checker_findings.items;
    if (checked->checker_findings.count == 0 || !is_access(first))
        return false;

    const struct object *buffer = trace_object(trace, first->object);
    *access = (struct flagged_access){
        .kind = first->kind,
        .kernel = g_strdup(first->kernel),
        .space = g_strdup(first->space),
        .buffer = buffer ? buffer->id : 0,
        .buffer_size = buffer ? buffer->size : 0,
        .is_before = first->offset < 0,
        .has_work_item = first->has_work_item,
        .runs_on = checked->ending == ENDING_FINISHED,
        .distance = distance_outside(first->offset, buffer ? buffer->size : 0),
        .only_reads = first->kind == FINDING_INVALID_READ,
    };
    memcpy(access->work_item, first->work_item, sizeof access->work_item);

    FOR_EACH (finding, checked->checker_findings) {
        if (finding->kind == FINDING_INVALID_WRITE && finding->address == first->address)
            access->only_reads = false;
    }
    return true;
}

bool flagged_access_is_near(const struct flagged_access *access)
{
    return access->buffer && access->distance < NEAR_BUFFER;
}

/* A shorter buffer would turn a good access into a near one. */
static bool is_as_far_out(const struct flagged_access *original,
                          const struct flagged_access *access)
{
    if (flagged_access_is_near(original))
        return flagged_access_is_near(access) && access->buffer_size == original->buffer_size;
    return access->distance >= MIN(original->distance, SURELY_WILD);
}

bool flagged_access_recurs(const struct flagged_access *original, const struct trace *trace,
                           const struct replay_result *checked)
{
    SCOPED(flagged_access) access = {0};
    return flagged_access_find(trace, checked, &access) && access.kind == original->kind &&
           kernel_names_agree(access.kernel, original->kernel) &&
           g_strcmp0(access.space, original->space) == 0 && access.buffer == original->buffer &&
           access.is_before == original->is_before && (access.runs_on || !original->runs_on) &&
           is_as_far_out(original, &access);
}
