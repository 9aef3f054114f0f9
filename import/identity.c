#include "import/identity.h"

#include <inttypes.h>

#include "core/base/digest.h"
#include "core/report/frames.h"
#include "core/report/prior_output.h"
#include "import/printed.h"

bool pasted_is_telling(const struct report *report)
{
    const struct stack *stack = report_stack(report);
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) != OWNER_SYSTEM)
            return true;
    }
    return report->fault.message || report->fault.kernel || stack->python_frames.count > 0;
}

/* Without spaces, quote marks and the program's name, which mail can run into its neighbours. */
char *pasted_id(const struct report *report)
{
    const struct fault *fault = &report->fault;
    const char *program = report->application.name;
    bool names_program = program && fault->message && g_str_has_prefix(fault->message, program);
    g_autoptr(GString) text =
        g_string_new(names_program ? fault->message + strlen(program) : fault->message);
    g_string_append_printf(text, "|%s|%d", fault_name(fault), fault->status);
    if (fault->kind == FAULT_DEVICE && !report_stack(report)->frames.count)
        g_string_append(text, fault->kernel ?: "");

    const struct stack *stack = report_stack(report);
    bool is_python = stack->python_frames.count > 0;
    size_t count = is_python ? stack->python_frames.count : stack->frames.count;
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame =
            (is_python ? stack->python_frames.items : stack->frames.items) + i;
        g_string_append_printf(
            text, "|%" PRIx64 "%s%s%s:%d", frame->address, frame->function ? frame->function : "",
            frame->module ? frame->module : "", frame->file ? frame->file : "", frame->line);
    }

    g_auto(GStrv) words = g_strsplit_set(text->str, " >", -1);
    g_autofree char *solid = g_strjoinv("", words);
    return id_from_text(solid);
}

static const char *prior_output_of(const struct report *report)
{
    FOR_EACH (note, report->notes) {
        if (g_str_has_prefix(*note, PRIOR_OUTPUT_NOTE))
            return *note + strlen(PRIOR_OUTPUT_NOTE);
    }
    return NULL;
}

bool pasted_tell_apart(const struct report *earlier, struct report *later)
{
    /* The message is then the last that was printed, and the id has shown it to be the same. */
    bool ends_in_message = earlier->fault.message && !prior_output_of(earlier);
    if (later->origin != ORIGIN_PASTED || ends_in_message ||
        !printed_texts_differ(prior_output_of(earlier), prior_output_of(later)))
        return false;

    g_autofree char *text = g_strconcat(later->id, prior_output_of(later), NULL);
    g_free(later->id);
    later->id = id_from_text(text);
    return true;
}
