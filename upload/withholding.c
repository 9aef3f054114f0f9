#include "upload/withholding.h"

#include "core/report/anonymous_trace.h"
#include "core/report/frames.h"
#include "core/report/locate.h"
#include "core/report/prior_output.h"
#include "core/report/signature.h"
#include "core/report/strip.h"

#define WITHHELD_ASSERTION "Assertion `(withheld)' failed."

/* A driver's assertion and the C library's findings are fixed text, and none of the user's. */
static bool is_others_message(const struct report *report)
{
    const char *message = report->fault.message;
    if (report->origin == ORIGIN_PASTED)
        return false;
    if (report->fault.kind == FAULT_DEVICE && report->fault.signal)
        return true;
    if (is_heap_message(message) || g_str_has_prefix(message, "*** "))
        return true;

    FOR_EACH (frame, report_stack(report)->frames) {
        enum frame_owner owner = frame_owner(frame);
        if (owner != OWNER_SYSTEM)
            return owner == OWNER_DRIVER || owner == OWNER_COMPILER;
    }
    return false;
}

/* Of an assertion the place stays, which glibc writes as "program: file.c:12: function: ". */
static void withhold_message(struct fault *fault)
{
    g_autofree char *message = g_steal_pointer(&fault->message);
    g_autoptr(GRegex) place = g_regex_new("^[^:\\n]+: [^:\\n]+:\\d+: ", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(place, message, 0, &match) && strstr(message, ": Assertion `")) {
        g_autofree char *start = g_match_info_fetch(match, 0);
        fault->message = g_strconcat(start, WITHHELD_ASSERTION, NULL);
    }
}

static void withhold_free_text(struct report *report)
{
    FOR_EACH (thread, report->threads)
        g_clear_pointer(&thread->thread_name, g_free);
    FOR_EACH (site, report->trace->sites)
        g_clear_pointer(&site->thread_name, g_free);

    for (size_t i = report->notes.count; i-- > 0;) {
        if (g_str_has_prefix(report->notes.items[i], PRIOR_OUTPUT_NOTE)) {
            g_free(report->notes.items[i]);
            list_remove(&report->notes, i);
        }
    }

    const char *message = report->fault.message;
    if (message && !is_others_message(report) && !g_str_has_suffix(message, WITHHELD_ASSERTION)) {
        withhold_message(&report->fault);
        string_list_add(&report->notes, "The program's own message was taken out of this report.");
    }
}

void report_withhold(struct report *report, enum report_content content)
{
    SCOPED(signature) before = report_signature(report);
    AUTO(privacy) privacy = privacy_new(report);

    report_strip(report, content);
    if (content < CONTENT_DATA)
        withhold_free_text(report);
    shape_hide_names(&report_shape, report, privacy);
    trace_hide_names(report->trace, privacy);

    SCOPED(signature) after = report_signature(report);
    if (strcmp(before.key, after.key) != 0 && !report->fault.key_digest)
        report->fault.key_digest = signature_key_digest(before.key);
}
