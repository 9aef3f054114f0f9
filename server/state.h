/* The inside of a running server, for the files of this folder. All of it is safe on any thread. */
#pragma once

#include <stdatomic.h>

#include "db/group_commit.h"
#include "db/pool.h"
#include "server/deadlines.h"
#include "server/health.h"
#include "server/known_tokens.h"
#include "server/listener.h"
#include "server/options.h"
#include "server/rate_limit.h"
#include "server/symbol_work.h"
#include "server/unpackers.h"

struct server {
    const struct server_options *options;
    int home_lock;
    struct listener listener;
    struct MHD_Daemon *daemon;
    GBytes *tls_certificate;
    GBytes *tls_key;

    /* Look-ups have connections of their own, so that slow pages hold up no submission. */
    struct db_pool *quick_connections;
    struct db_pool *connections;
    struct group_commit *submissions;
    struct known_tokens known_tokens;
    struct rate_limit *rate_limit;
    struct deadlines *deadlines;
    struct queue *queue;
    struct announcer *announcer;
    struct symbol_work *symbol_work;
    GThreadPool *unpackers;
    struct health health;

    atomic_int open_connections;
    atomic_int open_requests;
    atomic_bool is_stopping;
    gint64 next_pruning;
};
