/* Where jobs run. The queue calls these from its one thread; none may wait for a job. */
#pragma once

#include "db/jobs.h"
#include "db/retests.h"

enum attempt_state {
    ATTEMPT_RUNNING, /* or still waiting its turn inside the executor */
    ATTEMPT_DONE,    /* its findings are in the database */
    ATTEMPT_FAILED,  /* it said why, and would say so again */
    ATTEMPT_LOST,    /* killed, timed out or vanished: worth another try */
};

struct attempt {
    enum attempt_state state;
    char *progress; /* printed since the last poll, or NULL */
    char *problem;  /* for ATTEMPT_FAILED and ATTEMPT_LOST */
};

void attempt_clear(struct attempt *attempt);

/* The crashtool command that does the job. It prints JSON if, and only if, it has done so. */
GStrv job_command(const struct job *job);

/* For GLib to run in a server's child. Its own group lets a stop reach all that it starts. */
void set_up_background_child(void *context);

struct executor {
    int slots; /* how many jobs it is given at once */
    /* Its attempts go on without the server, and can be polled after a restart. */
    bool outlives_server;

    /* Those that a job's `device` may name. This one may be called from any thread. */
    struct error *(*list_devices)(struct executor *executor, struct job_devices *devices);

    /* Begins an attempt and names it. The name is `job->handle` from then on. */
    struct error *(*start)(struct executor *executor, struct db *db, const struct job *job,
                           char **handle);

    /* The executor enforces its own time limit, since only it knows when a job truly began. */
    struct attempt (*poll)(struct executor *executor, const struct job *job);

    /* Ends the attempt if it still runs, and forgets it. Each start is followed by one stop. */
    void (*stop)(struct executor *executor, const struct job *job);

    void (*free)(struct executor *executor);
};

/* Runs this program's own verbs as children. Each attempt may take `time_limit` seconds. */
struct executor *local_executor_new(int slots, double time_limit);
