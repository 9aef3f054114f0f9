#include "import/import.h"

#include <signal.h>

#include "core/base/decoding.h"
#include "core/base/digest.h"
#include "core/report/file.h"
#include "core/report/frames.h"
#include "core/report/locate.h"
#include "core/report/prior_output.h"
#include "core/trace/call_text.h"
#include "import/evidence.h"
#include "import/giving_up.h"
#include "import/identity.h"
#include "import/ips.h"
#include "import/placing.h"
#include "import/records.h"
#include "import/text/mail.h"
#include "import/text/normalized_text.h"

enum {
    FRAME_BUDGET = 1 << 20, /* bytes in one report, which must stay within REPORT_JSON_LIMIT */
    FIELD_COST = 64,
    ATTACHED_LIMIT = 256 << 20, /* unpacked bytes, in equal shares for all of one text */
};

void report_list_clear(struct report_list *reports)
{
    FOR_EACH (report, *reports)
        report_free(*report);
    g_free(reports->items);
    *reports = (struct report_list){0};
}

/* ---- From a crash to a report */

static size_t cost_of(const char *field)
{
    return FIELD_COST + (field ? strlen(field) : 0);
}

static size_t frame_cost(const struct frame *frame)
{
    size_t cost = cost_of(frame->function) + cost_of(frame->file) + cost_of(frame->module);
    FOR_EACH (argument, frame->arguments)
        cost += cost_of(argument->name) + cost_of(argument->value);
    return cost;
}

static struct stack take_stack(struct thread *thread, size_t *spent)
{
    struct stack stack = {.thread_id = thread->id, .thread_name = g_steal_pointer(&thread->name)};
    FOR_EACH (entry, thread->frames) {
        *spent += frame_cost(&entry->frame);
        if (*spent > FRAME_BUDGET)
            break;

        struct frame *frame =
            thread->is_python ? list_add(&stack.python_frames) : list_add(&stack.frames);
        *frame = TAKE(entry->frame);
    }
    return stack;
}

static bool leaves_out_frames(const struct crash *crash)
{
    const struct thread *first = crash->threads.items;
    size_t count = crash->threads.count ? first->frames.count : 0;
    return count && first->frames.items[count - 1].number >= (int)count;
}

static void take_stacks(struct report *report, struct crash *crash)
{
    const struct thread *first = crash->threads.items;
    size_t count = crash->threads.count ? first->frames.count : 0;
    if (leaves_out_frames(crash))
        string_list_add(&report->notes,
                        "The text leaves out some frames; the others are numbered anew.");
    if (count && first->is_python && !crash->faulting_thread && crash->fault.signal)
        string_list_add(&report->notes,
                        "The text names no faulting thread: it may be one of the driver's.");

    size_t spent = 0;
    FOR_EACH (thread, crash->threads) {
        if (spent <= FRAME_BUDGET)
            *list_add(&report->threads) = take_stack(thread, &spent);
    }
    if (crash->traceback.frames.count && !report->threads.count)
        list_add(&report->threads);
    for (size_t i = crash->traceback.frames.count; i-- > 0;)
        *list_add(&report->threads.items->python_frames) = TAKE(crash->traceback.frames.items[i]);
    if (crash->was_shortened || spent > FRAME_BUDGET)
        string_list_add(&report->notes, "The backtraces were too long to keep whole.");
}

/* A handler's backtrace does not show the signal, but the handler mostly names it first. */
static void drop_handler(struct report *report, const struct crash *crash)
{
    bool has_handler = report->threads.count &&
                       evidence_drop_handler(report->threads.items, crash->is_from_handler);
    if ((has_handler || crash->is_from_handler) && !report->fault.signal)
        report->fault.signal = evidence_named_signal(crash->printed.text);
}

static void locate(struct report *report, const struct crash *crash)
{
    struct fault *fault = &report->fault;
    evidence_complete_fault(fault, report_stack(report));
    placing_settle_thread(report, crash);
    evidence_find_driver(report);

    if (fault->kind != FAULT_SIGNAL) {
        fault_locate(fault, report_stack(report), &(struct inflight_calls){0});
        placing_keep_proven(report, crash, !leaves_out_frames(crash));
        return;
    }

    /* An error code explains the fault only where the application gave up of its own accord. */
    SCOPED(fault) rejected = fault_copy(fault);
    enum api_id api = evidence_find_error(&rejected, crash->said_before, crash->said_after);
    fault_locate(&rejected, report_stack(report), &(struct inflight_calls){0});
    if (fault_is_failed_call(&rejected) && fault->signal == SIGABRT) {
        fault_clear(fault);
        *fault = TAKE(rejected);
        report->device.api = api;
        return;
    }

    fault_locate(fault, report_stack(report), &(struct inflight_calls){0});
    placing_keep_proven(report, crash, !leaves_out_frames(crash));
    g_autofree char *status = rejected.status ? status_text(rejected.status) : NULL;
    if (status)
        string_list_add(&report->notes, "Before the crash the text mentions %s%s%s.", status,
                        rejected.call ? " from " : "", rejected.call ?: "");
}

/*
 * A capture sees no message but the C library's. So where the frames can lead to a captured crash's
 * bucket, other words go in a note alone.
 */
static void keep_prior_output(struct report *report, const struct printed *printed)
{
    struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    const struct frame *caller = stack_user_frame(stack);
    bool is_unplaced = fault->place == PLACE_UNKNOWN || fault_is_failed_call(fault);
    bool gave_up = fault->signal == SIGABRT || fault_is_failed_call(fault);
    if (gave_up && !fault->message && is_unplaced && !(caller && caller->function))
        fault->message = g_strdup(printed->finding);
    if (printed->text)
        string_list_add(&report->notes, PRIOR_OUTPUT_NOTE "%s", printed->text);
}

