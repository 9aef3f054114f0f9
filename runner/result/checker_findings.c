#include "runner/result/checker_findings.h"

void checker_finding_list_clear(struct checker_finding_list *findings)
{
    FOR_EACH (finding, *findings) {
        g_free(finding->text);
        g_free(finding->kernel);
        g_free(finding->file);
        g_free(finding->place);
        g_free(finding->source_line);
        g_free(finding->space);
        g_free(finding->details);
        g_free(finding->named.name);
    }
    g_free(findings->items);
    *findings = (struct checker_finding_list){0};
}

static enum violation_kind violation_kind_of(const struct checker_finding *finding)
{
    switch (finding->kind) {
    case FINDING_INVALID_READ:
    case FINDING_INVALID_WRITE:
    case FINDING_ARRAY_INDEX:
        return VIOLATION_BAD_ACCESS;
    case FINDING_UNALIGNED:
        return VIOLATION_UNALIGNED_ACCESS;
    case FINDING_ACCESS_MODE:
        return VIOLATION_ACCESS_MODE;
    case FINDING_UNINITIALIZED:
        return VIOLATION_UNINITIALIZED;
    case FINDING_DATA_RACE:
        return VIOLATION_DATA_RACE;
    case FINDING_DIVERGENCE:
        return VIOLATION_DIVERGENCE;
    default:
        return VIOLATION_NONE;
    }
}

bool checker_finding_to_fault(const struct checker_finding *finding, struct fault *fault)
{
    enum violation_kind kind = violation_kind_of(finding);
    if (kind == VIOLATION_NONE || finding->is_false_alarm)
        return false;

    const uint64_t *id = finding->work_item;
    struct violation violation = {
        .kind = kind,
        .file = finding->file,
        .actor = {finding->line, finding->has_work_item, id[0], id[1], id[2], finding->writes},
        .rival = finding->rival,
        .lacks_fence = finding->lacks_fence,
        .use = finding->use,
        .space = finding->space,
        .object = finding->object,
        .variable = finding->variable,
        .offset = finding->offset,
        .size = finding->size,
        .index = finding->index,
        .length = finding->length,
        .named = finding->named,
    };
    *fault = (struct fault){
        .kind = FAULT_VIOLATION,
        .violation = violation,
        .place = PLACE_KERNEL,
        .kernel = finding->kernel,
    };
    return true;
}

bool is_invalid_access(const struct checker_finding *finding)
{
    return finding->kind == FINDING_INVALID_READ || finding->kind == FINDING_INVALID_WRITE;
}

bool checker_gave_up(const struct checker_finding_list *findings)
{
    FOR_EACH (finding, *findings) {
        if (finding->kind == FINDING_FATAL)
            return true;
    }
    return false;
}

void checker_unfold_id(struct actor *actor, const uint64_t *offset, const uint64_t *global)
{
    uint64_t width = MAX(global[0], 1);
    uint64_t height = MAX(global[1], 1);
    uint64_t first = offset[0] + (offset[1] + offset[2] * height) * width;
    uint64_t index = actor->x + (actor->y + actor->z * height) * width - first;

    actor->x = offset[0] + index % width;
    actor->y = offset[1] + index / width % height;
    actor->z = offset[2] + index / width / height;
}
