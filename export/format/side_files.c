#include "export/format/side_files.h"

void side_files_clear(struct side_files *files)
{
    FOR_EACH_SIDE_FILE (file, *files) {
        g_free(file->name);
        g_bytes_unref(file->contents);
    }
    *files = (struct side_files){0};
}

size_t side_files_size(const struct side_files *files)
{
    size_t size = 0;
    FOR_EACH_SIDE_FILE (file, *files)
        size += g_bytes_get_size(file->contents);
    return size;
}
