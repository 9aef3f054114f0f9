#include "announce/sending.h"

#include <curl/curl.h>

#include "upload/transport.h"

typedef struct curl_slist CurlList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CurlList, curl_slist_free_all)

enum {
    CONNECT_SECONDS = 10,
    /* Long, as giving up on a receiver that is only slow would tell it twice. */
    ATTEMPT_SECONDS = 120,
    BAD_REQUEST = 400,
    FORBIDDEN = 403,
    TOO_LARGE = 413,
    UNPROCESSABLE = 422,
};

static size_t discard(char *data G_GNUC_UNUSED, size_t size, size_t count,
                      void *context G_GNUC_UNUSED)
{
    return size * count;
}

static size_t take_from(char *buffer, size_t size, size_t count, void *context)
{
    const char **rest = context;
    size_t length = strnlen(*rest, size * count);
    memcpy(buffer, *rest, length);
    *rest += length;
    return length;
}

static int is_too_late(void *context, curl_off_t to_receive G_GNUC_UNUSED,
                       curl_off_t received G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                       curl_off_t sent G_GNUC_UNUSED)
{
    const struct sending *sending = context;
    int64_t deadline = sending->deadline ? *sending->deadline : 0;
    return deadline && g_get_monotonic_time() > deadline;
}

static CURL *connection_to(const struct receiver *receiver, struct sending *sending)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, receiver->url);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)ATTEMPT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_too_late);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, sending);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

    if (receiver->is_mail || url_names_loopback(receiver->url))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (receiver->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, receiver->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return curl;
}

static struct error *failure_of(CURL *curl, CURLcode result)
{
    long number = 0;
    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &number);
    if (result == CURLE_COULDNT_CONNECT && number)
        return error_new(ERROR_FAILED, "cannot connect: %s", g_strerror((int)number));
    if (result == CURLE_USE_SSL_FAILED)
        return error_new(ERROR_FAILED, "it offers no TLS; tls = no sends unencrypted");

    bool is_distrusted = result == CURLE_PEER_FAILED_VERIFICATION;
    return error_new(ERROR_FAILED, "%s%s", curl_easy_strerror(result),
                     is_distrusted ? "; ca_file can name the one to trust" : "");
}

/* ---- Webhooks */

static CurlList *webhook_headers(const char *id, const char *secret, const char *body)
{
    g_autofree char *key = g_strconcat("Idempotency-Key: ", id, NULL);
    CurlList *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, key);
    if (!secret)
        return headers;

    g_autofree char *digest = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret,
                                                        strlen(secret), body, -1);
    g_autofree char *signature = g_strconcat("Crashtool-Signature: sha256=", digest, NULL);
    return curl_slist_append(headers, signature);
}

static struct error *post(CURL *curl, const CurlList *headers, const char *body,
                          struct sending *sending)
{
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "crashtool/" CRASHTOOL_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    CURLcode result = curl_easy_perform(curl);

    /* It has taken the message once it says so, whatever becomes of the rest of its reply. */
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2)
        return NULL;
    if (result != CURLE_OK)
        return failure_of(curl, result);

    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    sending->retry_after = MAX(retry_after, 0);
    sending->is_refused = status == BAD_REQUEST || status == FORBIDDEN || status == TOO_LARGE ||
                          status == UNPROCESSABLE;
    return error_new(ERROR_FAILED, "it answered with HTTP status %ld", status);
}

/* ---- Mail */

/* libcurl's own last code may be that of a QUIT after the failure. */
static size_t note_smtp_error(char *line, size_t size, size_t count, void *code)
{
    if (size * count > 3 && (line[0] == '4' || line[0] == '5'))
        *(int *)code = (int)strtol(line, NULL, 10);
    return size * count;
}

static struct error *mail(CURL *curl, const struct receiver *receiver, const char *body,
                          struct sending *sending)
{
    g_autoptr(CurlList) recipients = NULL;
    for (size_t i = 1; i < receiver->mailboxes.count; i++)
        recipients = curl_slist_append(recipients, receiver->mailboxes.items[i]);

    const char *rest = body;
    int code = 0;
    curl_easy_setopt(curl, CURLOPT_USE_SSL, receiver->needs_tls ? (long)CURLUSESSL_ALL : 0L);
    curl_easy_setopt(curl, CURLOPT_USERNAME, receiver->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, receiver->password);
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, receiver->mailboxes.items[0]);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, take_from);
    curl_easy_setopt(curl, CURLOPT_READDATA, &rest);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_smtp_error);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &code);

    CURLcode result = curl_easy_perform(curl);

    /* It reads the answer to QUIT only as it is cleaned up, when `code` is gone. */
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, discard);
    if (result == CURLE_OK)
        return NULL;
    if (!code || result == CURLE_USE_SSL_FAILED)
        return failure_of(curl, result);

    sending->is_refused = !*rest && code / 100 == 5;
    const char *step = result == CURLE_LOGIN_DENIED ? "the user and password"
                       : *rest                      ? "the sender or a recipient"
                                                    : "the message";
    return error_new(ERROR_FAILED, "it answered %s with SMTP status %d", step, code);
}

struct error *message_send(const struct message *message, const struct receiver *receiver,
                           struct sending *sending)
{
    g_autofree char *body = message_body(message, receiver);
    g_autoptr(CURL) curl = connection_to(receiver, sending);
    if (receiver->is_mail)
        return mail(curl, receiver, body, sending);

    g_autoptr(CurlList) headers = webhook_headers(message->id, receiver->secret, body);
    return post(curl, headers, body, sending);
}
