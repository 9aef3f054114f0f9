#include "export/c/calls.h"

#include <inttypes.h>

#include "export/c/arguments.h"
#include "export/c/data.h"
#include "export/c/helpers.h"
#include "export/listing/contents.h"
#include "export/text/quoting.h"

static const char *invocation(struct listing *listing, const struct call *call)
{
    SCOPED(string_list) arguments = {0};
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        string_list_add(&arguments, "%s", c_argument(listing, call, i));
    return listing_format(listing, "%s(%s)", call_api(call)->name,
                          listing_join(listing, &arguments));
}

static const char *remark(struct listing *listing, const struct call *call)
{
    const char *text = contents_remark(listing, call);
    return text ? listing_format(listing, " /* %s */", text) : "";
}

void c_abort_if_failed(struct listing *listing, const struct call *call)
{
    listing_line(listing, "if (status != %s) {", listing->api->c->success);
    const struct value *program = call_value(call, MEANS_PROGRAM);
    if (call_has(call, EFFECT_BUILD) && program->kind == VALUE_OBJECT) {
        listing->needs |= C_BUILD_LOG;
        listing_line(listing, "    print_build_log(%s);",
                     c_handle(listing, program, OBJECT_PROGRAM));
    }
    listing_line(listing, "    fprintf(stderr, \"%s returned %%d\\n\", status);",
                 call_api(call)->name);
    listing_line(listing, "    abort(); /* as the application did */");
    listing_line(listing, "}");
}

static void write_status_call(struct listing *listing, const struct call *call)
{
    const char *text = invocation(listing, call);
    if (listing_is_rejected(listing, call)) {
        listing->pending.uses_status = true;
        listing_line(listing, "status = %s;%s", text, remark(listing, call));
        c_abort_if_failed(listing, call);
    } else if (call->status == 0) {
        listing_line(listing, "CHECK(%s);%s", text, remark(listing, call));
    } else {
        listing_line(listing, "%s;%s", text, remark(listing, call));
    }
}

/* Its variable and " = ", or "" where no later call needs the result. */
static const char *result_target(struct listing *listing, const struct call *call)
{
    struct variable *made = variable_of(&listing->variables, call->result.object);
    if (!made || made->uses == 0 || made->object->kind != call_api(call)->result_kind)
        return "";

    const char *target = listing_format(listing, "%s = ", c_target(listing, made));
    listing_assign(listing, made);
    return target;
}

static void write_other_call(struct listing *listing, const struct call *call)
{
    const char *text = invocation(listing, call);
    listing_line(listing, "%s%s;%s", result_target(listing, call), text, remark(listing, call));
    if (api_find_role(call->id, ROLE_STATUS) == API_NONE)
        return;

    if (listing_is_rejected(listing, call))
        c_abort_if_failed(listing, call);
    else if (call->status == 0)
        listing_line(listing, "CHECK(status);");
    else
        return;
    listing->pending.uses_status = true;
}

static void write_call_with_new_handles(struct listing *listing, const struct call *call,
                                        int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    const struct value *handles = &call->arguments[position];
    uint64_t room = MAX((uint16_t)call->arguments[parameter->length].number, handles->list.count);

    listing_line(listing, "{");
    listing_line(listing, "    %s made[%" PRIu64 "] = {0};",
                 c_handle_type(listing, parameter->kind), room);
    listing_line(listing, "    %s(%s);", call->status == 0 ? "CHECK" : "(void)",
                 invocation(listing, call));

    for (size_t i = 0; i < handles->list.count; i++) {
        struct variable *made = variable_of(&listing->variables, handles->list.items[i].object);
        if (made && made->uses > 0 && made->is_shared && made->object->kind == parameter->kind)
            listing_line(listing, "    %s = made[%zu];", made->name, i);
    }
    listing_line(listing, "}");
}

static void write_host_step(struct listing *listing, const struct call *call)
{
    const struct value *subject = &call->arguments[0];
    const struct variable *region = variable_of(&listing->variables, subject->object);
    g_autofree char *function = value_text(subject);

    if (call->id == CALL_hostPoll) {
        listing->needs |= C_POLL;
        listing_line(listing, "poll_until_complete(%s);", c_handle(listing, subject, OBJECT_EVENT));
    } else if (call->id == CALL_hostFree && region && region->is_made) {
        listing->needs |= C_TAKE_AWAY;
        listing_line(listing, "take_away(%s, %" PRIu64 ");", region->name, region->size);
    } else if (call->id == CALL_hostForeignCall) {
        listing_line(listing, "/* Left out: a call of %s, which was not recorded. */",
                     is_plain_name(function) ? function : "an extension");
    }
}

void c_write_call(struct listing *listing, const struct call *call)
{
    int handles =
        call_has(call, EFFECT_QUERY) ? API_NONE : api_find_role(call->id, ROLE_NEW_HANDLES);

    if (listing->api->c->write_call)
        listing->api->c->write_call(listing, call);
    else if (call_has(call, EFFECT_HOST))
        write_host_step(listing, call);
    else if (handles != API_NONE && call->arguments[handles].list.count > 0)
        write_call_with_new_handles(listing, call, handles);
    else if (call_api(call)->result == RESULT_STATUS)
        write_status_call(listing, call);
    else
        write_other_call(listing, call);
}
