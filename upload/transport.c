#include "upload/transport.h"

#include <arpa/inet.h>
#include <curl/curl.h>

enum {
    CONNECT_SECONDS = 10,
    SILENT_SECONDS = 20,
    /* The server is silent while it stores a report, and a large one takes longer. */
    BYTES_PER_FURTHER_SECOND = 4 << 20,
    ANSWER_LIMIT = 64 * 1024,
};

struct transport {
    const struct upload_settings *settings;
    CURL *curl;
    GString *received;
    size_t limit; /* of what is received */
    char problem[CURL_ERROR_SIZE];
};

static bool must_stay_on_this_machine(const struct upload_settings *settings)
{
    return !g_str_has_prefix(settings->server, "https://") && settings->http != HTTP_ALLOWED;
}

/* Any other name may lead elsewhere by the time that it is looked up. */
static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return g_ascii_strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

/* libcurl's own parser, so that the host that is checked is the one that it connects to. */
bool url_names_loopback(const char *server)
{
    CURLU *url = curl_url();
    char *host = NULL;
    bool is_it = curl_url_set(url, CURLUPART_URL, server, 0) == CURLUE_OK &&
                 curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK && is_loopback(host);
    curl_free(host);
    curl_url_cleanup(url);
    return is_it;
}

struct error *upload_check_encryption(const struct upload_settings *settings)
{
    if (!must_stay_on_this_machine(settings) || url_names_loopback(settings->server))
        return NULL;
    return error_new(ERROR_FAILED,
                     "nothing is sent to %s, as the token and the report would travel "
                     "unencrypted; use https://, or allow it with CRASHTOOL_ALLOW_HTTP=yes",
                     settings->server);
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    struct transport *transport = context;
    if (transport->received->len + size * count > transport->limit)
        return 0;

    g_string_append_len(transport->received, data, (gssize)(size * count));
    return size * count;
}

struct transport *transport_new(const struct upload_settings *settings)
{
    struct transport *transport = g_new0(struct transport, 1);
    transport->settings = settings;
    transport->received = g_string_new(NULL);

    CURL *curl = transport->curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "crashtool/" CRASHTOOL_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transport->problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transport);

    /* An empty proxy also overrules http_proxy and all_proxy. */
    if (must_stay_on_this_machine(settings))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    else if (settings->proxy)
        curl_easy_setopt(curl, CURLOPT_PROXY, settings->proxy);
    if (settings->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return transport;
}

void transport_free(struct transport *transport)
{
    curl_easy_cleanup(transport->curl);
    g_string_free(transport->received, TRUE);
    g_free(transport);
}

void answer_clear(struct answer *answer)
{
    json_decref(answer->json);
    *answer = (struct answer){0};
}

static struct curl_slist *make_headers(const struct transport *transport, const char *media_type)
{
    g_autofree char *type = g_strconcat("Content-Type: ", media_type, NULL);
    struct curl_slist *headers = curl_slist_append(NULL, type);
    if (!transport->settings->token)
        return headers;

    g_autofree char *token =
        g_strconcat("Authorization: Bearer ", transport->settings->token, NULL);
    return curl_slist_append(headers, token);
}

static CURLcode perform(struct transport *transport, const char *route, const char *media_type,
                        GBytes *body)
{
    CURL *curl = transport->curl;
    g_autofree char *url = g_strconcat(transport->settings->server, "/api/v1/", route, NULL);
    struct curl_slist *headers = make_headers(transport, media_type);
    size_t size = body ? g_bytes_get_size(body) : transport->limit;

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, g_bytes_get_data(body, NULL));
    } else {
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    }
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     (long)(SILENT_SECONDS + size / BYTES_PER_FURTHER_SECOND));

    g_string_truncate(transport->received, 0);
    CURLcode result = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return result;
}

static void read_answer(const struct transport *transport, struct answer *answer)
{
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(transport->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transport->curl, CURLINFO_RETRY_AFTER, &retry_after);

    answer->status = (int)status;
    answer->retry_after = MAX(retry_after, 0);
    answer->json = json_loadb(transport->received->str, transport->received->len, 0, NULL);
}

/* A post, or with no body a get. */
static struct error *request(struct transport *transport, const char *route, const char *media_type,
                             GBytes *body, struct answer *answer)
{
    const char *server = transport->settings->server;
    answer_clear(answer);
    TRY(upload_check_encryption(transport->settings));

    CURLcode result = perform(transport, route, media_type, body);
    if (result == CURLE_WRITE_ERROR)
        return error_new(ERROR_FAILED, "the answer of %s is longer than %zu bytes; check its URL",
                         server, transport->limit);
    if (result != CURLE_OK) {
        bool is_distrusted = result == CURLE_PEER_FAILED_VERIFICATION;
        return error_new(ERROR_FAILED, "cannot reach %s: %s%s", server,
                         *transport->problem ? transport->problem : curl_easy_strerror(result),
                         is_distrusted ? "; CRASHTOOL_CA_FILE can name the one to trust" : "");
    }

    read_answer(transport, answer);
    if (answer->status / 100 == 2)
        return NULL;

    const char *reason = json_string_value(json_object_get(answer->json, "error"));
    return error_new(ERROR_FAILED, "%s answered %d%s%.300s", server, answer->status,
                     reason ? ": " : "", reason ? reason : "");
}

struct error *transport_post(struct transport *transport, const char *route, const char *media_type,
                             GBytes *body, struct answer *answer)
{
    transport->limit = ANSWER_LIMIT;
    return request(transport, route, media_type, body, answer);
}

struct error *transport_get(struct transport *transport, const char *route, size_t limit,
                            struct answer *answer, GBytes **contents)
{
    transport->limit = limit;
    TRY(request(transport, route, "", NULL, answer));
    *contents = g_bytes_new(transport->received->str, transport->received->len);
    return NULL;
}
