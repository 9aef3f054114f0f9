#include "diagnosis/rules/misuse.h"

#include "core/trace/call_text.h"
#include "diagnosis/rules/rules.h"

struct use_search {
    const struct model *model;
    uint64_t number;
    bool is_found;
};

static void note_use(struct use_search *search, uint32_t object)
{
    search->is_found |= model_ended_by(search->model, object, search->number) &&
                        !model_is_kept_alive(search->model, object, search->number);
}

static void note_mention(const struct mention *mention, void *search)
{
    if (!mention->made &&
        (mention->parameter->role == ROLE_HANDLE || mention->parameter->role == ROLE_HANDLES))
        note_use(search, mention->object);
}

bool call_uses_ended_object(const struct model *model, const struct call *call)
{
    struct use_search search = {model, call->began, false};
    call_visit_objects(call, note_mention, &search);

    SCOPED(launch) launch = {0};
    if (call_has(call, EFFECT_LAUNCH))
        model_launch(model, call, &launch);
    FOR_EACH (argument, launch.arguments)
        note_use(&search, argument->value->object);
    return search.is_found;
}

/* That rule goes on to search the whole trace where the call at fault is innocent. */
static bool uses_released_object(struct diagnosis_context *context)
{
    return call_uses_ended_object(context->model, context->call) && rule_released_object(context);
}

static bool breaks_condition(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    const char *broken = context_rules(context)->broken_condition(context, call);
    if (!broken)
        return false;

    cite_call(context, "The call:", call);
    if (call->status == 0)
        return conclude(context, SHOWS_VIOLATION, "%s is invalid, though the driver took it: %s.",
                        call_phrase(context, call), broken);

    return conclude(context, SHOWS_VIOLATION, "%s is invalid, and returned %s: %s.",
                    call_phrase(context, call), keep(context, status_text(call->status)), broken);
}

/* The map, still in force at the call at fault, that lets the host write all of the buffer. */
static const struct call *find_open_map(const struct diagnosis_context *context, uint32_t buffer)
{
    g_autoptr(GHashTable) closed = g_hash_table_new(NULL, NULL);
    for (size_t i = trace_call_index(context->trace, context->call->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (call_has(call, EFFECT_UNMAP))
            g_hash_table_add(closed, GUINT_TO_POINTER(call_value(call, MEANS_MEMORY)->object));

        if (call_has(call, EFFECT_MAP) && call_succeeded(call) &&
            call_value(call, MEANS_MEMORY)->object == buffer &&
            call_value(call, MEANS_SIZE)->number == memory_size(context, buffer) &&
            call_api_model(call)->maps_for_writing(call))
            return g_hash_table_contains(closed, GUINT_TO_POINTER(call->result.object)) ? NULL
                                                                                        : call;
    }
    return NULL;
}

static bool uses_mapped_buffer(struct diagnosis_context *context)
{
    if (!is_about_launch(context) || !call_succeeded(context->call))
        return false;

    FOR_EACH (argument, context->launch.arguments) {
        uint32_t buffer = bound_object(context, argument);
        const struct call *map =
            has_form(context, buffer, FORM_BUFFER) ? find_open_map(context, buffer) : NULL;
        if (!map)
            continue;

        cite_call(context, "Mapped by", map);
        return conclude(context, SHOWS_VIOLATION,
                        "%s is given %s while the host still has it mapped for writing, by %s; "
                        "unmap it first.",
                        capitalized(context, command_phrase(context, context->call)),
                        argument_name_phrase(context, argument), call_phrase(context, map));
    }
    return false;
}

static bool apply(struct diagnosis_context *context, const struct rule *rule)
{
    context->rule = rule->name;
    return rule->apply(context);
}

bool find_misuse(struct diagnosis_context *context)
{
    static const struct rule shared[] = {
        {.name = "bad-handle", rule_bad_handle},
        {.name = "released-object", uses_released_object},
        {.name = "invalid-call", breaks_condition},
        {.name = "mapped-buffer", uses_mapped_buffer},
        {.name = "local-memory", rule_local_memory},
    };
    if (!context->call)
        return false;

    for (const struct rule *own = context_rules(context)->misuses; own->name; own++) {
        if (apply(context, own))
            return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        if (apply(context, &shared[i]))
            return true;
    }
    return false;
}
