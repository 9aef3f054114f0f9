#include "upload/plan.h"

#include <time.h>

#include "db/counts.h"
#include "db/reports.h"
#include "upload/uploads.h"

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

static struct error *plan_pending(struct db *db, struct planning *planning)
{
    SCOPED(tickets) waiting = {0};
    TRY(uploads_list_waiting(db, &waiting));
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

struct error *upload_plan_make(struct db *db, const char *server, char *const *names,
                               struct tickets *plan)
{
    SCOPED(planning) planning = {.has_server_option = server != NULL};
    TRY(upload_settings_set(&planning.user, "server", server));
    TRY(upload_settings_fill_from_user(&planning.user));
    TRY(*names ? plan_named(db, &planning, names) : plan_pending(db, &planning));

    *plan = TAKE(planning.plan);
    return NULL;
}
