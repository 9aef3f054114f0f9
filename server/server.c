#include "server/server.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <time.h>

#include "announce/announcer.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "db/tokens.h"
#include "server/http.h"

#define PRUNING_INTERVAL G_TIME_SPAN_MINUTE

enum {
    QUICK_CONNECTIONS = 4,
    CONNECTIONS = 6,
    PEM_LIMIT = 1 << 20,
    LINK_SECONDS = 60 * 60,
};

/* A second server would take the first one's running jobs for lost. */
static struct error *lock_home(struct server *server)
{
    g_autofree char *path = path_in_home("server.lock");
    server->home_lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (server->home_lock < 0)
        return error_from_errno("cannot open %s", path);

    g_autofree char *home = path_of_home();
    if (lockf(server->home_lock, F_TLOCK, 0) < 0)
        return error_new(ERROR_FAILED, "another server is using %s; stop it first", home);
    return NULL;
}

static struct error *open_database(struct server *server)
{
    TRY(db_pool_open(QUICK_CONNECTIONS, &server->quick_connections));
    TRY(lock_home(server));
    TRY(db_pool_open(CONNECTIONS, &server->connections));

    struct db *db = NULL;
    TRY(db_open_home(&db));
    server->submissions = group_commit_new(db);
    return NULL;
}

static struct error *read_tls_files(struct server *server)
{
    const struct server_options *options = server->options;
    if (!options->tls_certificate && !options->tls_key)
        return NULL;
    if (!options->tls_certificate || !options->tls_key)
        return error_new(ERROR_USAGE, "TLS needs both --tls-cert and --tls-key");

    TRY(file_read(options->tls_certificate, PEM_LIMIT, &server->tls_certificate));
    return file_read(options->tls_key, PEM_LIMIT, &server->tls_key);
}

/* Each connection needs a socket and may need a file; the usual 1,024 would not do. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

struct error *server_start(const struct server_options *options, struct server **started)
{
    AUTO(server) server = g_new0(struct server, 1);
    server->options = options;
    server->home_lock = -1;
    server->listener.socket = -1;
    server->symbol_work = symbol_work_new();
    server->unpackers = unpackers_new();
    server->deadlines = deadlines_new(options->idle_seconds);
    if (options->rate)
        server->rate_limit = rate_limit_new(options->rate);

    /* A report is many small blocks and a few large ones, so the fast bins only add sweeps. */
    mallopt(M_MXFAST, 0);
    raise_descriptor_limit();
    TRY(read_tls_files(server));
    TRY(open_database(server));
    TRY(listener_open(options->listen, server->tls_key ? "https" : "http", &server->listener));
    TRY(announcer_start(options->announce, options->executor->slots > 0, options->log,
                        &server->announcer));
    TRY(queue_start(options->executor, options->log, &server->queue));
    TRY(http_start(server));

    *started = g_steal_pointer(&server);
    return NULL;
}

const char *server_url(const struct server *server)
{
    return server->listener.url;
}

struct error *server_sign_in_link(struct server *server, char **link)
{
    const char *url = server->options->public_url;
    if (!url && (!server->listener.is_loopback || server->options->behind_proxy))
        return NULL;

    struct bearer_token token = {.kind = TOKEN_LINK, .expires = time(NULL) + LINK_SECONDS};
    g_autofree char *secret = NULL;
    struct db *db = db_pool_take(server->connections);
    struct error *error = db_add_token(db, &token, &secret);
    db_pool_give_back(server->connections, db);

    if (!error)
        *link = g_strdup_printf("%s/#token=%s", url ?: server->listener.url, secret);
    return error;
}

static struct error *prune_when_due(struct server *server)
{
    if (g_get_monotonic_time() < server->next_pruning)
        return NULL;
    server->next_pruning = g_get_monotonic_time() + PRUNING_INTERVAL;

    int pruned = 0;
    struct db *db = db_pool_take(server->connections);
    struct error *error = db_apply_retention(db, &server->options->retention, &pruned);
    db_pool_give_back(server->connections, db);

    if (pruned) {
        server->options->log("reports pruned: %d", pruned);
        server->next_pruning = 0;
    }
    return error;
}

static void tend_symbols(struct server *server)
{
    struct db *db = db_pool_take(server->connections);
    AUTO(error) error = symbol_work_tend(server->symbol_work, db);
    db_pool_give_back(server->connections, db);
    if (error)
        server->options->log("cannot use the debug files: %s", error->message);
}

void server_keep_house(struct server *server)
{
    deadlines_enforce(server->deadlines, g_get_monotonic_time());
    tend_symbols(server);

    AUTO(error) error = prune_when_due(server);
    if (error)
        server->options->log("cannot prune: %s", error->message);
}

void server_free(struct server *server)
{
    if (server->daemon)
        http_stop(server);
    listener_clear(&server->listener);

    symbol_work_free(server->symbol_work);
    g_clear_pointer(&server->queue, queue_free);
    g_clear_pointer(&server->announcer, announcer_free);
    g_clear_pointer(&server->submissions, group_commit_free);
    g_clear_pointer(&server->connections, db_pool_free);
    g_clear_pointer(&server->quick_connections, db_pool_free);
    g_clear_pointer(&server->rate_limit, rate_limit_free);
    g_thread_pool_free(server->unpackers, FALSE, TRUE);
    deadlines_free(server->deadlines);
    known_tokens_clear(&server->known_tokens);
    g_bytes_unref(server->tls_certificate);
    g_bytes_unref(server->tls_key);
    descriptor_close(&server->home_lock);
    g_free(server);
}
