#include "core/edit/portable.h"

#include "core/trace/environment.h"

enum {
    MOST_LEFT_OUT = 16
};

struct call *porting_add(struct porting *porting, const struct call *like, call_id id)
{
    struct call *call = call_new(id);
    *call = *like;
    call->id = id;
    call->result = value_copy(&like->result);
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        call->arguments[i] = value_copy(call_argument(like, call_api(call)->parameters[i].name));

    *list_add(&porting->trace->calls) = call;
    return call;
}

void porting_leave_out(struct porting *porting, const char *name)
{
    if (!string_list_has(porting->left_out, name) && porting->left_out->count < MOST_LEFT_OUT)
        string_list_add(porting->left_out, "%s", name);
}

const struct model *porting_model(struct porting *porting)
{
    if (!porting->model)
        porting->model = model_new(porting->original);
    return porting->model;
}

static bool inline_headers(struct porting *porting, const struct call *call)
{
    if (call_value(call, MEANS_SOURCES)->kind == VALUE_NULL)
        return false;

    SCOPED(source) source = program_source(porting->original, call->result.object);
    if (source.text)
        call_set_source(porting_add(porting, call, call->id), source.text);
    return source.text != NULL;
}

static void port_call(struct porting *porting, const struct call *call)
{
    if (call_has(call, EFFECT_UNREPLAYABLE)) {
        g_autofree char *foreign = value_text(call_value(call, MEANS_NAME));
        porting_leave_out(porting, foreign ?: call_api(call)->name);
    }

    if (!inline_headers(porting, call) && !api_porters[call_api(call)->api](porting, call))
        *list_add(&porting->trace->calls) = call_share(call);
}

struct trace *trace_make_portable(const struct trace *trace, struct string_list *left_out)
{
    struct trace *copy = trace_new();
    copy->calls_before = trace->calls_before;
    FOR_EACH (object, trace->objects)
        *list_add(&copy->objects) = object_copy(object);
    FOR_EACH (site, trace->sites)
        *list_add(&copy->sites) = stack_copy(site);

    FOR_EACH (setting, trace->environment) {
        if (environment_is_allowed(setting->name, setting->value))
            *list_add(&copy->environment) = pair_copy(setting);
    }
    FOR_EACH (change, trace->changes) {
        if (host_change_is_allowed(change))
            *list_add(&copy->changes) = host_change_copy(change);
    }

    struct porting porting = {.original = trace, .trace = copy, .left_out = left_out};
    FOR_EACH (call, trace->calls)
        port_call(&porting, *call);
    g_clear_pointer(&porting.model, model_free);
    return copy;
}
