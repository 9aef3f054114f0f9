#include "diagnosis/context/phrases.h"

#include <inttypes.h>

#include "core/report/frames.h"
#include "core/trace/call_text.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    MOST_CITED_ARGUMENTS = 24,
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
        return api_words(context)->region;
    default:
        return object_word(trace_api(context->trace), trace_object_kind(context->trace, object));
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

/* Without what lies inside a library, as a cause may name many calls. */
static const char *short_site_phrase(struct diagnosis_context *context, const struct call *call)
{
    const char *site = site_phrase(context, call);
    const char *outer = strstr(site, SITE_GAP);
    return outer ? outer + strlen(SITE_GAP) : site;
}

const char *call_phrase(struct diagnosis_context *context, const struct call *call)
{
    return phrase(context, "%s (%s)", call_api(call)->name, short_site_phrase(context, call));
}

const char *command_phrase(struct diagnosis_context *context, const struct call *call)
{
    const char *kernel = call_kernel_name(context->trace, call);
    if (!kernel || !call_has(call, EFFECT_LAUNCH))
        return call_phrase(context, call);
    return phrase(context, "the launch of %s (%s)", kernel, short_site_phrase(context, call));
}

const char *argument_phrase(struct diagnosis_context *context, const struct launch *launch,
                            size_t index)
{
    const char *name = launch_parameter(context, launch, index)->name;
    const struct argument_field *field = launch_field(context, launch, index);
    const struct argument_field *next = launch_field(context, launch, index + 1);
    index = field ? field->index : index;
    if (!*name && field && (field->offset || (next && next->index == index)))
        return phrase(context, "the field at byte %" PRIu64 " of argument %zu", field->offset,
                      index);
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

static const char *id_phrase(struct diagnosis_context *context, const char *noun,
                             const uint64_t *id)
{
    int dimensions = context->launch.dimensions;
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int i = 0; i < MAX(dimensions, 1); i++)
        g_string_append_printf(numbers, "%s%" PRIu64, i ? ", " : "", id[i]);
    return phrase(context, dimensions > 1 ? "%s (%s)" : "%s %s", noun, numbers->str);
}

const char *group_phrase(struct diagnosis_context *context, const uint64_t *id)
{
    const struct api_words *words = api_words(context);
    if (!words->counts_by_group)
        return phrase(context, "the group of %s", id_phrase(context, words->item, id));

    uint64_t group[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        group[i] = id[i] / MAX(context->launch.local[i], 1);
    return id_phrase(context, words->group, group);
}

const char *work_item_phrase(struct diagnosis_context *context, const uint64_t *id)
{
    const struct api_words *words = api_words(context);
    if (!words->counts_by_group)
        return id_phrase(context, words->item, id);

    uint64_t within[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        within[i] = id[i] % MAX(context->launch.local[i], 1);
    return phrase(context, "%s of %s", id_phrase(context, words->item, within),
                  group_phrase(context, id));
}

const char *space_phrase(const struct diagnosis_context *context, const char *space)
{
    if (g_strcmp0(space, "local") == 0)
        return api_words(context)->local;
    return g_strcmp0(space, "private") == 0 ? api_words(context)->private : space;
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

/* "add(out = svm3, count = 12) on grid 4, block 256", for a launch that is taken apart by fields.
 */
static char *launch_text(struct diagnosis_context *context)
{
    const struct launch *launch = &context->launch;
    GString *text = g_string_new(launch->name);
    g_string_append_c(text, '(');
    for (size_t i = 0; i < MIN(launch->arguments.count, MOST_CITED_ARGUMENTS); i++) {
        const struct source_parameter *parameter = launch_parameter(context, launch, i);
        const struct value *given = launch->arguments.items[i].value;
        g_autofree char *value = argument_text(context->model, launch, i, parameter);
        g_string_append_printf(
            text, "%s%s%s%.*s", i ? ", " : "", parameter->name, *parameter->name ? " = " : "",
            (int)strcspn(value, given->object || parameter->type.is_pointer ? "," : ""), value);
    }

    g_autofree char *range = launch_range_text(launch);
    g_string_append_printf(text, "%s) with %s",
                           launch->arguments.count > MOST_CITED_ARGUMENTS ? ", ..." : "", range);
    return g_string_free(text, FALSE);
}

void cite_call(struct diagnosis_context *context, const char *label, const struct call *call)
{
    if (!call)
        return;

    bool has_fields =
        call == context->call && call->status == 0 && launch_field(context, &context->launch, 0);
    g_autofree char *text =
        has_fields ? launch_text(context) : typed_call_text(context->reader, context->trace, call);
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
