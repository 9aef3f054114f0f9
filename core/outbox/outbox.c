#include "core/outbox/outbox.h"

#include <time.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"

#define TICKET_SUFFIX ".json"

enum {
    TICKET_LIMIT = 64 * 1024,
    MOST_SECONDS = OUTBOX_MOST_DAYS * 24 * 60 * 60,
};

const char *const ticket_state_names[] = {"waiting", "sent",    "counted", "declined",
                                          "refused", "dropped", NULL};

/* clang-format off */
SHAPE(ticket,
      FIELD(ticket, report),
      FIELD(ticket, time),
      ENUM_FIELD(ticket, state, ticket_state_names),
      STRUCT_FIELD(ticket, settings, upload_settings),
      FIELD(ticket, application_chose_server),
      FIELD(ticket, terminal),
      FIELD(ticket, job),
      FIELD(ticket, attempts),
      FIELD(ticket, next_attempt),
      FIELD(ticket, not_before),
      FIELD(ticket, problem),
      FIELD(ticket, known),
      FIELD(ticket, known_was_shown));

SHAPE(tickets, LIST_FIELD(tickets, rows, ticket));
/* clang-format on */

void ticket_set_problem(struct ticket *ticket, const char *problem)
{
    g_free(ticket->problem);
    ticket->problem = g_strdup(problem);
}

char *outbox_path(const char *name)
{
    g_autofree char *folder = path_in_home("outbox");
    return g_build_filename(folder, name, NULL);
}

static char *ticket_path(const char *report)
{
    g_autofree char *name = g_strconcat(report, TICKET_SUFFIX, NULL);
    return outbox_path(name);
}

struct error *outbox_save(const struct ticket *ticket)
{
    AUTO_JSON json = shape_to_json(&ticket_shape, ticket, SET_FIELDS);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json);

    g_autofree char *folder = outbox_path("");
    g_autofree char *path = ticket_path(ticket->report);
    TRY(folder_make(folder));
    return file_replace(path, text->str, text->len);
}

static struct error *load_file(const char *path, struct ticket *ticket)
{
    g_autoptr(GBytes) text = NULL;
    AUTO_JSON json = NULL;
    SCOPED(ticket) loaded = {0};
    TRY(file_read(path, TICKET_LIMIT, &text));
    TRY(json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &json));
    TRY(shape_from_json(&ticket_shape, json, &loaded));

    if (!loaded.report || (loaded.state == TICKET_WAITING && !loaded.settings.server))
        return error_new(ERROR_INVALID, "%s names no report or no server", path);
    *ticket = TAKE(loaded);
    return NULL;
}

struct error *outbox_load(const char *report, struct ticket *ticket)
{
    g_autofree char *path = ticket_path(report);
    return load_file(path, ticket);
}

void outbox_remove(const char *report)
{
    g_autofree char *path = ticket_path(report);
    unlink(path);
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = ((const struct ticket *)a)->time;
    int64_t second = ((const struct ticket *)b)->time;
    return (first > second) - (first < second);
}

struct error *outbox_list(struct tickets *tickets)
{
    g_autofree char *folder = outbox_path("");
    g_auto(GStrv) paths = NULL;
    TRY(folder_list(folder, TICKET_SUFFIX, &paths));

    for (char **path = paths; *path; path++) {
        struct ticket ticket = {0};
        AUTO(error) damage = load_file(*path, &ticket);
        if (!damage)
            *list_add(&tickets->rows) = ticket;
    }

    if (tickets->rows.count)
        qsort(tickets->rows.items, tickets->rows.count, sizeof(struct ticket), compare_times);
    return NULL;
}

struct error *outbox_trim(struct tickets *tickets)
{
    int waiting = 0;
    for (size_t i = tickets->rows.count; i-- > 0;) {
        struct ticket *ticket = &tickets->rows.items[i];
        if (ticket->state != TICKET_WAITING)
            continue;

        if (++waiting > OUTBOX_MOST_WAITING || ticket->time < time(NULL) - MOST_SECONDS) {
            ticket->state = TICKET_DROPPED;
            TRY(outbox_save(ticket));
        }
    }
    return NULL;
}

struct error *outbox_offer(const char *report, const char *job, const char *server,
                           const char *token, const char *consent)
{
    SCOPED(upload_settings) application = {0};
    TRY(upload_settings_set(&application, "server", server));
    TRY(upload_settings_set(&application, "token", token));
    TRY(upload_settings_set(&application, "consent", consent));

    SCOPED(ticket) ticket = {.report = g_strdup(report), .time = time(NULL)};
    TRY(upload_settings_fill_from_user(&ticket.settings));
    ticket.application_chose_server = !ticket.settings.server;
    upload_settings_fill(&ticket.settings, &application);

    if (ticket.settings.consent == CONSENT_NONE)
        ticket.state = TICKET_DECLINED;
    else if (ticket.settings.consent == CONSENT_UNSET || !ticket.settings.server)
        return NULL;

    ticket.job = g_strdup(job);
    ticket.terminal = g_strdup(ttyname(STDERR_FILENO));
    return outbox_save(&ticket);
}
