#include "collector/handler/reader/journal_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

struct error *journal_file_open(int descriptor, struct journal_file **file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_from_errno("cannot open the journal");
    if ((size_t)status.st_size < sizeof(struct journal))
        return error_new(ERROR_INVALID, "the journal is too short to be one");

    void *base = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (base == MAP_FAILED)
        return error_from_errno("cannot map the journal");

    *file = g_new(struct journal_file, 1);
    **file = (struct journal_file){base, status.st_size};
    return NULL;
}

void journal_file_free(struct journal_file *file)
{
    munmap(file->journal, file->size);
    g_free(file);
}

const void *journal_file_at(const struct journal_file *file, uint64_t offset, uint64_t size)
{
    if (offset == 0 || offset % sizeof(uint64_t) != 0)
        return NULL;
    if (offset > file->size || size > file->size - offset)
        return NULL;
    return (const char *)file->journal + offset;
}

struct journal_progress journal_file_progress(const struct journal_file *file)
{
    uint64_t done = file->journal->work_done;
    return (struct journal_progress){
        .called = file->journal->thread_count > 0,
        .outstanding = file->journal->work_begun > done,
        .completed = done,
    };
}
