#include "diagnosis/context/phrases.h"

#include <inttypes.h>

#include "core/report/frames.h"
#include "core/trace/call_text.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    LONGEST_LINE = 200,
    MOST_MACROS = 3,
};

const char *kind_phrase(const struct diagnosis_context *context, uint32_t object)
{
    switch (trace_object_kind(context->trace, object)) {
    case OBJECT_MEM:
        if (has_form(context, object, FORM_IMAGE))
            return "image";
        return has_form(context, object, FORM_BUFFER) ? "buffer" : "memory object";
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
    if (!stack && fault_is_inside_call(context->fault) &&
        call->began == context->fault->call_number)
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
    const char *kernel = call_kernel_name(context->trace, call);
    if (!kernel || !call_has(call, EFFECT_LAUNCH))
        return call_phrase(context, call);
    return phrase(context, "the launch of %s (%s)", kernel, site_phrase(context, call));
}

const char *argument_phrase(struct diagnosis_context *context, const struct launch *launch,
                            size_t index)
{
    const char *name = launch_parameter(context, launch, index)->name;
    if (!*name)
        return phrase(context, "argument %zu", index);
    return phrase(context, "argument %zu (`%s`)", index, name);
}

const char *argument_name_phrase(struct diagnosis_context *context,
                                 const struct launch_argument *argument)
{
    size_t index = argument - context->launch.arguments.items;
    const char *name = launch_parameter(context, &context->launch, index)->name;
    return *name ? phrase(context, "`%s`", name)
                 : argument_phrase(context, &context->launch, index);
}

const char *line_phrase(struct diagnosis_context *context, int line)
{
    return keep(context, source_place(&context->source, line));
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

const char *work_item_phrase(struct diagnosis_context *context, const uint64_t *id)
{
    int dimensions = context->launch.dimensions;
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int i = 0; i < MAX(dimensions, 1); i++)
        g_string_append_printf(numbers, "%s%" PRIu64, i ? ", " : "", id[i]);
    return phrase(context, dimensions > 1 ? "work-item (%s)" : "work-item %s", numbers->str);
}

const char *blocked_phrase(struct diagnosis_context *context, const struct call *call)
{
    if (call->id == CALL_hostPoll)
        return "the application's polling loop";
    if (call_has(call, EFFECT_WAIT))
        return call_phrase(context, call);

    uint32_t written = call_value(call, MEANS_TO)->object;
    bool reads = trace_object_kind(context->trace, written) == OBJECT_HOST;
    return phrase(context, "the blocking %s %s", reads ? "read" : "call",
                  call_phrase(context, call));
}

const struct call *find_blocked(const struct diagnosis_context *context)
{
    if (context->call && !context->call->ended && call_blocks(context->call))
        return context->call;

    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (!call->ended && call_blocks(call))
            return call;
    }
    return NULL;
}

const char *capitalized(struct diagnosis_context *context, const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, " "));
    if (!*text || api_find_call(word) != API_NONE)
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

void cite_work_item(struct diagnosis_context *context, const uint64_t *id)
{
    context->diagnosis.item =
        (struct item_id){MAX(context->launch.dimensions, 1), id[0], id[1], id[2]};
}

/* With the lines that continue it, as one. */
static const char *definition_phrase(struct diagnosis_context *context, int line)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (bool goes_on = true; goes_on && whole->len < LONGEST_LINE; line++) {
        g_autofree char *text = source_line(&context->source, line);
        goes_on = text && g_str_has_suffix(text, "\\");
        if (goes_on)
            text[strlen(text) - 1] = '\0';
        g_string_append_printf(whole, " %s", text ? g_strchomp(text) : "");
    }
    return phrase(context, "%.*s", LONGEST_LINE, g_strstrip(whole->str));
}

static void cite_macros(struct diagnosis_context *context, int line)
{
    const struct source_facts *facts = program_facts(context->reader, context->launch.program);
    int cited = 0;
    for (size_t i = 0; facts && i < facts->expansions.count && cited < MOST_MACROS; i++) {
        const struct source_expansion *macro = &facts->expansions.items[i];
        if (macro->line != line || !macro->definition_line)
            continue;

        cited++;
        add_evidence(context, "The macro %s is defined at %s: %s", macro->name,
                     line_phrase(context, macro->definition_line),
                     definition_phrase(context, macro->definition_line));
    }
}

void cite_line(struct diagnosis_context *context, int line)
{
    g_autofree char *text = source_line(&context->source, line);
    if (!text)
        return;

    context->diagnosis.program = context->launch.program;
    context->diagnosis.line = line;
    add_evidence(context, "%s: %.*s", capitalized(context, line_phrase(context, line)),
                 LONGEST_LINE, text);
    cite_macros(context, line);
}
