#include "upload/uploads.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "core/base/file_lock.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/base/plain_text.h"
#include "core/report/file.h"
#include "db/reports.h"
#include "upload/delivery.h"

#define SENDING_LOCK "sending.lock"
#define WAITING_LOCK "waiting.lock"

enum {
    BACKGROUND_SECONDS = 15 * 60,
    FIRST_ATTEMPT_SECONDS = 60 * 60,
    FIRST_ANSWER_MILLISECONDS = 300,
    TERMINAL_SECONDS = 60, /* after that it may be another's */
    LOOK_MICROSECONDS = G_USEC_PER_SEC / 2,
};

static char *spool_file_of(const char *report)
{
    g_autofree char *spool = path_of_spool();
    return g_strconcat(spool, "/", report, REPORT_FILE_SUFFIX, NULL);
}

/* By its name, as this host's listing of the spool may lag behind another host's crash. */
static bool is_in_spool(const char *report)
{
    g_autofree char *path = spool_file_of(report);
    return access(path, F_OK) == 0;
}

static struct error *load_report(struct db *db, const char *id, struct report **report)
{
    g_autofree char *path = spool_file_of(id);
    return db ? db_load_report(db, id, report)
              : report_file_load(path, REPORT_UNPACKED_LIMIT, report);
}

/* Many hosts can crash before the first attempt, which the outbox's bounds must not forestall. */
static struct error *list_and_trim(struct tickets *all)
{
    SCOPED(tickets) listed = {0};
    SCOPED(tickets) untried = {0};
    TRY(outbox_list(&listed));
    FOR_EACH (ticket, listed.rows) {
        bool is_untried = !ticket->problem && ticket->time > time(NULL) - FIRST_ATTEMPT_SECONDS;
        *list_add(is_untried ? &untried.rows : &all->rows) = TAKE(*ticket);
    }

    TRY(outbox_trim(all));
    FOR_EACH (ticket, untried.rows)
        *list_add(&all->rows) = TAKE(*ticket);
    return NULL;
}

struct error *uploads_list_waiting(struct db *db, struct tickets *waiting)
{
    SCOPED(tickets) all = {0};
    TRY(list_and_trim(&all));

    FOR_EACH (ticket, all.rows) {
        bool was_in_spool = is_in_spool(ticket->report);
        if (!db) {
            if (was_in_spool && ticket->state == TICKET_WAITING)
                *list_add(&waiting->rows) = ticket_copy(ticket);
            continue;
        }

        SCOPED(report_row) row = {0};
        AUTO(error) error = db_report_row(db, ticket->report, &row);
        if (error && error->kind != ERROR_NOT_FOUND)
            return g_steal_pointer(&error);

        if (error && !was_in_spool)
            outbox_remove(ticket->report);
        else if (!error && ticket->state == TICKET_WAITING)
            *list_add(&waiting->rows) = ticket_copy(ticket);
    }
    return NULL;
}

/* -1 where it cannot be had. */
static int take_lock(const char *name, int how)
{
    g_autofree char *path = outbox_path(name);
    return file_lock(path, how);
}

/* Retry-After is about the server, so it holds for every report that goes there. */
static void share_retry_after(struct tickets *tickets, struct ticket *ticket)
{
    FOR_EACH (other, tickets->rows) {
        if (other->not_before > MAX(ticket->not_before, time(NULL)) &&
            strcmp(other->settings.server, ticket->settings.server) == 0) {
            ticket->not_before = other->not_before;
            ticket_set_problem(ticket, other->problem);
        }
    }
}

/*
 * `silent` is the last ticket of this round whose server did not answer. Others for that server
 * take its result, rather than each wait for the same time-out.
 */
static void attempt(struct db *db, struct ticket *ticket, const struct ticket **silent)
{
    if (*silent && strcmp((*silent)->settings.server, ticket->settings.server) == 0) {
        ticket->next_attempt = (*silent)->next_attempt;
        ticket_set_problem(ticket, (*silent)->problem);
        return;
    }

    AUTO(report) report = NULL;
    AUTO(error) unreadable = load_report(db, ticket->report, &report);

    /* A host with the whole tool may share the home, and have stored it just now. */
    if (!db && unreadable && !is_in_spool(ticket->report))
        return;
    if (unreadable) {
        ticket->state = TICKET_REFUSED;
        ticket_set_problem(ticket, unreadable->message);
    } else if (!delivery_attempt(ticket, report)) {
        *silent = ticket;
    }
}

