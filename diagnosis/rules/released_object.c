/*
 * An object was used after its last release. A driver may take such a call and fail much later, so
 * the whole trace is searched.
 */
#include "core/edit/dependence.h"
#include "diagnosis/rules/rules.h"

struct stale_use {
    const struct call *call; /* NULL where there is none */
    const struct call *release;
    uint32_t object;
    const struct api_parameter *parameter; /* NULL for a kernel's argument */
    size_t index;                          /* of that argument */
    bool is_kept_alive;                    /* by its dependants */
};

struct search {
    const struct diagnosis_context *context;
    const struct call *call;
    struct stale_use found;
};

/* The last release before the call, or one by another thread while it ran. */
static const struct call *release_before(const struct model *model, const struct call *call,
                                         uint32_t object)
{
    const struct call *before = model_ended_by(model, object, call->began);
    if (before || call_has(call, EFFECT_RELEASE))
        return before;

    /* A callback's release comes inside the call that runs it, and that is allowed. */
    const struct call *during = model_ended_by(model, object, call->ended ?: UINT64_MAX);
    return during && during->thread != call->thread && !during->callback ? during : NULL;
}

static void note_use(struct search *search, struct stale_use use)
{
    /* A callback may use the object that it was registered on. */
    const struct model *model = search->context->model;
    const struct call *call = search->call;
    if (search->found.call || !use.release ||
        (model_object(model, call->callback)->parent == use.object &&
         !call_has(call, EFFECT_RELEASE)))
        return;

    use.call = call;
    use.is_kept_alive =
        model_is_kept_alive(model, use.object, MAX(call->began, use.release->began + 1));
    search->found = use;
}

static void note_mention(const struct mention *mention, void *data)
{
    struct search *search = data;
    if (mention->made ||
        (mention->parameter->role != ROLE_HANDLE && mention->parameter->role != ROLE_HANDLES))
        return;

    const struct call *release =
        release_before(search->context->model, search->call, mention->object);
    note_use(search, (struct stale_use){.release = release,
                                        .object = mention->object,
                                        .parameter = mention->parameter});
}

static struct stale_use find_stale_use(const struct diagnosis_context *context,
                                       const struct call *call)
{
    struct search search = {.context = context, .call = call};
    call_visit_objects(call, note_mention, &search);

    SCOPED(launch) launch = {0};
    bool is_launch = call_has(call, EFFECT_LAUNCH);
    bool holds_arguments = is_launch && !call_api_model(call)->has_one_address_space;
    if (holds_arguments || (call == context->call && call_has(call, EFFECT_BIND)))
        model_launch(context->model, call, &launch);

    for (size_t i = 0; i < launch.arguments.count; i++) {
        const struct launch_argument *argument = &launch.arguments.items[i];
        const struct call *release =
            model_ended_by(context->model, argument->value->object, call->began);

        /* A number may happen to look like a handle. */
        if (release && (is_launch || argument->setter == call) &&
            argument_object(argument, launch_parameter(context, &launch, i)))
            note_use(&search, (struct stale_use){.release = release,
                                                 .object = argument->value->object,
                                                 .index = i});
    }
    return search.found;
}

/* What the use does, to follow the call's name. */
static const char *use_phrase(struct diagnosis_context *context, const struct stale_use *use)
{
    if (use->parameter && call_has(use->call, EFFECT_RELEASE))
        return "releases it again";
    if (use->parameter)
        return use->parameter->meaning == MEANS_WAIT_LIST ? "still has it in its wait list"
                                                          : "still uses it";

    SCOPED(launch) launch = {0};
    context_launch(context, use->call, &launch);
    return phrase(context, "still has it as %s", argument_phrase(context, &launch, use->index));
}

static bool report_use(struct diagnosis_context *context, const struct stale_use *use)
{
    bool is_at_call = fault_is_inside_call(context->fault) || fault_is_failed_call(context->fault);
    if (!use->call || (use->is_kept_alive && !is_at_call))
        return false;

    cite_call(context, "Made by", model_object(context->model, use->object)->maker);
    cite_call(context, "Released by", use->release);
    cite_call(context, "Used by", use->call);
    if (!use->parameter)
        add_evidence(context, "A kernel holds no reference to its arguments.");

    if (use->is_kept_alive)
        add_evidence(context, "Objects made from it are still held, and may keep it alive.");

    bool is_shown = !use->is_kept_alive && !has_call(context->trace, EFFECT_UNREPLAYABLE);
    return conclude(context, is_shown ? SHOWS_VIOLATION : BLAMES_NOBODY,
                    "%s was released by %s, but %s %s.",
                    capitalized(context, object_phrase(context, use->object)),
                    call_phrase(context, use->release), command_phrase(context, use->call),
                    use_phrase(context, use));
}

/* An earlier misuse explains the fault unless that also comes with the object kept alive. */
static bool explains_fault(struct diagnosis_context *context, const struct stale_use *use)
{
    enum fault_place place = context->fault->place;
    if (place == PLACE_APPLICATION || fault_is_failed_call(context->fault))
        return false;

    AUTO(trace) mended = trace_copy(context->trace);
    trace_drop_releases(mended, use->object);
    enum trial trial = try_change(context, mended, "without a release");
    if (trial == TRIAL_CURED)
        add_evidence(context, "Without that release, the fault goes away.");
    if (trial == TRIAL_UNCHANGED)
        add_evidence(context, "%s uses %s after its release, but the fault comes without that too.",
                     call_phrase(context, use->call), object_phrase(context, use->object));
    return trial == TRIAL_CURED || (trial == TRIAL_UNDECIDED && place != PLACE_COMPILER);
}

bool rule_released_object(struct diagnosis_context *context)
{
    struct stale_use use =
        context->call ? find_stale_use(context, context->call) : (struct stale_use){0};
    if (report_use(context, &use))
        return true;

    /* The first that the driver accepted. */
    FOR_EACH (call, context->trace->calls) {
        if (*call == context->call || (*call)->status != 0)
            continue;

        use = find_stale_use(context, *call);
        if (use.call && !use.is_kept_alive)
            return explains_fault(context, &use) && report_use(context, &use);
    }
    return false;
}

static enum trial try_without(struct diagnosis_context *context, const struct call *release)
{
    const struct trace *trace = context->trace;
    g_autofree bool *is_kept = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++)
        is_kept[i] = trace->calls.items[i] != release;

    AUTO(trace) mended = trace_with_calls(trace, is_kept);
    return try_change(context, mended, "without the surplus release");
}

/* A driver accepts a release of what others keep alive, and takes their reference for it. */
bool rule_released_too_often(struct diagnosis_context *context)
{
    FOR_EACH (call, context->trace->calls) {
        if (!call_has(*call, EFFECT_RELEASE) || (*call)->status != 0)
            continue;

        struct stale_use use = find_stale_use(context, *call);
        if (!use.call || !use.is_kept_alive)
            continue;
        if (try_without(context, use.call) != TRIAL_CURED)
            return false;

        cite_call(context, "Made by", model_object(context->model, use.object)->maker);
        add_evidence(context, "Without the second of those releases, the fault goes away.");
        return conclude(context,
                        has_call(context->trace, EFFECT_UNREPLAYABLE) ? BLAMES_NOBODY
                                                                      : SHOWS_VIOLATION,
                        "%s was released by %s, but %s releases it again, while objects that were "
                        "made from it still need it.",
                        capitalized(context, object_phrase(context, use.object)),
                        call_phrase(context, use.release), call_phrase(context, use.call));
    }
    return false;
}
