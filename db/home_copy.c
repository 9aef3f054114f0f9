#include "db/home_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/empty_folder.h"
#include "core/base/files.h"
#include "core/base/list.h"
#include "core/report/file.h"
#include "db/copy.h"

#define DATABASE "crashtool.db"

enum {
    CHUNK = 1 << 30
};

struct copying {
    uid_t owner; /* of the original */
    struct string_list made;
};

static void copying_clear(struct copying *copying)
{
    string_list_clear(&copying->made);
}

static bool is_left_out(const char *name)
{
    return g_str_has_prefix(name, DATABASE) || g_str_has_suffix(name, ".lock") ||
           g_str_has_prefix(name, "scratch-") || strcmp(name, FILE_SYSTEMS_FOLDER) == 0;
}

static struct error *send_contents(int copy, const void *original)
{
    ssize_t sent = 0;
    while ((sent = TEMP_FAILURE_RETRY(sendfile(copy, *(const int *)original, NULL, CHUNK))) > 0)
        ;
    return sent < 0 ? error_from_errno("cannot write") : NULL;
}

static struct error *copy_file(struct copying *copying, const char *from, const char *to)
{
    AUTO_FD original = open(from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (original < 0 || fstat(original, &status) < 0)
        return errno == ENOENT ? NULL : error_from_errno("cannot open %s", from);

    /* A report in the spool runs with no sandbox if it is one's own, as the copy would be. */
    bool is_strangers = status.st_uid != copying->owner && g_str_has_suffix(to, REPORT_FILE_SUFFIX);
    g_autofree char *path = g_strconcat(to, is_strangers ? ".foreign" : "", NULL);
    string_list_add(&copying->made, "%s", path);
    return file_replace_with(path, send_contents, &original);
}

static struct error *copy_link(struct copying *copying, const char *from, const char *to)
{
    g_autofree char *target = g_file_read_link(from, NULL);
    string_list_add(&copying->made, "%s", to);
    if (target && symlink(target, to) < 0)
        return error_from_errno("cannot make %s", to);
    return NULL;
}

/* What goes away meanwhile has been stored in the database, or was not needed any more. */
static struct error *copy_entries(struct copying *copying, const char *from, const char *to)
{
    g_auto(GStrv) paths = NULL;
    TRY(folder_list(from, "", &paths));
    for (char **path = paths; *path; path++) {
        g_autofree char *name = g_path_get_basename(*path);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        struct stat status = {0};
        if (is_left_out(name))
            continue;
        if (lstat(*path, &status) < 0 && errno != ENOENT)
            return error_from_errno("cannot read %s", *path);

        if (S_ISREG(status.st_mode)) {
            TRY(copy_file(copying, *path, copy));
        } else if (S_ISLNK(status.st_mode)) {
            TRY(copy_link(copying, *path, copy));
        } else if (S_ISDIR(status.st_mode)) {
            string_list_add(&copying->made, "%s", copy);
            TRY(folder_make(copy));
            TRY(copy_entries(copying, *path, copy));
        }
    }
    return NULL;
}

static struct error *sync_path(const char *path)
{
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || (fsync(file) < 0 && errno != EINVAL))
        return error_from_errno("cannot sync %s", path);
    return NULL;
}

static struct error *copy_database(struct copying *copying, const char *original, const char *to)
{
    g_autofree char *copy = g_build_filename(to, DATABASE, NULL);
    g_autofree char *unfinished = g_strconcat(copy, ".part", NULL);
    string_list_add(&copying->made, "%s", unfinished);
    TRY(db_copy(original, unfinished));
    TRY(sync_path(unfinished));

    if (access(copy, F_OK) == 0)
        return error_new(ERROR_FAILED, "another crashtool has begun to use %s; stop it first", to);
    if (rename(unfinished, copy) < 0)
        return error_from_errno("cannot make %s", copy);
    return sync_path(to);
}

static struct error *check_apart(const char *from, const char *to)
{
    g_autofree char *outer = realpath(from, NULL);
    g_autofree char *inner = realpath(to, NULL);
    if (outer && inner && g_str_has_prefix(inner, outer) && inner[strlen(outer)] == '/')
        return error_new(ERROR_FAILED, "%s lies inside %s; name a folder outside it", to, from);
    return NULL;
}

/* Files come first: a report that leaves the spool meanwhile is then in the database. */
static struct error *copy_all(struct copying *copying, const char *from, const char *to)
{
    g_autofree char *original = g_build_filename(from, DATABASE, NULL);
    struct stat status;
    if (stat(original, &status) < 0)
        return error_from_errno("%s is no home and no whole backup: %s", from, DATABASE);
    if (status.st_size == 0)
        return error_new(ERROR_INVALID, "%s is empty", original);
    copying->owner = status.st_uid;

    if (access(to, F_OK) < 0)
        string_list_add(&copying->made, "%s", to);
    TRY(folder_check_empty(to));
    TRY(folder_make(to));
    TRY(check_apart(from, to));
    TRY(copy_entries(copying, from, to));
    return copy_database(copying, original, to);
}

struct error *home_copy(const char *from, const char *to)
{
    SCOPED(copying) copying = {0};
    struct error *error = copy_all(&copying, from, to);
    for (size_t i = copying.made.count; error && i-- > 0;)
        remove(copying.made.items[i]);
    return error;
}
