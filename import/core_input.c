#include "import/core_input.h"

#include <archive.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "stack/core_file.h"

enum {
    BLOCK_SIZE = 64 << 10
};

static const struct packing {
    const char *magic;
    int filter;
} packings[] = {
    {"\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
    {"\x04\x22\x4d\x18", ARCHIVE_FILTER_LZ4},
    {"\xfd\x37\x7a\x58", ARCHIVE_FILTER_XZ},
    {"\x1f\x8b\x08", ARCHIVE_FILTER_GZIP},
};

typedef struct archive unpacker;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(unpacker, archive_read_free)

static const struct packing *packing_of(const GString *start)
{
    for (size_t i = 0; i < G_N_ELEMENTS(packings); i++) {
        if (g_str_has_prefix(start->str, packings[i].magic))
            return &packings[i];
    }
    return NULL;
}

bool input_may_be_core(const GString *start)
{
    return core_file_has_magic(start->str, start->len) || packing_of(start);
}

/* Most of a core is zeros, which take no room as holes. */
static struct error *append(int file, const char *block, size_t size)
{
    if (block[0] != 0 || memcmp(block, block + 1, size - 1) != 0)
        return error_wrap(descriptor_write_all(file, block, size), "in %s", g_get_tmp_dir());

    off_t end = lseek(file, (off_t)size, SEEK_CUR);
    return ftruncate(file, end) == 0 ? NULL
                                     : error_from_errno("cannot write in %s", g_get_tmp_dir());
}

static struct error *copy_pipe(int input, const GString *start, int *plain)
{
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    TRY(file_without_name(g_get_tmp_dir(), plain));
    TRY(append(*plain, start->str, start->len));

    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(input, block, BLOCK_SIZE)));) {
        if (size < 0)
            return error_from_errno("cannot read");
        TRY(append(*plain, block, size));
    }
    return NULL;
}

/* Leaves `unpacked` as it is unless the contents are an ELF file. One cut short is kept so. */
static struct error *unpack(int packed, const struct packing *packing, int *unpacked)
{
    g_autoptr(unpacker) archive = archive_read_new();
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    struct archive_entry *entry;
    archive_read_support_format_raw(archive);
    archive_read_append_filter(archive, packing->filter);
    if (archive_read_open_fd(archive, packed, BLOCK_SIZE) != ARCHIVE_OK ||
        archive_read_next_header(archive, &entry) != ARCHIVE_OK)
        return NULL;

    ssize_t size = archive_read_data(archive, block, BLOCK_SIZE);
    if (size <= 0 || !core_file_has_magic(block, size))
        return NULL;

    TRY(file_without_name(g_get_tmp_dir(), unpacked));
    for (; size > 0; size = archive_read_data(archive, block, BLOCK_SIZE))
        TRY(append(*unpacked, block, size));

    struct stat status;
    if (fstat(packed, &status) == 0)
        futimens(*unpacked, (struct timespec[]){status.st_atim, status.st_mtim});
    return NULL;
}

struct error *core_input_open(int input, const GString *start, int *plain, bool *is_elf)
{
    AUTO_FD whole = lseek(input, 0, SEEK_SET) == 0 ? fcntl(input, F_DUPFD_CLOEXEC, 0) : -1;
    if (whole < 0)
        TRY(copy_pipe(input, start, &whole));

    AUTO_FD unpacked = -1;
    lseek(whole, 0, SEEK_SET);
    if (packing_of(start))
        TRY(unpack(whole, packing_of(start), &unpacked));

    int *chosen = unpacked >= 0 ? &unpacked : &whole;
    lseek(*chosen, 0, SEEK_SET);
    *is_elf = unpacked >= 0 || !packing_of(start);
    *plain = *chosen;
    *chosen = -1;
    return NULL;
}
