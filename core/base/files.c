#include "core/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PRIVATE_FILE = 0600,
    PRIVATE_FOLDER = 0700,
    READ_CHUNK = 64 * 1024,
    OPEN_FOLDERS = 16,
};

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static struct error *too_large(size_t limit)
{
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return error_new(ERROR_TOO_LARGE, "larger than the limit of %s", size);
}

struct error *descriptor_read_all(int descriptor, size_t limit, GBytes **contents)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size > limit)
        return too_large(limit);

    g_autoptr(GString) text = g_string_new(NULL);
    for (;;) {
        char chunk[READ_CHUNK];
        ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk));
        if (got < 0)
            return error_from_errno("cannot read");
        if (got == 0)
            break;
        if (text->len + (size_t)got > limit)
            return too_large(limit);
        g_string_append_len(text, chunk, got);
    }

    *contents = g_string_free_to_bytes(g_steal_pointer(&text));
    return NULL;
}

struct error *file_read(const char *path, size_t limit, GBytes **contents)
{
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_from_errno("cannot open %s", path);
    return error_wrap(descriptor_read_all(file, limit, contents), "%s", path);
}

struct error *descriptor_write_all(int descriptor, const void *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t wrote =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)data + done, size - done));
        if (wrote < 0)
            return error_from_errno("cannot write");
        done += (size_t)wrote;
    }
    return NULL;
}

struct error *file_write(const char *path, const void *data, size_t size)
{
    AUTO_FD file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE);
    if (file < 0)
        return error_from_errno("cannot create %s", path);
    return error_wrap(descriptor_write_all(file, data, size), "%s", path);
}

static struct error *sync_folder_of(const char *path)
{
    g_autofree char *name = g_path_get_dirname(path);
    AUTO_FD folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && fsync(folder) < 0 && errno != EINVAL)
        return error_from_errno("cannot sync %s", name);
    return NULL;
}

static struct error *sync_and_rename(int file, const char *from, const char *to)
{
    if (fsync(file) < 0)
        return error_from_errno("cannot sync");
    if (rename(from, to) < 0)
        return error_from_errno("cannot rename");
    return NULL;
}

struct error *file_replace_with(const char *path, file_filler *fill, const void *context)
{
    g_autofree char *temporary = g_strconcat(path, ".part-XXXXXX", NULL);
    AUTO_FD file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, PRIVATE_FILE);
    if (file < 0)
        return error_from_errno("cannot create %s", path);

    struct error *error = fill(file, context);
    if (!error)
        error = sync_and_rename(file, temporary, path);
    if (error) {
        unlink(temporary);
        return error_wrap(error, "%s", path);
    }
    return sync_folder_of(path);
}

static struct error *write_bytes(int descriptor, const void *bytes)
{
    size_t size;
    const void *data = g_bytes_get_data((GBytes *)bytes, &size);
    return descriptor_write_all(descriptor, data, size);
}

struct error *file_replace(const char *path, const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    return file_replace_with(path, write_bytes, bytes);
}

struct error *file_without_name(const char *folder, int *descriptor)
{
    g_autofree char *path = g_build_filename(folder, "scratch-XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, PRIVATE_FILE);
    if (file < 0)
        return error_from_errno("cannot create a file in %s", folder);

    unlink(path);
    *descriptor = file;
    return NULL;
}

struct error *folder_make(const char *path)
{
    if (g_mkdir_with_parents(path, PRIVATE_FOLDER) < 0)
        return error_from_errno("cannot make the folder %s", path);
    return NULL;
}

struct error *folder_list(const char *path, const char *suffix, GStrv *paths)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT)
        return error_from_errno("cannot list %s", path);

    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (name[0] != '.' && g_str_has_suffix(name, suffix))
            g_strv_builder_add(found, entry);
        free(entries[i]);
    }
    free(entries);

    *paths = g_strv_builder_end(found);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
