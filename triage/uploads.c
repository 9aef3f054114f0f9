#include "triage/uploads.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "collector/upload/delivery.h"
#include "core/files.h"
#include "core/plain_text.h"
#include "db/counts.h"
#include "db/reports.h"
#include "triage/intake.h"

#define SENDING_LOCK "sending.lock"
#define WAITING_LOCK "waiting.lock"

enum {
    BACKGROUND_SECONDS = 15 * 60,
    LOOK_MICROSECONDS = G_USEC_PER_SEC / 2,
};

/* ---- Planning */

static struct error *lacks_setting(const char *what, const char *remedy)
{
    g_autofree char *path = upload_settings_path();
    return error_new(ERROR_FAILED, "nothing is sent without %s: %s, or put it in %s", what, remedy,
                     path);
}

static struct error *check_settings(const struct upload_settings *settings)
{
    if (settings->consent < CONSENT_STACK)
        return lacks_setting("consent", "set CRASHTOOL_CONSENT to stack, source or data");
    if (!settings->server)
        return lacks_setting("a server", "give --server or set CRASHTOOL_SERVER");
    return NULL;
}

struct planning {
    struct upload_settings user;
    bool has_server_option;
    struct tickets plan;
    struct error *hindrance; /* why a report was left out */
};

static void planning_clear(struct planning *planning)
{
    upload_settings_clear(&planning->user);
    tickets_clear(&planning->plan);
    error_free(planning->hindrance);
}

/* A server that an application chose for its own reports yields only to --server. */
static void plan_ticket(struct planning *planning, const struct ticket *stored)
{
    SCOPED(ticket) ticket = ticket_copy(stored);
    SCOPED(upload_settings) at_crash = TAKE(ticket.settings);
    if (ticket.application_chose_server && !planning->has_server_option)
        ticket.settings.server = g_strdup(at_crash.server);
    upload_settings_fill(&ticket.settings, &planning->user);
    upload_settings_fill(&ticket.settings, &at_crash);

    if (g_strcmp0(ticket.settings.server, at_crash.server) != 0)
        ticket.not_before = 0;
    ticket.state = TICKET_WAITING;

    struct error *hindrance = check_settings(&ticket.settings);
    if (hindrance) {
        error_free(planning->hindrance);
        planning->hindrance = hindrance;
    } else {
        *list_add(&planning->plan.rows) = TAKE(ticket);
    }
}

/* Says whether there was one; else it makes a blank one. */
static bool find_ticket(const char *report, struct ticket *ticket)
{
    AUTO(error) missing = outbox_load(report, ticket);
    if (missing)
        *ticket = (struct ticket){.report = g_strdup(report), .time = time(NULL)};
    return !missing || missing->kind != ERROR_NOT_FOUND;
}

static struct error *plan_named(struct db *db, struct planning *planning, char *const *names)
{
    for (; *names; names++) {
        g_autofree char *id = NULL;
        TRY(db_resolve_report(db, *names, &id));

        SCOPED(ticket) ticket = {0};
        find_ticket(id, &ticket);
        plan_ticket(planning, &ticket);
    }
    return g_steal_pointer(&planning->hindrance);
}

/* Leaves out, and removes, the tickets of reports that have been removed. */
static struct error *list_waiting(struct db *db, struct tickets *waiting)
{
    SCOPED(tickets) all = {0};
    SCOPED(string_list) problems = {0};
    TRY(outbox_list(&all));
    TRY(outbox_trim(&all));
    if (all.rows.count)
        TRY(intake_drain_spool(db, &problems));

    FOR_EACH (ticket, all.rows) {
        SCOPED(report_row) row = {0};
        AUTO(error) error = db_report_row(db, ticket->report, &row);
        if (error && error->kind != ERROR_NOT_FOUND)
            return g_steal_pointer(&error);

        if (error)
            outbox_remove(ticket->report);
        else if (ticket->state == TICKET_WAITING)
            *list_add(&waiting->rows) = ticket_copy(ticket);
    }
    return NULL;
}

static struct error *plan_pending(struct db *db, struct planning *planning)
{
    SCOPED(tickets) waiting = {0};
    TRY(list_waiting(db, &waiting));
    FOR_EACH (ticket, waiting.rows)
        plan_ticket(planning, ticket);

    struct report_filter filter = {
        .since = time(NULL) - OUTBOX_MOST_DAYS * SECONDS_IN_A_DAY,
        .limit = OUTBOX_MOST_WAITING,
        .only_own = true,
    };
    SCOPED(report_rows) recent = {0};
    TRY(db_list_reports(db, &filter, &recent));

    for (size_t i = recent.rows.count; i-- > 0;) {
        SCOPED(ticket) ticket = {0};
        if (!find_ticket(recent.rows.items[i].id, &ticket))
            plan_ticket(planning, &ticket);
    }
    return planning->plan.rows.count ? NULL : g_steal_pointer(&planning->hindrance);
}

