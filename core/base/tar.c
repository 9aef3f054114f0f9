#include "core/base/tar.h"

#include <sys/mman.h>

#include "core/base/archives.h"
#include "core/base/files.h"
#include "core/base/list.h"

struct tar_member *tar_add(struct tar_members *members, char *name, GBytes *contents)
{
    struct tar_member *member = list_add(members);
    member->name = name;
    member->contents = contents;
    return member;
}

void tar_members_clear(struct tar_members *members)
{
    FOR_EACH (member, *members) {
        g_free(member->name);
        g_bytes_unref(member->contents);
    }
    g_free(members->items);
}

unsigned tar_member_mode(const struct tar_member *member)
{
    return S_IRUSR | S_IWUSR | (member->is_program ? S_IXUSR : 0);
}

static la_ssize_t write_block(Archive *archive, void *descriptor, const void *data, size_t size)
{
    AUTO(error) error = descriptor_write_all(*(int *)descriptor, data, size);
    if (!error)
        return (la_ssize_t)size;

    archive_set_error(archive, 0, "%s", error->message);
    return -1;
}

static struct error *write_member(Archive *archive, const struct tar_member *member, time_t time)
{
    size_t size;
    const char *data = g_bytes_get_data(member->contents, &size);

    g_autoptr(ArchiveEntry) entry = archive_entry_new();
    archive_entry_set_pathname(entry, member->name);
    archive_entry_set_mode(entry, AE_IFREG | tar_member_mode(member));
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, time, 0);
    if (archive_write_header(archive, entry) != ARCHIVE_OK)
        return archive_failure(archive, ERROR_FAILED);

    for (size_t done = 0; done < size;) {
        la_ssize_t wrote = archive_write_data(archive, data + done, size - done);
        if (wrote <= 0)
            return archive_failure(archive, ERROR_FAILED);
        done += (size_t)wrote;
    }
    return NULL;
}

struct error *tar_write(const struct tar_members *members, time_t time, int descriptor)
{
    g_autoptr(Archive) archive = archive_write_new();
    if (archive_write_set_format_pax_restricted(archive) != ARCHIVE_OK ||
        archive_write_add_filter_zstd(archive) != ARCHIVE_OK ||
        archive_write_set_options(archive, "zstd:compression-level=1") != ARCHIVE_OK ||
        archive_write_set_bytes_in_last_block(archive, 1) != ARCHIVE_OK ||
        archive_write_open(archive, &descriptor, NULL, write_block, NULL) != ARCHIVE_OK)
        return archive_failure(archive, ERROR_FAILED);

    FOR_EACH (member, *members)
        TRY(write_member(archive, member, time));

    if (archive_write_close(archive) != ARCHIVE_OK)
        return archive_failure(archive, ERROR_FAILED);
    return NULL;
}

struct error *tar_bytes(const struct tar_members *members, time_t time, GBytes **file)
{
    AUTO_FD memory = memfd_create("archive", MFD_CLOEXEC);
    if (memory < 0)
        return error_from_errno("cannot make room for an archive");
    TRY(tar_write(members, time, memory));

    GError *failure = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(memory, FALSE, &failure);
    if (!mapped)
        return error_from_glib(failure);
    *file = g_mapped_file_get_bytes(mapped);
    return NULL;
}
