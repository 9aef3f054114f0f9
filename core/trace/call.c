#include "core/trace/call.h"

struct call *call_new(call_id id)
{
    size_t size = sizeof(struct call) + api_calls[id].parameter_count * sizeof(struct value);
    struct call *call = g_atomic_rc_box_alloc0(size);
    call->id = id;
    return call;
}

struct call *call_copy(const struct call *call)
{
    struct call *copy = call_new(call->id);
    *copy = *call;
    copy->result = value_copy(&call->result);
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        copy->arguments[i] = value_copy(&call->arguments[i]);
    return copy;
}

struct call *call_share(const struct call *call)
{
    return g_atomic_rc_box_acquire((struct call *)call);
}

static void clear_values(void *last_reference)
{
    struct call *call = last_reference;
    value_clear(&call->result);
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        value_clear(&call->arguments[i]);
}

void call_free(struct call *call)
{
    g_atomic_rc_box_release_full(call, clear_values);
}

const struct value *call_value(const struct call *call, enum api_meaning meaning)
{
    static const struct value none;
    int position = api_find_meaning(call->id, meaning);
    return position == API_NONE ? &none : &call->arguments[position];
}

const struct value *call_argument(const struct call *call, const char *name)
{
    static const struct value none;
    int position = api_find_parameter(call->id, name);
    return position == API_NONE ? &none : &call->arguments[position];
}

bool call_blocks(const struct call *call)
{
    return call_has(call, EFFECT_WAIT) || call_value(call, MEANS_BLOCKING)->number != 0;
}

bool call_may_set_arguments_unseen(const struct call *call)
{
    g_autofree char *name = call->id == CALL_hostForeignCall
                                ? value_text(&call->arguments[hostForeignCall_name])
                                : NULL;
    return name && g_regex_match_simple("set.*kernel", name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool call_succeeded(const struct call *call)
{
    return call->ended != 0 && call->status == 0;
}

static void visit_value(const struct value *value, struct mention mention, mention_visitor *visit,
                        void *context)
{
    mention.object = value->object;
    if (mention.object)
        visit(&mention, context);

    FOR_EACH (item, value->list)
        visit_value(item, mention, visit, context);
}

static bool role_makes_objects(enum api_role role)
{
    return role == ROLE_NEW_HANDLE || role == ROLE_NEW_HANDLES || role == ROLE_CALLBACK;
}

void call_visit_objects(const struct call *call, mention_visitor *visit, void *context)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(call)->parameters[i];
        struct mention mention = {0, role_makes_objects(parameter->role), parameter};
        visit_value(&call->arguments[i], mention, visit, context);
    }
    visit_value(&call->result, (struct mention){.made = true}, visit, context);
}

struct search {
    uint32_t object;
    bool made;
    bool found;
};

static void compare_mention(const struct mention *mention, void *context)
{
    struct search *search = context;
    if (mention->object == search->object && mention->made == search->made)
        search->found = true;
}

bool call_makes(const struct call *call, uint32_t object)
{
    struct search search = {.object = object, .made = true};
    call_visit_objects(call, compare_mention, &search);
    return search.found;
}

bool call_uses(const struct call *call, uint32_t object)
{
    struct search search = {.object = object, .made = false};
    call_visit_objects(call, compare_mention, &search);
    return search.found;
}
