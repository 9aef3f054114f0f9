/* A kernel faults in printf: through its own format, or through the driver's handling of it. */
#include "diagnosis/rules.h"
#include "diagnosis/runs/trials.h"

/* The positions of the word printf in what the kernel can reach. */
static GArray *find_printfs(const struct diagnosis_context *context)
{
    const struct outline *outline = &context->outline;
    g_autoptr(GPtrArray) functions = outline_reachable(outline, context->launch.name);

    GArray *found = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (unsigned i = 0; is_kernel_fault(context) && i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        for (size_t at = function->body.first; at < function->body.end; at++) {
            if (outline_has(outline, at, "printf") && outline_has(outline, at + 1, "("))
                g_array_append_val(found, at);
        }
    }
    return found;
}

static bool is_string(const struct outline *outline, struct span span)
{
    for (size_t at = span.first; at < span.end; at++) {
        if (outline->tokens.items[at].text[0] != '"')
            return false;
    }
    return span.first < span.end;
}

/* The letter of each conversion, in order. */
static char *conversions_of(const char *format)
{
    GString *letters = g_string_new(NULL);
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "-+ #0123456789.vhl");
        if (!*at)
            break;
        if (*at != '%')
            g_string_append_c(letters, *at);
    }
    return g_string_free(letters, FALSE);
}

/* What is wrong with the call, or NULL. */
static const char *check_format(struct diagnosis_context *context, size_t at)
{
    const struct outline *outline = &context->outline;
    SCOPED(span_list) arguments = outline_split(outline, outline_inside(outline, at + 1));
    if (arguments.count == 0 || !is_string(outline, arguments.items[0]))
        return NULL;

    g_autofree char *format = outline_text(outline, arguments.items[0]);
    g_autofree char *letters = conversions_of(format);
    if (strlen(letters) > arguments.count - 1)
        return phrase(context, "its format has %zu conversions for %zu values", strlen(letters),
                      arguments.count - 1);

    for (size_t i = 0; letters[i]; i++) {
        g_autofree char *value = outline_text(outline, arguments.items[i + 1]);
        if (letters[i] == 's' && !strchr(value, '"'))
            return phrase(context, "%%s is given `%s`, where OpenCL C takes only a string literal",
                          value);
    }
    return NULL;
}

static enum trial try_without_printf(struct diagnosis_context *context)
{
    AUTO(trace) silent = trace_with_prelude(context->trace, context->launch.program,
                                            "#undef printf\n#define printf(...) 0\n");
    enum trial trial = try_change(context, silent, "without printf");
    if (trial == TRIAL_CURED)
        add_evidence(context, "Without printf, the fault goes away.");
    return trial;
}

bool rule_printf_format(struct diagnosis_context *context)
{
    g_autoptr(GArray) calls = find_printfs(context);
    for (unsigned i = 0; i < calls->len; i++) {
        size_t at = g_array_index(calls, size_t, i);
        const char *wrong = check_format(context, at);
        if (!wrong)
            continue;
        if (try_without_printf(context) != TRIAL_CURED)
            return false;

        int line = context->outline.tokens.items[at].line;
        cite_line(context, line);
        return conclude(context, VERDICT_VIOLATION, "Kernel %s faults in the printf at %s: %s.",
                        context->launch.name, line_phrase(context, line), wrong);
    }
    return false;
}

static bool has_printf_frame(const struct diagnosis_context *context)
{
    FOR_EACH (frame, report_stack(context->report)->frames) {
        if (frame->function && strstr(frame->function, "printf"))
            return true;
    }
    return false;
}

bool rule_printf_call(struct diagnosis_context *context)
{
    g_autoptr(GArray) calls = find_printfs(context);
    if (calls->len == 0)
        return false;

    enum trial trial = try_without_printf(context);
    if (trial == TRIAL_UNCHANGED || (trial == TRIAL_UNDECIDED && !has_printf_frame(context)))
        return false;

    const char *place = "";
    if (calls->len == 1) {
        int line = context->outline.tokens.items[g_array_index(calls, size_t, 0)].line;
        place = phrase(context, " at %s", line_phrase(context, line));
        cite_line(context, line);
    }

    return conclude(context, VERDICT_SUSPECT_DRIVER,
                    "Kernel %s faults in the driver's handling of its printf%s, whose format has a "
                    "value for each conversion: %s.",
                    context->launch.name, place, fault_phrase(context));
}
