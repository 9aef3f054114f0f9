#include "core/base/files.h"
#include "core/base/paths.h"
#include "jobs/slurm/farm.h"
#include "upload/transport.h"

#define FARM_GROUP "farm"
#define DEVICE_GROUP "device "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    FILE_LIMIT = 1 << 20,
    USUAL_RECHECK_SECONDS = 6 * 60 * 60,
};

/* clang-format off */
SHAPE(farm_device,
      FIELD(farm_device, name),
      FIELD(farm_device, options));

SHAPE(farm,
      FIELD(farm, server),
      FIELD(farm, command),
      FIELD(farm, ca_file),
      FIELD(farm, allow_http),
      FIELD(farm, recheck_seconds),
      FIELD(farm, options),
      LIST_FIELD(farm, devices, farm_device));
/* clang-format on */

/* Each is the sbatch option of the same name. */
static const char *const placements[] = {"partition", "constraint", "gres", NULL};

static struct error *set_option(struct string_list *options, const char *key, const char *value)
{
    if (name_index(placements, key) >= 0) {
        string_list_add(options, "--%s=%s", key, value);
        return NULL;
    }
    if (strcmp(key, "options") != 0)
        return error_new(ERROR_INVALID,
                         "there is no setting '%s'; docs/reference/server.md lists them", key);

    g_auto(GStrv) words = NULL;
    GError *failure = NULL;
    if (!g_shell_parse_argv(value, NULL, &words, &failure))
        return error_from_glib(failure);
    for (char **word = words; *word; word++)
        string_list_add(options, "%s", *word);
    return NULL;
}

static char **text_setting(struct farm *farm, const char *key)
{
    if (strcmp(key, "server") == 0)
        return &farm->server;
    if (strcmp(key, "command") == 0)
        return &farm->command;
    if (strcmp(key, "allow-http") == 0)
        return &farm->allow_http;
    return strcmp(key, "ca-file") == 0 ? &farm->ca_file : NULL;
}

static struct error *read_group(GKeyFile *file, const char *group, struct farm *farm)
{
    struct farm_device *device = NULL;
    if (g_str_has_prefix(group, DEVICE_GROUP)) {
        device = list_add(&farm->devices);
        device->name = g_strstrip(g_strdup(group + strlen(DEVICE_GROUP)));
    } else if (strcmp(group, FARM_GROUP) != 0) {
        return error_new(ERROR_INVALID, "a section is [" FARM_GROUP "] or [" DEVICE_GROUP "NAME]");
    }

    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_strstrip(g_key_file_get_value(file, group, *key, NULL));
        char **text = device ? NULL : text_setting(farm, *key);
        if (text) {
            g_free(*text);
            *text = g_steal_pointer(&value);
        } else if (!device && strcmp(*key, "recheck") == 0) {
            if (!g_ascii_string_to_signed(value, 10, 0, INT32_MAX, &farm->recheck_seconds, NULL))
                return error_new(ERROR_INVALID, "recheck takes a number of seconds, not '%s'",
                                 value);
        } else {
            TRY(set_option(device ? &device->options : &farm->options, *key, value));
        }
    }
    return NULL;
}

/* The nodes would refuse it, and could not even say so. */
static struct error *check_encryption(const struct farm *farm)
{
    SCOPED(upload_settings) settings = {0};
    TRY(upload_settings_set(&settings, "server", farm->server));
    TRY(upload_settings_set(&settings, "allow_http", farm->allow_http));

    AUTO(error) refusal = upload_check_encryption(&settings);
    if (!refusal)
        return NULL;
    return error_new(ERROR_INVALID,
                     "tokens and reports would travel unencrypted to %s; use https://, or put "
                     "allow-http=yes in [" FARM_GROUP "]",
                     farm->server);
}

static struct error *parse(const char *text, struct farm *farm)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);

    g_autoptr(GKeyFile) file = g_key_file_new();
    GError *failure = NULL;
    if (!g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, &failure))
        return error_from_glib(failure);

    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        TRY(error_wrap(read_group(file, *group, farm), "[%s]", *group));

    if (!farm->server || !*farm->server)
        return error_new(ERROR_INVALID, "[" FARM_GROUP "] needs server=URL, as the nodes reach it");
    if (farm->devices.count == 0)
        return error_new(ERROR_INVALID, "it needs at least one [" DEVICE_GROUP "NAME]");
    if (!farm->command)
        farm->command = path_of_part("bin/crashtool");
    return check_encryption(farm);
}

struct error *farm_read(const char *path, struct farm *farm)
{
    g_autoptr(GBytes) contents = NULL;
    TRY(file_read(path, FILE_LIMIT, &contents));

    SCOPED(farm) read = {.recheck_seconds = USUAL_RECHECK_SECONDS};
    const char *text = g_bytes_get_size(contents) ? g_bytes_get_data(contents, NULL) : "";
    TRY(error_wrap(parse(text, &read), "%s", path));
    *farm = TAKE(read);
    return NULL;
}
