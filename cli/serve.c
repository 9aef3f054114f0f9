#include <signal.h>
#include <stdio.h>

#include "cli/output.h"
#include "cli/verb.h"
#include "core/base/sizes.h"
#include "core/report/file.h"
#include "jobs/slurm/farm.h"
#include "server/server.h"

enum {
    NOT_GIVEN = -1,
    USUAL_RATE = 600,
    LOCAL_JOBS = 2,
    FARM_JOBS = 100,
};

static char *address = "127.0.0.1:8470";
static char *tls_certificate;
static char *tls_key;
static gboolean behind_proxy;
static char *public_url;
static char *most_size = "512M";
static char *most_unpacked = "1G";
static int rate = NOT_GIVEN;
static int idle_seconds = 30;
static int most_connections = 512;
static int samples = 5;
static int keep_days = 90;
static char *keep_size = "20G";
static char *announce;
static char *farm;
static int jobs = NOT_GIVEN;
static double job_timeout = 3600;

static const GOptionEntry options[] = {
    OPTION_TEXT("listen", 0, &address, "HOST:PORT", "where to listen (127.0.0.1:8470)"),
    OPTION_TEXT("tls-cert", 0, &tls_certificate, "FILE", "speak HTTPS with this PEM chain"),
    OPTION_TEXT("tls-key", 0, &tls_key, "FILE", "and this key"),
    OPTION_FLAG("behind-proxy", 0, &behind_proxy, "believe the X-Forwarded- headers"),
    OPTION_TEXT("public-url", 0, &public_url, "URL",
                "where readers reach the page, for the link that signs in"),
    OPTION_TEXT("max-size", 0, &most_size, "SIZE", "of a report file (512M)"),
    OPTION_TEXT("max-unpacked", 0, &most_unpacked, "SIZE", "of its contents (1G)"),
    OPTION_INT("rate", 0, &rate, "N", "submissions a minute from one address (600; 0: any)"),
    OPTION_INT("idle-timeout", 0, &idle_seconds, "SECONDS", "close silent connections (30)"),
    OPTION_INT("max-connections", 0, &most_connections, "N", "open at once (512)"),
    OPTION_INT("samples", 0, &samples, "N", "reports wanted of each bucket (5)"),
    OPTION_INT("keep-days", 0, &keep_days, "N", "prune older uploads (90; 0: never)"),
    OPTION_TEXT("keep-size", 0, &keep_size, "SIZE", "prune a larger database (20G; 0: never)"),
    OPTION_TEXT("announce", 0, &announce, "FILE",
                "tell these receivers of new and reopened buckets"),
    OPTION_TEXT("farm", 0, &farm, "FILE", "run jobs on the Slurm devices that this lists"),
    OPTION_INT("jobs", 'j', &jobs, "N", "jobs run at once (2; on a farm 100; 0: none)"),
    OPTION_SECONDS("job-timeout", 0, &job_timeout, "end a job that takes longer (3600)"),
    OPTIONS_END,
};

static struct error *check_numbers(void)
{
    if (idle_seconds < 1 || most_connections < 1 || samples < 1 || !(job_timeout > 0))
        return error_new(ERROR_USAGE, "--idle-timeout, --max-connections, --samples and"
                                      " --job-timeout must be above 0");
    if (rate < NOT_GIVEN || keep_days < 0 || jobs < NOT_GIVEN)
        return error_new(ERROR_USAGE, "--rate, --keep-days and --jobs cannot be negative");
    return NULL;
}

static struct error *read_options(struct server_options *settings)
{
    TRY(check_numbers());
    *settings = (struct server_options){
        .listen = address,
        .tls_certificate = tls_certificate,
        .tls_key = tls_key,
        .behind_proxy = behind_proxy,
        .rate = rate == NOT_GIVEN ? USUAL_RATE : rate,
        .rate_spares_loopback = rate == NOT_GIVEN,
        .idle_seconds = idle_seconds,
        .most_connections = most_connections,
        .samples = samples,
        .retention.days = keep_days,
        .log = print_notice,
    };

    TRY(error_wrap(size_parse(most_size, &settings->most_size), "--max-size"));
    TRY(error_wrap(size_parse(most_unpacked, &settings->most_unpacked), "--max-unpacked"));
    if (settings->most_unpacked > REPORT_UNPACKED_LIMIT)
        return error_new(ERROR_USAGE, "--max-unpacked cannot be more than 2G");
    return error_wrap(size_parse(keep_size, &settings->retention.size), "--keep-size");
}

static struct error *greet(struct server *server)
{
    g_autofree char *link = NULL;
    TRY(server_sign_in_link(server, &link));

    print_line("Listening on %s", server_url(server));
    if (link)
        print_line("Sign in once, within the hour, at %s", link);
    print_line("%s in with a token from `crashtool token add admin`.", link ? "Or sign" : "Sign");
    print_line("Applications submit with one from `crashtool token add submit`.");
    fflush(stdout);
    return NULL;
}

static struct error *serve_until_stopped(const struct server_options *settings)
{
    /* Blocked before any thread starts, so that only this one takes them. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);

    AUTO(server) server = NULL;
    TRY(server_start(settings, &server));
    TRY(greet(server));

    do
        server_keep_house(server);
    while (sigtimedwait(&stops, NULL, &(struct timespec){.tv_sec = 1}) < 0);
    return NULL;
}

static struct error *run_serve(struct invocation *invocation)
{
    struct server_options settings;
    TRY(read_options(&settings));

    SCOPED(announce_settings) receivers = {0};
    if (announce) {
        TRY(announce_settings_read(announce, &receivers));
        settings.announce = &receivers;
    }

    g_autofree char *url = NULL;
    if (public_url)
        TRY(public_url_read("--public-url", public_url, &url));
    settings.public_url = url ?: receivers.public_url;
    TRY(invocation_open_db(invocation));

    if (jobs == NOT_GIVEN)
        jobs = farm ? FARM_JOBS : LOCAL_JOBS;
    if (farm)
        TRY(farm_executor_new(farm, jobs, job_timeout, &settings.executor));
    else
        settings.executor = local_executor_new(jobs, job_timeout);

    struct error *error = serve_until_stopped(&settings);
    settings.executor->free(settings.executor);
    return error;
}

const struct verb verb_serve = {
    .name = "serve",
    .summary = "take reports from applications, triage them, and show them in a browser",
    .details = "It serves the reports of this home, and runs until Ctrl-C or SIGTERM.",
    .example = "crashtool serve --listen 0.0.0.0:8470 --tls-cert chain.pem --tls-key key.pem",
    .options = options,
    .run = run_serve,
};
