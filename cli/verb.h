/*
 * A verb of the command line. Each file of this folder defines one and lists it in verbs.def;
 * dispatch, help, the manual page and completion all come from these.
 */
#pragma once

#include "core/report/report.h"
#include "db/db.h"

enum {
    ANY_NUMBER = -1
};

struct invocation {
    char **arguments; /* what is left after the options, ending with NULL */
    int count;
    bool json;
    bool has_command; /* the arguments came after "--" */
    int exit_status;  /* for a verb that succeeds to set */
    struct db *db;    /* see invocation_open_db() */
};

struct verb {
    const char *name;
    const char *arguments; /* "ID", "-- PROGRAM [ARGUMENT...]" */
    const char *summary;   /* one line, in lower case */
    const char *details;   /* a paragraph for help and the manual, or NULL */
    const char *example;   /* a whole command */
    const GOptionEntry *options;
    int least_arguments;
    int most_arguments;
    bool has_json;
    bool takes_command; /* options end at the first argument */
    bool hidden;        /* for crashtool's own use */
    int error_status;   /* the exit status for any error, where not 1 and 2 for usage */
    struct error *(*run)(struct invocation *invocation);
};

/* Rows for `options`, which OPTIONS_END closes. Text is taken as bytes, in any encoding. */
/* clang-format off */
#define OPTION_FLAG(name, letter, flag, help) {name, letter, 0, G_OPTION_ARG_NONE, flag, help, NULL}
#define OPTION_TEXT(name, letter, text, label, help) \
    {name, letter, 0, G_OPTION_ARG_FILENAME, text, help, label}
#define OPTION_TEXTS(name, letter, texts, label, help) \
    {name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, texts, help, label}
#define OPTION_INT(name, letter, number, label, help) \
    {name, letter, 0, G_OPTION_ARG_INT, number, help, label}
#define OPTION_SECONDS(name, letter, seconds, help) \
    {name, letter, 0, G_OPTION_ARG_DOUBLE, seconds, help, "SECONDS"}
#define OPTIONS_END {0}

#define VERB(name) extern const struct verb verb_##name;
#include "cli/verbs.def"
#undef VERB
/* clang-format on */

/* In the order of help; NULL ends them. */
extern const struct verb *const verbs[];

/* Sets `invocation->db`, having stored what waits in the spool. */
MUST_CHECK struct error *invocation_open_db(struct invocation *invocation);

/* Opens the database and loads the report that the first argument names. */
MUST_CHECK struct error *invocation_load_report(struct invocation *invocation,
                                                struct report **report);
