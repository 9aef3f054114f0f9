#include "cli/export_suite.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/times.h"
#include "core/base/empty_folder.h"
#include "core/base/files.h"

static struct error *choose(struct invocation *invocation, const struct suite_choice *choice,
                            struct bucket_summaries *buckets)
{
    if (choice->limit < 0)
        return error_new(ERROR_USAGE, "--lines cannot be negative");
    if (choice->state && name_index(bucket_state_names, choice->state) < 0)
        return error_new(ERROR_USAGE, "--state is open, fixed, ignored or duplicate");
    if (choice->blame && name_index(blame_names, choice->blame) < 0)
        return error_new(ERROR_USAGE, "--blame is application, driver or unknown");

    struct bucket_query query = {
        .state = choice->state, .blame = choice->blame, .limit = choice->limit};
    TRY(time_parse_since(choice->since, &query.since));

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)invocation->arguments);
    if (choice->buckets)
        g_strv_builder_addv(builder, (const char **)choice->buckets);
    g_auto(GStrv) names = g_strv_builder_end(builder);

    TRY(invocation_open_db(invocation));
    return bucket_suite_choose(invocation->db, &query, names, buckets);
}

static struct error *save(const char *folder, const struct tar_member *file)
{
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    TRY(folder_make(parent));
    TRY(file_write(path, g_bytes_get_data(file->contents, NULL), g_bytes_get_size(file->contents)));
    if (chmod(path, tar_member_mode(file)) < 0)
        return error_from_errno("cannot set the mode of %s", path);
    return NULL;
}

struct error *export_suite(struct invocation *invocation, const struct suite_choice *choice,
                           const char *folder, struct suite_options options)
{
    if (!folder || !*folder)
        return error_new(ERROR_USAGE, "a suite is a folder; name a new one with -o");

    SCOPED(bucket_summaries) buckets = {0};
    TRY(choose(invocation, choice, &buckets));
    TRY(folder_check_empty(folder));
    TRY(folder_make(folder));

    if (options.checks && isatty(STDERR_FILENO))
        print_notice("checking the programs; --no-check skips that");
    SCOPED(suite) suite = suite_new("");
    FOR_EACH (bucket, buckets.rows)
        TRY(bucket_suite_add(invocation->db, bucket, options, &suite));

    /* The script comes last, so that a suite which was cut short cannot run and pass. */
    for (size_t i = suite.files.count; i-- > 0;)
        TRY(save(folder, &suite.files.items[i]));

    FOR_EACH (line, suite.skipped)
        print_notice("%s", *line);
    g_autofree char *script = g_build_filename(strchr(folder, '/') ? "" : ".", folder, "run", NULL);
    print_notice("%d of %zu buckets have a test; %s runs them, with no sandbox", suite.tests,
                 buckets.rows.count, script);
    return NULL;
}
