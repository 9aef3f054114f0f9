/*
 * The spool of uploads: one small ticket for each crash that is to be sent, or was. A ticket keeps
 * the settings that held at the crash. The report itself stays in the database.
 */
#pragma once

#include "core/outbox/settings.h"

enum {
    OUTBOX_MOST_WAITING = 100,
    OUTBOX_MOST_DAYS = 30,
};

enum ticket_state {
    TICKET_WAITING,
    TICKET_SENT,
    TICKET_COUNTED,  /* the server had enough samples */
    TICKET_DECLINED, /* consent was "none" */
    TICKET_REFUSED,  /* the server will never take it */
    TICKET_DROPPED,  /* it waited past the outbox's bounds */
};

extern const char *const ticket_state_names[];

struct ticket {
    char *report;
    int64_t time;
    enum ticket_state state;
    struct upload_settings settings;
    bool application_chose_server;
    char *terminal; /* where the application wrote, for the server's answer */
    char *job;      /* equal for the ranks of one run, of which one is told that answer; or NULL */

    int attempts;
    int64_t next_attempt; /* by our own back-off */
    int64_t not_before;   /* by the server's Retry-After */
    char *problem;        /* of the last attempt */
    char *known;          /* the server's answer: "fixed in PoCL 7.1" */
    bool known_was_shown;
};
DECLARE_SHAPE(ticket)

/* Copies the text, which may be NULL. */
void ticket_set_problem(struct ticket *ticket, const char *problem);

struct tickets {
    LIST_OF(struct ticket) rows;
};
DECLARE_SHAPE(tickets)

/*
 * For whoever has just put a report in the spool, in the application's environment. `job` is for
 * the ticket. The other strings are what the application gave through crashtool.h, or NULL; the
 * user's own settings overrule them. It uses no network, and writes nothing unless consent was
 * given or declined.
 */
MUST_CHECK struct error *outbox_offer(const char *report, const char *job, const char *server,
                                      const char *token, const char *consent);

MUST_CHECK struct error *outbox_save(const struct ticket *ticket);
MUST_CHECK struct error *outbox_load(const char *report, struct ticket *ticket);
void outbox_remove(const char *report);

/* Oldest first. A damaged ticket is left out, and so sends nothing. */
MUST_CHECK struct error *outbox_list(struct tickets *tickets);

/* Drops the oldest waiting tickets until the rest are within the bounds. */
MUST_CHECK struct error *outbox_trim(struct tickets *tickets);

/* A file of the outbox's folder. The caller frees the path. */
char *outbox_path(const char *name);