struct error *uploads_plan(struct db *db, const char *server, char *const *names,
                           struct tickets *plan)
{
    SCOPED(planning) planning = {.has_server_option = server != NULL};
    TRY(upload_settings_set(&planning.user, "server", server));
    TRY(upload_settings_fill_from_user(&planning.user));
    TRY(*names ? plan_named(db, &planning, names) : plan_pending(db, &planning));

    *plan = TAKE(planning.plan);
    return NULL;
}

/* ---- Sending */

/* -1 where it cannot be had. */
static int take_lock(const char *name, int how)
{
    g_autofree char *path = outbox_path(name);
    AUTO_FD lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return lock >= 0 && flock(lock, how) == 0 ? g_steal_fd(&lock) : -1;
}

/* Retry-After is about the server, so it holds for every report that goes there. */
static void share_retry_after(struct tickets *tickets, struct ticket *ticket)
{
    FOR_EACH (other, tickets->rows) {
        if (other->not_before > MAX(ticket->not_before, time(NULL)) &&
            strcmp(other->settings.server, ticket->settings.server) == 0) {
            ticket->not_before = other->not_before;
            g_free(ticket->problem);
            ticket->problem = g_strdup(other->problem);
        }
    }
}

static struct error *send_ticket(struct db *db, struct ticket *ticket)
{
    if (ticket->not_before > time(NULL))
        return outbox_save(ticket);

    AUTO(report) report = NULL;
    AUTO(error) unreadable = db_load_report(db, ticket->report, &report);
    if (unreadable) {
        ticket->state = TICKET_REFUSED;
        g_free(ticket->problem);
        ticket->problem = g_strdup(unreadable->message);
    } else {
        delivery_attempt(ticket, report);
    }
    return outbox_save(ticket);
}

struct error *uploads_send(struct db *db, struct tickets *plan)
{
    AUTO_FD lock = take_lock(SENDING_LOCK, LOCK_EX);
    FOR_EACH (ticket, plan->rows) {
        share_retry_after(plan, ticket);
        ticket->known_was_shown = true;
        TRY(send_ticket(db, ticket));
    }
    return NULL;
}

/* ---- In the background */

/* The application has gone, but the terminal that it crashed in is where its user is looking. */
static struct error *tell_terminal(struct ticket *ticket)
{
    if (!ticket->known || !ticket->terminal || ticket->attempts > 1)
        return NULL;

    AUTO_FD terminal = open(ticket->terminal, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0 || !isatty(terminal))
        return NULL;

    g_autofree char *known = plain_line(ticket->known);
    dprintf(terminal, "\ncrashtool: crash %s is known: %s\n", ticket->report, known);
    ticket->known_was_shown = true;
    return outbox_save(ticket);
}

/* Consent that has been lowered since the crash holds; consent that has been raised does not. */
static struct error *send_what_is_due(struct db *db, bool *is_any_left)
{
    AUTO_FD lock = take_lock(SENDING_LOCK, LOCK_EX);
    SCOPED(tickets) waiting = {0};
    SCOPED(upload_settings) user = {0};
    TRY(list_waiting(db, &waiting));
    TRY(upload_settings_fill_from_user(&user));

    *is_any_left = false;
    FOR_EACH (ticket, waiting.rows) {
        if (user.consent != CONSENT_UNSET)
            ticket->settings.consent = MIN(ticket->settings.consent, user.consent);
        if (ticket->settings.consent < CONSENT_STACK)
            continue;

        share_retry_after(&waiting, ticket);
        if (MAX(ticket->next_attempt, ticket->not_before) <= time(NULL)) {
            TRY(send_ticket(db, ticket));
            TRY(tell_terminal(ticket));
        }
        *is_any_left |= ticket->state == TICKET_WAITING;
    }
    return NULL;
}

static struct error *keep_trying(struct db *db, time_t deadline, bool *is_any_left)
{
    AUTO_FD lock = take_lock(WAITING_LOCK, LOCK_EX | LOCK_NB);
    if (lock < 0)
        *is_any_left = false;

    while (*is_any_left && time(NULL) < deadline) {
        g_usleep(LOOK_MICROSECONDS);
        TRY(send_what_is_due(db, is_any_left));
    }
    return NULL;
}

struct error *uploads_send_in_background(struct db *db)
{
    bool is_any_left = false;
    TRY(send_what_is_due(db, &is_any_left));
    return keep_trying(db, time(NULL) + BACKGROUND_SECONDS, &is_any_left);
}

struct error *uploads_take_news(struct tickets *news)
{
    SCOPED(tickets) all = {0};
    TRY(outbox_list(&all));
    FOR_EACH (ticket, all.rows) {
        if (ticket->known && !ticket->known_was_shown) {
            ticket->known_was_shown = true;
            TRY(outbox_save(ticket));
            *list_add(&news->rows) = ticket_copy(ticket);
        }
    }
    return NULL;
}
