/*
 * Two threads use one cl_kernel with no lock around setting its arguments and launching it. Sharing
 * alone is allowed: the trace must show the threads getting in each other's way.
 */
#include "api/opencl/rules/own_rules.h"
#include "diagnosis/runs/trials.h"

enum {
    RECENT_CALLS = 50000,
    MOST_ARGUMENTS = 64,
};

struct clash {
    const struct call *own;      /* a thread's call on the kernel */
    const struct call *intruder; /* another thread's clSetKernelArg */
    bool is_at_once;             /* else the intruder undid `own` before the launch */
};

struct argument_state {
    const struct call *last;        /* the setter whose value it has */
    bool is_launched;               /* by that setter's thread, since */
    const struct call *overwritten; /* another thread's setter, which still awaits its launch */
};

struct kernel_state {
    const struct call *previous;
    struct argument_state arguments[MOST_ARGUMENTS];
};

static void follow_setter(struct kernel_state *state, const struct call *call)
{
    uint64_t index = call_argument(call, "index")->number;
    if (index >= MOST_ARGUMENTS)
        return;

    struct argument_state *argument = &state->arguments[index];
    if (argument->last && argument->last->thread != call->thread && !argument->is_launched)
        argument->overwritten = argument->last;
    else if (argument->overwritten && argument->overwritten->thread == call->thread)
        argument->overwritten = NULL;

    argument->last = call;
    argument->is_launched = false;
}

static void follow_launch(struct kernel_state *state, const struct call *call, struct clash *clash)
{
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        struct argument_state *argument = &state->arguments[i];
        const struct call *own = argument->overwritten;
        if (argument->last && argument->last->thread == call->thread)
            argument->is_launched = true;
        if (!own || own->thread != call->thread)
            continue;

        if (!value_equal(call_argument(own, "value"), call_argument(argument->last, "value")))
            *clash = (struct clash){own, argument->last, false};
        argument->overwritten = NULL;
    }
}

static void follow_call(struct kernel_state *state, const struct call *call, struct clash *clash)
{
    const struct call *previous = state->previous;
    if (previous && previous->thread != call->thread &&
        (previous->ended == 0 || previous->ended > call->began)) {
        if (call_has(call, EFFECT_BIND))
            *clash = (struct clash){previous, call, true};
        else if (call_has(previous, EFFECT_BIND))
            *clash = (struct clash){call, previous, true};
    }

    if (call_has(call, EFFECT_BIND))
        follow_setter(state, call);
    else
        follow_launch(state, call, clash);
    state->previous = call;
}

/* The last one, on the kernel at fault where there is one. */
static struct clash find_clash(const struct diagnosis_context *context)
{
    g_autoptr(GHashTable) states = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct clash clash = {0};

    size_t count = context->trace->calls.count;
    for (size_t i = count - MIN(count, RECENT_CALLS); i < count; i++) {
        const struct call *call = context->trace->calls.items[i];
        if (!call_has(call, EFFECT_BIND) && !call_has(call, EFFECT_LAUNCH))
            continue;

        uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
        if (!kernel || (context->launch.call && kernel != context->launch.kernel))
            continue;

        void *key = GUINT_TO_POINTER(kernel);
        if (!g_hash_table_contains(states, key))
            g_hash_table_insert(states, key, g_new0(struct kernel_state, 1));
        follow_call(g_hash_table_lookup(states, key), call, &clash);
    }
    return clash;
}

/* A race for one kernel does not explain a fault in another that comes on one thread too. */
static bool is_unrelated(struct diagnosis_context *context, const struct call *setter)
{
    if (!is_kernel_fault(context) ||
        call_value(setter, MEANS_KERNEL)->object == context->launch.kernel)
        return false;

    return try_one_thread(context) != TRIAL_CURED;
}

bool rule_shared_kernel(struct diagnosis_context *context)
{
    if (context->fault->place == PLACE_APPLICATION || context->fault->place == PLACE_COMPILER)
        return false;

    struct clash clash = find_clash(context);
    if (!clash.own || is_unrelated(context, clash.intruder))
        return false;

    cite_call(context, phrase(context, "Thread %u calls", clash.own->thread), clash.own);
    cite_call(context,
              phrase(context, "%s, thread %u calls",
                     clash.is_at_once ? "At the same time" : "Before its launch",
                     clash.intruder->thread),
              clash.intruder);

    return conclude(context, SHOWS_VIOLATION,
                    "Kernel %s is shared by two threads without a lock: one calls %s while the "
                    "other sets it up or launches it, which is not thread-safe; give each thread "
                    "its own cl_kernel.",
                    call_kernel_name(context->trace, clash.own) ?: "?",
                    call_phrase(context, clash.intruder));
}

/* A call by which a second thread sets an argument of a kernel that another has set, or NULL. */
static const struct call *find_second_setting_thread(const struct diagnosis_context *context)
{
    g_autoptr(GHashTable) first_setters = g_hash_table_new(NULL, NULL);
    FOR_EACH (call, context->trace->calls) {
        if (!call_has(*call, EFFECT_BIND) || (*call)->restores)
            continue;

        void *kernel = GUINT_TO_POINTER((*call)->arguments[clSetKernelArg_kernel].object);
        const struct call *first = g_hash_table_lookup(first_setters, kernel);
        if (!first)
            g_hash_table_insert(first_setters, kernel, (void *)*call);
        else if (first->thread != (*call)->thread)
            return *call;
    }
    return NULL;
}

const char *doubt_from_shared_kernels(struct diagnosis_context *context)
{
    if (context->fault->place == PLACE_COMPILER || !find_second_setting_thread(context))
        return NULL;
    return "two threads set the arguments of one kernel, perhaps without a lock";
}

/* Sharing with no clash to be seen still keeps the blame from the driver. */
bool rule_maybe_shared_kernel(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    bool applies = fault->kind != FAULT_HANG && fault->place != PLACE_APPLICATION;
    const struct call *setter = applies ? find_second_setting_thread(context) : NULL;
    if (!setter || is_unrelated(context, setter))
        return false;

    add_evidence(context, "The fault: %s.", fault_phrase(context));
    return conclude(
        context, BLAMES_NOBODY,
        "Kernel %s is shared by two threads that both call %s, which is safe only under "
        "a lock; the trace shows no clash, but try a cl_kernel for each thread.",
        call_kernel_name(context->trace, setter) ?: "?", call_phrase(context, setter));
}
