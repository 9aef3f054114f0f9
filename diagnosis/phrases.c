#include "diagnosis/phrases.h"

#include <inttypes.h>

#include "core/report/frames.h"
#include "core/trace/call_text.h"
#include "diagnosis/objects.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    LONGEST_LINE = 200,
};

const char *kind_phrase(const struct diagnosis_context *context, uint32_t object)
{
    switch (trace_object_kind(context->trace, object)) {
    case OBJECT_MEM:
        if (is_image(context, object))
            return "image";
        return is_buffer(context, object) ? "buffer" : "memory object";
    case OBJECT_HOST:
        return "host memory";
    case OBJECT_SVM:
        return "SVM allocation";
    default:
        return object_kind_names[trace_object_kind(context->trace, object)];
    }
}

const char *object_phrase(struct diagnosis_context *context, uint32_t object)
{
    g_autofree char *name = object_text(context->trace, object);
    return phrase(context, "%s %s", kind_phrase(context, object), name);
}

static const char *site_phrase(struct diagnosis_context *context, const struct call *call)
{
    /* Not every call has a site, but the stack shows that of the call that faulted. */
    const struct stack *stack = trace_site(context->trace, call);
    if (!stack && context->fault->place == PLACE_CALL && call->began == context->fault->call_number)
        stack = report_stack(context->report);

    const char *site = keep(context, site_text(stack));
    return site ? site : phrase(context, "call %" PRIu64, call->began);
}

const char *call_phrase(struct diagnosis_context *context, const struct call *call)
{
    return phrase(context, "%s (%s)", call_api(call)->name, site_phrase(context, call));
}

const char *command_phrase(struct diagnosis_context *context, const struct call *call)
{
    const char *kernel = kernel_name(context, call);
    if (!kernel || !call_has(call, EFFECT_LAUNCH))
        return call_phrase(context, call);
    return phrase(context, "the launch of %s (%s)", kernel, site_phrase(context, call));
}

const char *argument_phrase(struct diagnosis_context *context, const struct launch *launch,
                            size_t index)
{
    const char *name = index < launch->arguments.count ? launch->arguments.items[index].name : NULL;
    if (!name)
        return phrase(context, "argument %zu", index);
    return phrase(context, "argument %zu (`%s`)", index, name);
}

const char *argument_name_phrase(struct diagnosis_context *context,
                                 const struct launch_argument *argument)
{
    if (argument->name)
        return phrase(context, "`%s`", argument->name);
    return argument_phrase(context, &context->launch, argument - context->launch.arguments.items);
}

const char *line_phrase(struct diagnosis_context *context, int line)
{
    return keep(context, source_place(&context->outline.source, line));
}

const char *size_phrase(struct diagnosis_context *context, uint64_t bytes)
{
    if (bytes >= MIB)
        return phrase(context, "%" PRIu64 " bytes (%.4g MiB)", bytes, (double)bytes / MIB);
    if (bytes >= 8 * KIB)
        return phrase(context, "%" PRIu64 " bytes (%.4g KiB)", bytes, (double)bytes / KIB);
    return phrase(context, "%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
}

const char *fault_phrase(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (fault->message)
        return phrase(context, "%s (%s)", fault_name(fault), fault->message);
    if (fault->has_address && fault->access != ACCESS_PROTECTION)
        return phrase(context, "%s at address 0x%" PRIx64, fault_name(fault), fault->address);
    return fault_name(fault);
}

const char *names_phrase(struct diagnosis_context *context, const struct string_list *names)
{
    SCOPED(string_list) quoted = {0};
    FOR_EACH (name, *names)
        string_list_add(&quoted, "`%s`", *name);
    return keep(context, string_list_in_prose(&quoted));
}

const char *capitalized(struct diagnosis_context *context, const char *text)
{
    if (!*text || g_str_has_prefix(text, "cl"))
        return text;
    return phrase(context, "%c%s", g_ascii_toupper(text[0]), text + 1);
}

void cite_call(struct diagnosis_context *context, const char *label, const struct call *call)
{
    if (!call)
        return;

    g_autofree char *text = call_text(context->trace, call);
    if (call->restores)
        add_evidence(context, "%s %s, before the trace begins.", label, text);
    else
        add_evidence(context, "%s %s in %s.", label, text, site_phrase(context, call));
}

void cite_line(struct diagnosis_context *context, int line)
{
    g_autofree char *text = source_line(&context->outline.source, line);
    if (!text)
        return;

    context->diagnosis.program = context->launch.program;
    context->diagnosis.line = line;
    add_evidence(context, "%s: %.*s", capitalized(context, line_phrase(context, line)),
                 LONGEST_LINE, text);
}