struct error *uploads_send(struct db *db, struct tickets *plan)
{
    AUTO_FD lock = take_lock(SENDING_LOCK, LOCK_EX);
    const struct ticket *silent = NULL;
    FOR_EACH (ticket, plan->rows) {
        share_retry_after(plan, ticket);
        if (ticket->not_before <= time(NULL))
            attempt(db, ticket, &silent);
        ticket->known_was_shown = true;
        TRY(outbox_save(ticket));
    }
    return NULL;
}

/* ---- In the background */

/* The application has gone, but the terminal that it crashed in is where its user is looking. */
static void tell_terminal(struct ticket *ticket)
{
    if (!ticket->known || !ticket->terminal || time(NULL) > ticket->time + TERMINAL_SECONDS)
        return;

    AUTO_FD terminal = open(ticket->terminal, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    g_autofree char *known = plain_line(ticket->known);
    ticket->known_was_shown =
        isatty(terminal) &&
        dprintf(terminal, "crashtool: " KNOWN_CRASH_FORMAT "\n", ticket->report, known) > 0;
}

/* Consent that has been lowered since the crash holds; consent that has been raised does not. */
static struct error *send_what_is_due(struct db *db, spool_drainer *drain, bool *is_any_left)
{
    AUTO_FD lock = take_lock(SENDING_LOCK, LOCK_EX);
    SCOPED(tickets) waiting = {0};
    SCOPED(upload_settings) user = {0};
    SCOPED(string_list) problems = {0};
    if (drain)
        TRY(drain(db, &problems));
    TRY(uploads_list_waiting(db, &waiting));
    TRY(upload_settings_fill_from_user(&user));

    const struct ticket *silent = NULL;
    *is_any_left = false;
    FOR_EACH (ticket, waiting.rows) {
        if (user.consent != CONSENT_UNSET)
            ticket->settings.consent = MIN(ticket->settings.consent, user.consent);
        if (user.http == HTTP_REFUSED)
            ticket->settings.http = HTTP_REFUSED;
        if (ticket->settings.consent < CONSENT_STACK)
            continue;

        share_retry_after(&waiting, ticket);
        if (MAX(ticket->next_attempt, ticket->not_before) <= time(NULL)) {
            attempt(db, ticket, &silent);
            tell_terminal(ticket);
            TRY(outbox_save(ticket));
        }
        *is_any_left |= ticket->state == TICKET_WAITING;
    }
    return NULL;
}

/* Closes `first_round` once each report has had one attempt. One process at most stays on. */
static struct error *keep_sending(spool_drainer *drain, int *first_round)
{
    AUTO(db) db = NULL;
    bool is_any_left = false;
    if (drain)
        TRY(db_open_home(&db));
    TRY(send_what_is_due(db, drain, &is_any_left));
    descriptor_close(first_round);

    AUTO_FD lock = take_lock(WAITING_LOCK, LOCK_EX | LOCK_NB);
    time_t deadline = time(NULL) + BACKGROUND_SECONDS;
    while (lock >= 0 && is_any_left && time(NULL) < deadline) {
        g_usleep(LOOK_MICROSECONDS);
        TRY(send_what_is_due(db, drain, &is_any_left));
    }
    return NULL;
}

static bool is_any_waiting(const struct tickets *tickets)
{
    FOR_EACH (ticket, tickets->rows) {
        if (ticket->state == TICKET_WAITING)
            return true;
    }
    return false;
}

struct error *uploads_send_in_background(spool_drainer *drain)
{
    SCOPED(tickets) tickets = {0};
    TRY(outbox_list(&tickets));
    if (!is_any_waiting(&tickets))
        return NULL;

    int first_round[2];
    pid_t child = pipe2(first_round, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return error_from_errno("cannot start the upload");
    if (child == 0)
        _exit(keep_sending(drain, &first_round[1]) ? EXIT_FAILURE : EXIT_SUCCESS);

    close(first_round[1]);
    poll(&(struct pollfd){.fd = first_round[0]}, 1, FIRST_ANSWER_MILLISECONDS);
    close(first_round[0]);
    return NULL;
}

static bool was_shown_for_job(const struct tickets *all, const struct ticket *ticket)
{
    FOR_EACH (other, all->rows) {
        if (ticket->job && other->known_was_shown && g_strcmp0(other->job, ticket->job) == 0 &&
            g_strcmp0(other->known, ticket->known) == 0)
            return true;
    }
    return false;
}

struct error *uploads_take_news(struct tickets *news)
{
    SCOPED(tickets) all = {0};
    TRY(outbox_list(&all));
    FOR_EACH (ticket, all.rows) {
        if (ticket->known && !ticket->known_was_shown) {
            bool is_news = !was_shown_for_job(&all, ticket);
            ticket->known_was_shown = true;
            TRY(outbox_save(ticket));
            if (is_news)
                *list_add(&news->rows) = ticket_copy(ticket);
        }
    }
    return NULL;
}