static void complete_message(struct fault *fault, const struct crash *crash)
{
    if (!fault->message)
        return;

    g_autofree char *bare = fault->message;
    fault->message = g_strconcat(crash->device_thread ?: "", crash->device_thread ? ": " : "", bare,
                                 crash->detail ? "; " : "", crash->detail, NULL);
}

/* `origin` tells this crash of this text from all others. */
static struct report *report_of(struct crash *crash, const struct letter *letter,
                                const char *origin)
{
    struct report *report = report_new();
    report->origin = ORIGIN_PASTED;
    report->content = CONTENT_STACK;
    if (letter->time > 0 && letter->time < report->time)
        report->time = letter->time;

    report->notes = TAKE(crash->notes);
    take_stacks(report, crash);
    circumstances_move(&crash->circumstances, report);
    report_annotate(report, ANNOTATION_SUBJECT, letter->subject);
    report_annotate(report, ANNOTATION_MESSAGE_ID, letter->message_id);
    report->fault = TAKE(crash->fault);
    drop_handler(report, crash);
    locate(report, crash);

    g_free(report->id);
    report->id = pasted_is_telling(report) ? pasted_id(report) : id_from_text(origin);
    keep_prior_output(report, &crash->printed);
    complete_message(&report->fault, crash);
    return report;
}

/* ---- From bytes to reports */

static void add_report(struct report_list *reports, struct report *report)
{
    FOR_EACH (earlier, *reports) {
        if (strcmp((*earlier)->id, report->id) == 0 && !pasted_tell_apart(*earlier, report)) {
            report_free(report);
            return;
        }
    }
    *list_add(reports) = report;
}

static struct error *too_many_crashes(void)
{
    return error_new(ERROR_TOO_LARGE, "the text has more than %d crashes; import it in parts",
                     IMPORT_CRASH_LIMIT);
}

/* What JSON holds is no record, whatever it looks like. */
static void read_crashes(struct span text, struct crashes *crashes)
{
    for (struct span rest = text; rest.length && crashes->gathered.count <= IMPORT_CRASH_LIMIT;) {
        struct span json = ips_find(rest);
        records_read(span_part(rest, 0, json.text - rest.text), IMPORT_CRASH_LIMIT, crashes);
        ips_read(json, crashes);
        rest = span_from(rest, json.text + json.length - rest.text);
    }

    crashes_finish(crashes);
    if (crashes->gathered.count == 0)
        giving_up_read(text, crashes);
}

static struct error *read_letter(const struct letter *letter, struct report_list *reports)
{
    SCOPED(normalized_text) normalized = normalized_text_new(letter->text);
    SCOPED(crashes) crashes = {0};
    read_crashes(normalized_text_span(&normalized), &crashes);

    if (crashes.gathered.count > IMPORT_CRASH_LIMIT)
        return too_many_crashes();

    struct digest digest = digest_of(normalized.text->str, normalized.text->len);
    FOR_EACH (crash, crashes.gathered) {
        g_autofree char *origin =
            g_strdup_printf("%s|%td|%s", digest.hex, crash - crashes.gathered.items,
                            letter->message_id ? letter->message_id : "");
        add_report(reports, report_of(crash, letter, origin));
    }
    return reports->count > IMPORT_CRASH_LIMIT ? too_many_crashes() : NULL;
}

static struct error *read_report_files(const struct mail *mail, struct report_list *reports)
{
    if (mail->report_files.count > IMPORT_CRASH_LIMIT)
        return too_many_crashes();

    FOR_EACH (file, mail->report_files) {
        struct report *report = NULL;
        size_t limit = ATTACHED_LIMIT / mail->report_files.count;
        TRY(error_wrap(report_file_parse(file->contents, limit, &report), "the attachment %s",
                       file->name));
        add_report(reports, report);
    }
    return NULL;
}

static struct error *read_as_mail(GBytes *input, struct report_list *reports)
{
    SCOPED(mail) mail = {0};
    TRY(mail_read(input, &mail));
    TRY(read_report_files(&mail, reports));
    FOR_EACH (letter, mail.letters)
        TRY(read_letter(letter, reports));
    return NULL;
}

static struct error *read_as_text(GBytes *input, struct report_list *reports)
{
    g_autofree char *text =
        text_decode(g_bytes_get_data(input, NULL), g_bytes_get_size(input), NULL);
    return read_letter(&(struct letter){.text = text}, reports);
}

struct error *import_too_large(void)
{
    return error_new(ERROR_TOO_LARGE,
                     "the text is larger than %d MiB; import only the part with the crash",
                     IMPORT_SIZE_LIMIT >> 20);
}

struct error *import_text(GBytes *input, struct report_list *reports)
{
    if (g_bytes_get_size(input) > IMPORT_SIZE_LIMIT)
        return import_too_large();

    /* Pasted text may start with what only looks like a mail's headers. */
    SCOPED(report_list) found = {0};
    TRY(read_as_mail(input, &found));
    if (found.count == 0)
        TRY(read_as_text(input, &found));
    if (found.count == 0)
        return error_new(ERROR_INVALID,
                         "there is no crash in the text: no backtrace, fatal signal, "
                         "failed assertion or error code; include what the debugger printed");

    *reports = TAKE(found);
    return NULL;
}
