/* Bodies sent to a real server in this process, on loopback. The first byte picks the route. */
#include <curl/curl.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/report/file.h"
#include "db/tokens.h"
#include "server/server.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/random_trace.h"

#define REPORT_ID "0123456789ab"

enum {
    CALLS = 4,
    LIMIT = 1 << 20,
    FIRST_SERVER_ERROR = 500
};

static const struct target {
    const char *method;
    const char *path; /* NULL for the first bucket's */
    const char *seed; /* NULL for a report file */
} routes[] = {
    {"POST", "reports", NULL},
    {"POST", "jobs", "{\"kind\":\"replay\",\"report\":\"" REPORT_ID "\",\"device\":\"pocl\"}"},
    {"POST", "signatures",
     "{\"report\":\"5f0c1d2e3a4b\",\"time\":1767225600,\"content\":\"data\","
     "\"signature\":\"1|SIGSEGV\",\"application\":\"a\",\"application_version\":\"2.1\","
     "\"driver\":\"PoCL\",\"driver_version\":\"3.1\"}"},
    {"POST", "session", "{\"token\":\"secret\"}"},
    {"POST", "pastes", "Program received signal SIGSEGV\n#0  main () at a.c:1\n"},
    {"POST", "jobs/1/progress", "replaying\n"},
    {"POST", "jobs/1/findings",
     "{\"replays\":{\"rows\":[{\"device\":\"pocl\",\"outcome\":\"passed\"}]},"
     "\"diagnosis\":{\"cause\":\"c\",\"blame\":\"driver\",\"evidence\":[\"e\"]},"
     "\"checks\":{\"rows\":[{\"format\":\"c\",\"digest\":\"d\"}]},"
     "\"reproducer\":{\"lines\":\"eyJmb3JtYXQiOjEsImFwaSI6Im9wZW5jbCJ9Cg==\",\"blobs\":{\"a\":\"YQ="
     "=\"}}}"},
    {"PATCH", NULL,
     "{\"state\":\"fixed\",\"fixed_in\":\"PoCL 7.1\",\"note\":\"n\","
     "\"link\":\"https://tracker.example/1\",\"duplicate_of\":null}"},
};

static struct scratch *home;
static struct server *server;
static CURL *curl;
static struct curl_slist *headers;
static char *bucket_path;

static GBytes *seed_of(const struct target *route)
{
    if (route->seed)
        return g_bytes_new_static(route->seed, strlen(route->seed));

    AUTO(report) report = random_report(1, CALLS);
    strcpy(report->id, REPORT_ID);
    GBytes *file = NULL;
    g_assert_null(report_file_bytes(report, &file));
    return file;
}

static size_t gather(char *data, size_t size, size_t count, void *answer)
{
    g_string_append_len(answer, data, (gssize)(size * count));
    return size * count;
}

static json_t *send_body(const struct target *route, const void *body, size_t size)
{
    g_autofree char *url =
        g_strconcat(server_url(server), "/api/v1/", route->path ? route->path : bucket_path, NULL);
    g_autoptr(GString) answer = g_string_new(NULL);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, route->method);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)size);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);

    long status = 0;
    g_assert_cmpint(curl_easy_perform(curl), ==, CURLE_OK);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status >= FIRST_SERVER_ERROR)
        g_error("a bad body was taken for the server's own failure: %s", answer->str);
    return json_loads(answer->str, 0, NULL);
}

static struct error *list_devices(struct executor *executor G_GNUC_UNUSED,
                                  struct job_devices *devices)
{
    list_add(&devices->rows)->name = g_strdup("pocl");
    return NULL;
}

static void stop_server(void)
{
    server_free(server);
    scratch_free(home);
}

static void connect_as_admin(void)
{
    AUTO(db) db = NULL;
    g_autofree char *secret = NULL;
    g_assert_null(db_open_home(&db));
    g_assert_null(db_add_token(db, &(struct bearer_token){.kind = TOKEN_ADMIN}, &secret));

    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", secret, NULL);
    headers = curl_slist_append(curl_slist_append(NULL, "X-Requested-With: fuzz"), authorization);
    curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, gather);
}

/* With one report, its bucket and a job, so that every route has something to work on. */
static void start_server(void)
{
    static struct executor executor = {.list_devices = list_devices};
    static const struct server_options options = {
        .listen = "127.0.0.1:0",
        .most_size = LIMIT,
        .most_unpacked = LIMIT,
        .idle_seconds = 600,
        .most_connections = 8,
        .samples = 5,
        .executor = &executor,
        .log = g_printerr,
    };

    g_assert_null(scratch_new(&home));
    g_setenv("CRASHTOOL_HOME", home->path, TRUE);
    connect_as_admin();
    g_assert_null(server_start(&options, &server));
    atexit(stop_server);

    g_autoptr(GBytes) report = seed_of(&routes[0]);
    AUTO_JSON receipt =
        send_body(&routes[0], g_bytes_get_data(report, NULL), g_bytes_get_size(report));
    bucket_path =
        g_strconcat("buckets/", json_string_value(json_object_get(receipt, "bucket")), NULL);
    json_decref(send_body(&routes[1], routes[1].seed, strlen(routes[1].seed)));
}

void write_seeds(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        g_autoptr(GByteArray) seed = g_bytes_unref_to_array(g_bytes_new(&(uint8_t){i}, 1));
        g_autoptr(GBytes) body = seed_of(&routes[i]);
        g_byte_array_append(seed, g_bytes_get_data(body, NULL), g_bytes_get_size(body));
        add_seed(seed->data, seed->len);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!server)
        start_server();
    if (size > 0)
        json_decref(send_body(&routes[data[0] % G_N_ELEMENTS(routes)], data + 1, size - 1));
    return 0;
}
