#include "collector/handler/reader/journal_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "core/journal/budget.h"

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

static bool is_of_journal(const struct core_segment *segment)
{
    return segment->path && g_str_has_prefix(segment->path, "/memfd:" JOURNAL_NAME);
}

static struct error *find_size_in_core(const struct core_file *core, uint64_t *size)
{
    FOR_EACH (segment, core->segments) {
        if (!is_of_journal(segment) || segment->offset != 0)
            continue;

        uint64_t magic = 0;
        if (!core_read(core, segment->start, &magic, sizeof magic) ||
            !core_read(core, segment->start + offsetof(struct journal, size), size, sizeof *size))
            return error_new(ERROR_INVALID, "the core file leaves it out");
        if (magic != JOURNAL_MAGIC || *size < sizeof(struct journal) || *size > BUDGET_MOST)
            return error_new(ERROR_INVALID, "it is damaged, or of another version of crashtool");
        return NULL;
    }
    return error_new(ERROR_NOT_FOUND, "the process was not recorded");
}

struct error *journal_file_from_core(const struct core_file *core, struct journal_file **file)
{
    uint64_t size = 0;
    TRY(find_size_in_core(core, &size));
    char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED)
        return error_from_errno("there is no memory for it");

    FOR_EACH (segment, core->segments) {
        if (is_of_journal(segment) && segment->offset < size)
            core_read(core, segment->start, copy + segment->offset,
                      MIN(segment->stored, size - segment->offset));
    }

    *file = g_new(struct journal_file, 1);
    **file = (struct journal_file){(struct journal *)copy, size};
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
    uint64_t marks = 0;
    for (int i = 0; i < JOURNAL_QUEUE_SLOTS; i++)
        marks += file->journal->completions[i];

    return (struct journal_progress){
        .called = file->journal->thread_count > 0,
        .outstanding = file->journal->work_begun > done,
        .completed = done + marks,
    };
}
