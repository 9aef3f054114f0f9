#include "triage/diagnosis/phrases.h"

#include <inttypes.h>

#include "core/call_text.h"
#include "core/frames.h"
#include "triage/diagnosis/objects.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    LONGEST_LINE = 200,
};

const char *kind_phrase(const struct inquiry *inquiry, uint32_t object)
{
    switch (trace_object_kind(inquiry->trace, object)) {
    case OBJECT_MEM:
        if (is_image(inquiry, object))
            return "image";
        return is_buffer(inquiry, object) ? "buffer" : "memory object";
    case OBJECT_HOST:
        return "host memory";
    case OBJECT_SVM:
        return "SVM allocation";
    default:
        return object_kind_names[trace_object_kind(inquiry->trace, object)];
    }
}

const char *object_phrase(struct inquiry *inquiry, uint32_t object)
{
    g_autofree char *name = object_text(inquiry->trace, object);
    return phrase(inquiry, "%s %s", kind_phrase(inquiry, object), name);
}

static const char *site_phrase(struct inquiry *inquiry, const struct call *call)
{
    /* Not every call has a site, but the stack shows that of the call that faulted. */
    const struct stack *stack = trace_site(inquiry->trace, call);
    if (!stack && inquiry->fault->place == PLACE_CALL && call->began == inquiry->fault->call_number)
        stack = report_stack(inquiry->report);

    const char *site = keep(inquiry, site_text(stack));
    return site ? site : phrase(inquiry, "call %" PRIu64, call->began);
}

const char *call_phrase(struct inquiry *inquiry, const struct call *call)
{
    return phrase(inquiry, "%s (%s)", call_api(call)->name, site_phrase(inquiry, call));
}

const char *command_phrase(struct inquiry *inquiry, const struct call *call)
{
    const char *kernel = kernel_name(inquiry, call);
    if (!kernel || !call_is(call, TRAIT_LAUNCH))
        return call_phrase(inquiry, call);
    return phrase(inquiry, "the launch of %s (%s)", kernel, site_phrase(inquiry, call));
}

const char *argument_phrase(struct inquiry *inquiry, const struct launch *launch, size_t index)
{
    const char *name = index < launch->arguments.count ? launch->arguments.items[index].name : NULL;
    if (!name)
        return phrase(inquiry, "argument %zu", index);
    return phrase(inquiry, "argument %zu (`%s`)", index, name);
}

const char *argument_name_phrase(struct inquiry *inquiry, const struct launch_argument *argument)
{
    if (argument->name)
        return phrase(inquiry, "`%s`", argument->name);
    return argument_phrase(inquiry, &inquiry->launch, argument - inquiry->launch.arguments.items);
}

const char *line_phrase(struct inquiry *inquiry, int line)
{
    return keep(inquiry, source_place(&inquiry->outline.source, line));
}

const char *size_phrase(struct inquiry *inquiry, uint64_t bytes)
{
    if (bytes >= MIB)
        return phrase(inquiry, "%" PRIu64 " bytes (%.4g MiB)", bytes, (double)bytes / MIB);
    if (bytes >= 8 * KIB)
        return phrase(inquiry, "%" PRIu64 " bytes (%.4g KiB)", bytes, (double)bytes / KIB);
    return phrase(inquiry, "%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
}

const char *fault_phrase(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    if (fault->message)
        return phrase(inquiry, "%s (%s)", fault_name(fault), fault->message);
    if (fault->has_address && fault->access != ACCESS_PROTECTION)
        return phrase(inquiry, "%s at address 0x%" PRIx64, fault_name(fault), fault->address);
    return fault_name(fault);
}

const char *names_phrase(struct inquiry *inquiry, const struct string_list *names)
{
    SCOPED(string_list) quoted = {0};
    FOR_EACH (name, *names)
        string_list_add(&quoted, "`%s`", *name);
    return keep(inquiry, string_list_in_prose(&quoted));
}

const char *capitalized(struct inquiry *inquiry, const char *text)
{
    if (!*text || g_str_has_prefix(text, "cl"))
        return text;
    return phrase(inquiry, "%c%s", g_ascii_toupper(text[0]), text + 1);
}

void cite_call(struct inquiry *inquiry, const char *label, const struct call *call)
{
    if (!call)
        return;

    g_autofree char *text = call_text(inquiry->trace, call);
    if (call->restores)
        add_evidence(inquiry, "%s %s, before the trace begins.", label, text);
    else
        add_evidence(inquiry, "%s %s in %s.", label, text, site_phrase(inquiry, call));
}

void cite_line(struct inquiry *inquiry, int line)
{
    g_autofree char *text = source_line(&inquiry->outline.source, line);
    if (!text)
        return;

    inquiry->diagnosis.program = inquiry->launch.program;
    inquiry->diagnosis.line = line;
    add_evidence(inquiry, "%s: %.*s", capitalized(inquiry, line_phrase(inquiry, line)),
                 LONGEST_LINE, text);
}
