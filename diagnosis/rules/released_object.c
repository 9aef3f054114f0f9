/*
 * An object was used after its last release. A driver may take such a call and fail much later, so
 * the whole trace is searched.
 */
#include "api/opencl/table/calls.h"
#include "diagnosis/objects.h"
#include "diagnosis/rules.h"
#include "diagnosis/runs/trials.h"

enum {
    MOST_ARGUMENTS = 1024
};

struct life {
    int64_t extra_references;   /* beyond the one that it was made with */
    const struct call *release; /* the last, or NULL while it is held */
    const struct call *last_use;
    struct life *parent;         /* the object that it was made from */
    size_t dependants;           /* which keep it alive, and from which a query may return it */
    LIST_OF(uint32_t) arguments; /* of a kernel: the object that each is bound to, or 0 */
};

struct stale_use {
    const struct call *call;
    const struct call *release;
    uint32_t object;
    const struct api_parameter *parameter; /* NULL for a kernel's argument */
    size_t index;                          /* of that argument */
    bool is_kept_alive;                    /* by its dependants */
};

struct search {
    struct diagnosis_context *context;
    const struct call *call;
    struct life *lives; /* one for each of the trace's objects */
    struct stale_use at_fault;
    struct stale_use earlier; /* the first that the driver accepted */
};

static struct life *life_of(const struct search *search, uint32_t id)
{
    const struct trace *trace = search->context->trace;
    const struct object *object = trace_object(trace, id);
    return object ? &search->lives[object - trace->objects.items] : NULL;
}

/* A callback may use the object that it was registered on. */
static bool is_callback_of(const struct search *search, uint32_t object)
{
    const struct call *registration = maker_of(search->context, search->call->callback);
    return registration && registration->arguments[0].object == object &&
           !call_has(search->call, EFFECT_RELEASE);
}

static void note_stale_use(struct search *search, struct stale_use use)
{
    bool is_at_fault = use.call == search->context->call;
    if (is_at_fault && !search->at_fault.call)
        search->at_fault = use;
    if (use.call->status == 0 && !use.is_kept_alive && !search->earlier.call)
        search->earlier = use;
}

static void note_use(struct search *search, uint32_t object, const struct api_parameter *parameter,
                     size_t index)
{
    struct life *life = life_of(search, object);
    if (!life || is_callback_of(search, object))
        return;

    if (parameter && !call_has(search->call, EFFECT_RELEASE))
        life->last_use = search->call;
    if (life->release)
        note_stale_use(search, (struct stale_use){search->call, life->release, object, parameter,
                                                  index, life->dependants > 0});
}

static void note_birth(struct search *search, uint32_t object)
{
    const struct call *call = search->call;
    enum object_kind kind = trace_object_kind(search->context->trace, object);
    struct life *life = life_of(search, object);
    if (!life || kind == OBJECT_MAPPING || kind == OBJECT_CALLBACK ||
        call_api(call)->parameter_count == 0)
        return;

    uint32_t buffer = value_item(call_argument(call, "desc"), IMAGE_BUFFER)->object;
    life->parent = life_of(search, buffer ?: call->arguments[0].object);
    if (life->parent)
        life->parent->dependants++;
}

static void note_mention(const struct mention *mention, void *search)
{
    if (mention->made)
        note_birth(search, mention->object);
    else if (mention->parameter->role == ROLE_HANDLE || mention->parameter->role == ROLE_HANDLES)
        note_use(search, mention->object, mention->parameter, 0);
}

static void note_last_release(struct search *search, uint32_t object, struct life *life)
{
    static const struct api_parameter any_parameter = {.name = ""};
    const struct call *release = search->call;
    const struct call *use = life->last_use;
    life->release = release;

    /* A callback's release comes inside the call that runs it, and that is allowed. */
    if (use && use->thread != release->thread && !release->callback &&
        (!use->ended || use->ended > release->began))
        note_stale_use(search, (struct stale_use){use, release, object, &any_parameter, 0,
                                                  life->dependants > 0});

    while (life->release && life->dependants == 0 && life->parent) {
        life = g_steal_pointer(&life->parent);
        life->dependants--;
    }
}

