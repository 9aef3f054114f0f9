#include "triage/symbols/debuginfod.h"

#include <curl/curl.h>
#include <unistd.h>

#include "core/base/files.h"
#include "stack/debug_file.h"
#include "upload/transport.h"

#define LARGEST_FILE ((uint64_t)8 << 30)

enum {
    CONNECT_SECONDS = 10,
    /* As for elfutils' own client, since a server may first have to unpack a large package. */
    SILENT_SECONDS = 90,
    LEAST_BYTES_A_SECOND = 1024,
    HTTP_OK = 200,
    HTTP_NOT_FOUND = 404,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

struct download {
    int descriptor;
    uint64_t size;
    struct error *error;
};

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    struct download *download = context;
    download->size += size * count;
    download->error = download->size > LARGEST_FILE
                          ? error_new(ERROR_TOO_LARGE, "it sent a file of more than 8 GiB")
                          : descriptor_write_all(download->descriptor, data, size * count);
    return download->error ? 0 : size * count;
}

static CURL *connect_to(const char *server)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "crashtool/" CRASHTOOL_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, (long)LEAST_BYTES_A_SECOND);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    if (url_names_loopback(server))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    return curl;
}

struct question {
    CURL *curl;
    const char *server;
    const char *build_id;
    struct error *
        *refusal; /* which file_replace_with() would give with the file's path before it */
};

/* ERROR_NOT_FOUND is about this build alone, and so is ERROR_INVALID. */
static struct error *download_file(const struct question *question, int descriptor)
{
    struct download download = {.descriptor = descriptor};
    g_autofree char *url =
        g_strdup_printf("%s/buildid/%s/debuginfo", question->server, question->build_id);
    curl_easy_setopt(question->curl, CURLOPT_URL, url);
    curl_easy_setopt(question->curl, CURLOPT_WRITEDATA, &download);

    long status = 0;
    CURLcode result = curl_easy_perform(question->curl);
    curl_easy_getinfo(question->curl, CURLINFO_RESPONSE_CODE, &status);
    TRY(download.error);
    if (result != CURLE_OK)
        return error_new(ERROR_FAILED, "cannot reach it: %s", curl_easy_strerror(result));
    if (status != HTTP_OK)
        return error_new(status == HTTP_NOT_FOUND ? ERROR_NOT_FOUND : ERROR_INVALID,
                         "it answered %ld for the build %s", status, question->build_id);

    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    SCOPED(debug_facts) facts = debug_facts_read(path);
    if (g_strcmp0(facts.build_id, question->build_id) != 0)
        return error_new(ERROR_INVALID, "what it sent is no debug file of the build %s",
                         question->build_id);
    return NULL;
}

static struct error *fill_file(int descriptor, const void *context)
{
    const struct question *question = context;
    *question->refusal = download_file(question, descriptor);
    return *question->refusal ? error_new(ERROR_FAILED, "nothing was fetched") : NULL;
}

static struct error *fetch_file(CURL *curl, const char *server, const char *build_id,
                                const char *path)
{
    struct error *refusal = NULL;
    AUTO(error) error =
        file_replace_with(path, fill_file, &(struct question){curl, server, build_id, &refusal});
    return refusal ?: g_steal_pointer(&error);
}

/* Takes the builds that it gets out of the list. Gives the server's last problem. */
static struct error *ask_server(const char *server, struct string_list *builds, int *fetched)
{
    g_autofree char *folder = symbol_source_folder(server);
    TRY(folder_make(folder));

    g_autoptr(CURL) curl = connect_to(server);
    struct error *problem = NULL;
    for (size_t i = builds->count; i-- > 0;) {
        g_autofree char *path = g_build_filename(folder, builds->items[i], NULL);
        if (!build_id_is_valid(builds->items[i]) || access(path, F_OK) == 0)
            continue;

        AUTO(error) error = fetch_file(curl, server, builds->items[i], path);
        if (!error) {
            (*fetched)++;
            g_free(builds->items[i]);
            list_remove(builds, i);
        } else if (error->kind != ERROR_NOT_FOUND) {
            error_free(problem);
            problem = g_steal_pointer(&error);
            if (problem->kind == ERROR_FAILED)
                break;
        }
    }
    return problem;
}

struct error *debuginfod_fetch(struct db *db, bool only_due, symbols_logger *log, int *fetched)
{
    SCOPED(symbol_sources) sources = {0};
    SCOPED(string_list) builds = {0};
    TRY(db_symbol_sources(db, &sources));
    TRY(db_builds_to_fetch(db, only_due, &builds));

    bool has_asked = false;
    *fetched = 0;
    FOR_EACH (source, sources.rows) {
        if (!symbol_source_is_url(source->source) || builds.count == 0)
            continue;

        AUTO(error) problem = ask_server(source->source, &builds, fetched);
        TRY(symbol_source_note(db, source, problem, log));
        has_asked = true;
    }
    return has_asked ? db_note_asked_builds(db, &builds) : NULL;
}
