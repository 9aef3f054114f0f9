#include "core/outbox/settings.h"

#include "core/base/decoding.h"
#include "core/base/files.h"

#define FILE_NAME "crashtool/crashtool.conf"
#define GROUP "upload"
#define UNREADABLE_CHARACTER "\ufffd"

enum {
    FILE_LIMIT = 64 * 1024
};

const char *const consent_names[] = {"unset", "none", "stack", "source", "data", NULL};
static const char *const setting_names[] = {"server",  "token",      "consent", "proxy",
                                            "ca_file", "allow_http", NULL};
static const char *const permission_names[] = {"unset", "no", "yes", NULL};

/* clang-format off */
SHAPE(upload_settings,
      FIELD(upload_settings, server),
      FIELD(upload_settings, token),
      ENUM_FIELD(upload_settings, consent, consent_names),
      FIELD(upload_settings, proxy),
      FIELD(upload_settings, ca_file),
      ENUM_FIELD(upload_settings, http, permission_names));
/* clang-format on */

static struct error *set_server(struct upload_settings *settings, const char *url)
{
    if (!g_regex_match_simple("^https?://[^/\\s?#]+[^\\s?#]*$", url, G_REGEX_RAW, 0))
        return error_new(ERROR_INVALID, "the server '%s' is no URL like https://HOST:PORT", url);

    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    settings->server = g_strndup(url, length);
    return NULL;
}

static struct error *set_token(struct upload_settings *settings, const char *token)
{
    if (!g_regex_match_simple("^[\\w.~+/=-]+$", token, G_REGEX_RAW, 0))
        return error_new(ERROR_INVALID, "the token has a blank or a sign that no token has");

    settings->token = g_strdup(token);
    return NULL;
}

static struct error *set_consent(struct upload_settings *settings, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    int level = name_index(consent_names, lower);
    if (level < CONSENT_NONE)
        return error_new(ERROR_INVALID, "the consent '%s' is not none, stack, source or data",
                         name);

    settings->consent = level;
    return NULL;
}

static struct error *set_http(struct upload_settings *settings, const char *answer)
{
    g_autofree char *lower = g_ascii_strdown(answer, -1);
    int permission = name_index(permission_names, lower);
    if (permission < HTTP_REFUSED)
        return error_new(ERROR_INVALID, "allow_http is '%s', not yes or no", answer);

    settings->http = permission;
    return NULL;
}

struct error *upload_settings_set(struct upload_settings *settings, const char *name,
                                  const char *value)
{
    if (name_index(setting_names, name) < 0)
        return error_new(ERROR_INVALID,
                         "'%s' is not server, token, consent, proxy, ca_file or allow_http", name);

    g_autofree char *text = g_strstrip(g_strdup(value ? value : ""));
    if (!*text)
        return NULL;

    if (strcmp(name, "server") == 0)
        return set_server(settings, text);
    if (strcmp(name, "token") == 0)
        return set_token(settings, text);
    if (strcmp(name, "consent") == 0)
        return set_consent(settings, text);
    if (strcmp(name, "allow_http") == 0)
        return set_http(settings, text);

    if (strcmp(name, "proxy") == 0)
        settings->proxy = g_strdup(text);
    else
        settings->ca_file = g_canonicalize_filename(text, NULL);
    return NULL;
}

static void fill_text(char **text, const char *weaker)
{
    if (!*text)
        *text = g_strdup(weaker);
}

void upload_settings_fill(struct upload_settings *settings, const struct upload_settings *weaker)
{
    fill_text(&settings->server, weaker->server);
    bool is_same_server = !weaker->server || strcmp(settings->server, weaker->server) == 0;
    if (is_same_server)
        fill_text(&settings->token, weaker->token);
    if (settings->http == HTTP_UNSET && is_same_server)
        settings->http = weaker->http;

    fill_text(&settings->proxy, weaker->proxy);
    fill_text(&settings->ca_file, weaker->ca_file);
    if (settings->consent == CONSENT_UNSET)
        settings->consent = weaker->consent;
}

static struct error *fill_from_environment(struct upload_settings *settings)
{
    SCOPED(upload_settings) found = {0};
    for (const char *const *name = setting_names; *name; name++) {
        g_autofree char *upper = g_ascii_strup(*name, -1);
        g_autofree char *variable = g_strconcat("CRASHTOOL_", upper, NULL);
        TRY(error_wrap(upload_settings_set(&found, *name, g_getenv(variable)), "%s", variable));
    }

    upload_settings_fill(settings, &found);
    return NULL;
}

/* People put quotes around values and comments after them, which key files do not provide for. */
static char *bare_value(const char *value)
{
    g_autoptr(GRegex) dressing = g_regex_new("^\\s*([\"']?)(.*?)\\1(\\s+[#;].*)?\\s*$", 0, 0, NULL);
    return g_regex_replace(dressing, value, -1, 0, "\\2", 0, NULL);
}

static struct error *read_group(GKeyFile *file, const char *group, struct upload_settings *found)
{
    if (g_ascii_strcasecmp(group, GROUP) != 0)
        return error_new(ERROR_INVALID, "the section [%s] is not [" GROUP "]", group);

    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *name = g_ascii_strdown(*key, -1);
        g_autofree char *written = g_key_file_get_value(file, group, *key, NULL);
        g_autofree char *value = bare_value(written);

        SCOPED(upload_settings) one = {0};
        TRY(upload_settings_set(&one, name, value));
        upload_settings_fill(found, &one);
    }
    return NULL;
}

static struct error *parse_text(const char *text, struct upload_settings *found)
{
    g_autofree char *headed = g_strconcat("[" GROUP "]\n", text, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    GError *failure = NULL;
    if (!g_key_file_load_from_data(file, headed, strlen(headed), G_KEY_FILE_NONE, &failure))
        return error_from_glib(failure);

    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        TRY(read_group(file, *group, found));
    return NULL;
}

static struct error *fill_from_file(struct upload_settings *settings, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;

    g_autoptr(GBytes) contents = NULL;
    SCOPED(upload_settings) found = {0};
    TRY(file_read(path, FILE_LIMIT, &contents));

    g_autofree char *text =
        text_decode(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents), NULL);
    TRY(error_wrap(parse_text(text, &found), "%s%s", path,
                   strstr(text, UNREADABLE_CHARACTER) ? " (not all of it is UTF-8; save it as that)"
                                                      : ""));

    upload_settings_fill(settings, &found);
    return NULL;
}

struct error *upload_settings_fill_from_user(struct upload_settings *settings)
{
    TRY(fill_from_environment(settings));
    TRY(fill_from_file(settings, g_get_user_config_dir()));
    for (const char *const *folder = g_get_system_config_dirs(); *folder; folder++)
        TRY(fill_from_file(settings, *folder));
    return NULL;
}

char *upload_settings_path(void)
{
    return g_build_filename(g_get_user_config_dir(), FILE_NAME, NULL);
}