static void follow_arguments(struct search *search)
{
    const struct call *call = search->call;
    struct life *kernel = life_of(search, call_value(call, MEANS_KERNEL)->object);
    uint64_t index = call_argument(call, "index")->number;
    if (!kernel)
        return;

    for (size_t i = 0; call_has(call, EFFECT_LAUNCH) && i < kernel->arguments.count; i++)
        note_use(search, kernel->arguments.items[i], NULL, i);

    if (!is_argument_setter(call) || index >= MOST_ARGUMENTS)
        return;

    uint32_t object = call_argument(call, "value")->object;
    if (call == search->context->call)
        note_use(search, object, NULL, index);

    while (kernel->arguments.count <= index)
        list_add(&kernel->arguments);
    if (call->status == 0)
        kernel->arguments.items[index] = object;
}

static void follow_references(struct search *search)
{
    const struct call *call = search->call;
    if (call->status != 0 || call_api(call)->parameter_count == 0)
        return;

    uint32_t object = call->arguments[call->id == CALL_clSVMFree].object;
    struct life *life = life_of(search, object);
    if (!life || !maker_of(search->context, object) ||
        trace_object_kind(search->context->trace, object) == OBJECT_DEVICE)
        return;

    int64_t times = 1 + (int64_t)MIN(call->repeats, INT32_MAX);
    if (call_has(call, EFFECT_RETAIN))
        life->extra_references += times;
    else if (call_has(call, EFFECT_RELEASE) || call->id == CALL_clSVMFree)
        life->extra_references -= times;

    if (life->extra_references >= 0)
        life->release = NULL;
    else if (!life->release)
        note_last_release(search, object, life);
}

static void search_trace(struct search *search)
{
    const struct trace *trace = search->context->trace;
    search->lives = g_new0(struct life, trace->objects.count + 1);

    FOR_EACH (call, trace->calls) {
        search->call = *call;
        call_visit_objects(*call, note_mention, search);
        follow_arguments(search);
        follow_references(search);
    }

    for (size_t i = 0; i < trace->objects.count; i++)
        g_free(search->lives[i].arguments.items);
    g_free(search->lives);
}

/* What the use does, to follow the call's name; NULL where only a number looked like the handle. */
static const char *use_phrase(struct diagnosis_context *context, const struct stale_use *use)
{
    if (use->parameter && call_has(use->call, EFFECT_RELEASE))
        return "releases it again";
    if (use->parameter && strcmp(use->parameter->name, "wait_list") == 0)
        return "still has it in its wait list";
    if (use->parameter)
        return "still uses it";

    SCOPED(launch) launch = {0};
    if (!launch_describe(context->trace, use->call, &launch) ||
        use->index >= launch.arguments.count ||
        !launch_argument_object(&launch.arguments.items[use->index]))
        return NULL;
    return phrase(context, "still has it as %s", argument_phrase(context, &launch, use->index));
}

static bool report_use(struct diagnosis_context *context, const struct stale_use *use)
{
    const char *misuse = use->call ? use_phrase(context, use) : NULL;
    enum fault_place place = context->fault->place;
    if (!misuse || (use->is_kept_alive && place != PLACE_CALL && place != PLACE_REJECTED_CALL))
        return false;

    cite_call(context, "Made by", maker_of(context, use->object));
    cite_call(context, "Released by", use->release);
    cite_call(context, "Used by", use->call);
    if (!use->parameter)
        add_evidence(context, "A kernel holds no reference to its arguments.");

    if (use->is_kept_alive)
        add_evidence(context, "Objects made from it are still held, and may keep it alive.");

    bool is_shown = !use->is_kept_alive && !has_foreign_calls(context);
    return conclude(context, is_shown ? VERDICT_VIOLATION : VERDICT_OPEN,
                    "%s was released by %s, but %s %s.",
                    capitalized(context, object_phrase(context, use->object)),
                    call_phrase(context, use->release), command_phrase(context, use->call), misuse);
}

/* An earlier misuse explains the fault unless that also comes with the object kept alive. */
static bool explains_fault(struct diagnosis_context *context, const struct stale_use *use)
{
    enum fault_place place = context->fault->place;
    if (!use->call || place == PLACE_APPLICATION || place == PLACE_REJECTED_CALL)
        return false;

    AUTO(trace) mended = trace_without_releases(context->trace, use->object);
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
    struct search search = {.context = context};
    search_trace(&search);

    if (report_use(context, &search.at_fault))
        return true;
    return explains_fault(context, &search.earlier) && report_use(context, &search.earlier);
}
