#include "diagnosis/access/checked_access.h"

#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/guards.h"

static struct bad_access access_of(const struct checker_finding *finding, const struct call *launch)
{
    bool is_global = g_strcmp0(finding->space, "global") == 0 || !finding->space;
    bool is_buffer_space = is_global || g_strcmp0(finding->space, "constant") == 0;

    struct bad_access access = {
        .launch = launch,
        .direction =
            finding->kind == FINDING_INVALID_WRITE || finding->writes ? ACCESS_WRITE : ACCESS_READ,
        .space = is_global || finding->object ? NULL : finding->space,
        .size = finding->size,
        .object = finding->object,
        .offset = finding->offset,
        .named = finding->named,
        .is_null = is_buffer_space && !finding->object && finding->address < UINT32_MAX,
        .line = finding->line,
        .has_work_item = finding->has_work_item,
        .is_checked = true,
    };
    memcpy(access.work_item, finding->work_item, sizeof access.work_item);
    return access;
}

void take_finding_of(struct diagnosis_context *context, const struct checker_finding *finding,
                     const struct call *launch, struct bad_access *access)
{
    *access = access_of(finding, launch);
    context_set_call(context, launch);
    if (finding->file)
        access->line = context_take_line(
            context, &(struct frame){.file = finding->file, .line = finding->line});
}

bool take_finding(struct diagnosis_context *context, const struct checker_finding *finding,
                  struct bad_access *access)
{
    const struct call *launch = finding_launch(context, finding);
    if (!launch)
        return false;

    take_finding_of(context, finding, launch, access);
    add_evidence(context, "%s.", finding_phrase(context, finding));
    if (!access->object && !access->is_null && !standing_checker(context))
        find_array(context, access);
    return true;
}

enum certainty certainty_of_run(struct diagnosis_context *context)
{
    if (context->row || is_data_exact(context))
        return SHOWS_VIOLATION;

    add_evidence(context, "Some data was not recorded exactly, so the application's own run may "
                          "have gone otherwise.");
    return BLAMES_NOBODY;
}
