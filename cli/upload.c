#include <time.h>

#include "cli/output.h"
#include "cli/verb.h"
#include "db/reports.h"
#include "upload/plan.h"
#include "upload/preview.h"
#include "upload/transport.h"
#include "upload/uploads.h"

static char *server;
static gboolean dry_run;
static char *folder;

static const GOptionEntry options[] = {
    OPTION_TEXT("server", 0, &server, "URL", "send there, whatever is configured"),
    OPTION_FLAG("dry-run", 'n', &dry_run, "show all that would leave, and send nothing"),
    OPTION_TEXT("save", 0, &folder, "FOLDER", "with --dry-run, also write the files there"),
    OPTIONS_END,
};

static const char *text_at(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static char *size_of(const json_t *object)
{
    return g_format_size(json_integer_value(json_object_get(object, "size")));
}

static void print_preview(const json_t *preview)
{
    g_autofree char *signature = json_dumps(json_object_get(preview, "signature"), JSON_INDENT(2));
    g_autofree char *size = size_of(preview);
    print_line("Report %s would go to %s, with consent for: %s", text_at(preview, "id"),
               text_at(preview, "server"), text_at(preview, "consent"));
    print_heading("First its signature:");
    print_line("%s", signature);
    print_heading("Then, if the server wants it, a file of %s that holds what follows.", size);

    size_t index;
    json_t *member;
    json_array_foreach (json_object_get(preview, "members"), index, member) {
        g_autofree char *member_size = size_of(member);
        const char *text = text_at(member, "text");
        print_heading("%s (%s%s)", text_at(member, "name"), member_size, text ? "" : ", binary");
        if (text)
            print_line("%s", text);
    }
}

static struct error *show_plan(struct invocation *invocation, const struct tickets *plan)
{
    AUTO_JSON previews = json_array();
    FOR_EACH (ticket, plan->rows) {
        AUTO(report) report = NULL;
        AUTO_JSON preview = NULL;
        TRY(db_load_report(invocation->db, ticket->report, &report));
        TRY(upload_preview(ticket, report, folder, &preview));

        AUTO(error) refusal = upload_check_encryption(&ticket->settings);
        if (refusal)
            print_notice("%s", refusal->message);

        if (invocation->json)
            json_array_append(previews, preview);
        else
            print_preview(preview);
    }

    if (invocation->json)
        print_json(g_steal_pointer(&previews));
    return NULL;
}

static void print_result(const struct ticket *ticket)
{
    const char *id = ticket->report;
    const char *place = ticket->settings.server;
    int64_t wait = ticket->not_before - time(NULL);

    if (ticket->state == TICKET_SENT)
        print_line("%s: sent to %s", id, place);
    else if (ticket->state == TICKET_COUNTED)
        print_line("%s: counted by %s, which needs no further sample", id, place);
    else if (ticket->state == TICKET_REFUSED)
        print_notice("%s will not be sent: %s", id, ticket->problem);
    else if (wait > 0)
        print_notice("%s waits %d s, as asked: %s", id, (int)wait, or_dash(ticket->problem));
    else
        print_notice("%s waits: %s", id, or_dash(ticket->problem));

    if (ticket->known)
        print_line(KNOWN_CRASH_FORMAT, id, ticket->known);
}

static json_t *result_json(const struct ticket *ticket)
{
    return json_pack("{ss so ss so so}", "id", ticket->report, "server",
                     json_text(ticket->settings.server), "state", ticket_state_names[ticket->state],
                     "known", json_text(ticket->known), "problem", json_text(ticket->problem));
}

static struct error *send_plan(struct invocation *invocation, struct tickets *plan)
{
    TRY(uploads_send(invocation->db, plan));
    TRY(uploads_take_news(plan));

    AUTO_JSON results = json_array();
    FOR_EACH (ticket, plan->rows) {
        if (ticket->problem)
            invocation->exit_status = EXIT_FAILURE;
        if (invocation->json)
            json_array_append_new(results, result_json(ticket));
        else
            print_result(ticket);
    }

    if (invocation->json)
        print_json(g_steal_pointer(&results));
    return NULL;
}

static struct error *run_upload(struct invocation *invocation)
{
    if (folder && !dry_run)
        return error_new(ERROR_USAGE, "--save goes with --dry-run");

    SCOPED(tickets) plan = {0};
    TRY(invocation_open_db(invocation));
    TRY(upload_plan_make(invocation->db, server, invocation->arguments, &plan));
    TRY(dry_run ? show_plan(invocation, &plan) : send_plan(invocation, &plan));

    if (plan.rows.count == 0)
        print_notice("no report is waiting to be sent");
    return NULL;
}

const struct verb verb_upload = {
    .name = "upload",
    .arguments = "[ID...]",
    .summary = "send what is pending, or these reports, to a server",
    .details =
        "It takes CRASHTOOL_SERVER, CRASHTOOL_TOKEN and CRASHTOOL_CONSENT (stack, source or\n"
        "data), or the same from ~/.config/crashtool/crashtool.conf. Without consent nothing\n"
        "is sent. With them set, a crash is also sent by itself.",
    .example = "crashtool upload --dry-run",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .has_json = true,
    .run = run_upload,
};
