/* A kernel faults in printf: through its own format, or through the driver's handling of it. */
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/trials.h"

/* The positions of the word printf in what the kernel can reach. */
static GArray *find_printfs(const struct inquiry *inquiry)
{
    const struct outline *outline = &inquiry->outline;
    g_autoptr(GPtrArray) functions = outline_reachable(outline, inquiry->launch.name);

    GArray *found = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (unsigned i = 0; is_kernel_fault(inquiry) && i < functions->len; i++) {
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
static const char *check_format(struct inquiry *inquiry, size_t at)
{
    const struct outline *outline = &inquiry->outline;
    SCOPED(span_list) arguments = outline_split(outline, outline_inside(outline, at + 1));
    if (arguments.count == 0 || !is_string(outline, arguments.items[0]))
        return NULL;

    g_autofree char *format = outline_text(outline, arguments.items[0]);
    g_autofree char *letters = conversions_of(format);
    if (strlen(letters) > arguments.count - 1)
        return phrase(inquiry, "its format has %zu conversions for %zu values", strlen(letters),
                      arguments.count - 1);

    for (size_t i = 0; letters[i]; i++) {
        g_autofree char *value = outline_text(outline, arguments.items[i + 1]);
        if (letters[i] == 's' && !strchr(value, '"'))
            return phrase(inquiry, "%%s is given `%s`, where OpenCL C takes only a string literal",
                          value);
    }
    return NULL;
}

static enum trial try_without_printf(struct inquiry *inquiry)
{
    AUTO(trace) silent = trace_with_prelude(inquiry->trace, inquiry->launch.program,
                                            "#undef printf\n#define printf(...) 0\n");
    enum trial trial = try_change(inquiry, silent, "without printf");
    if (trial == TRIAL_CURED)
        add_evidence(inquiry, "Without printf, the fault goes away.");
    return trial;
}

bool rule_printf_format(struct inquiry *inquiry)
{
    g_autoptr(GArray) calls = find_printfs(inquiry);
    for (unsigned i = 0; i < calls->len; i++) {
        size_t at = g_array_index(calls, size_t, i);
        const char *wrong = check_format(inquiry, at);
        if (!wrong)
            continue;
        if (try_without_printf(inquiry) != TRIAL_CURED)
            return false;

        int line = inquiry->outline.tokens.items[at].line;
        cite_line(inquiry, line);
        return conclude(inquiry, VERDICT_VIOLATION, "Kernel %s faults in the printf at %s: %s.",
                        inquiry->launch.name, line_phrase(inquiry, line), wrong);
    }
    return false;
}

static bool has_printf_frame(const struct inquiry *inquiry)
{
    FOR_EACH (frame, report_stack(inquiry->report)->frames) {
        if (frame->function && strstr(frame->function, "printf"))
            return true;
    }
    return false;
}

bool rule_printf_call(struct inquiry *inquiry)
{
    g_autoptr(GArray) calls = find_printfs(inquiry);
    if (calls->len == 0)
        return false;

    enum trial trial = try_without_printf(inquiry);
    if (trial == TRIAL_UNCHANGED || (trial == TRIAL_UNDECIDED && !has_printf_frame(inquiry)))
        return false;

    const char *place = "";
    if (calls->len == 1) {
        int line = inquiry->outline.tokens.items[g_array_index(calls, size_t, 0)].line;
        place = phrase(inquiry, " at %s", line_phrase(inquiry, line));
        cite_line(inquiry, line);
    }

    return conclude(inquiry, VERDICT_SUSPECT_DRIVER,
                    "Kernel %s faults in the driver's handling of its printf%s, whose format has a "
                    "value for each conversion: %s.",
                    inquiry->launch.name, place, fault_phrase(inquiry));
}
