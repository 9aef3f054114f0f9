#include "stack/memory.h"

#include <sys/uio.h>

struct page {
    uint64_t address;
    bool readable;
    uint8_t bytes[SNAPSHOT_PAGE_SIZE];
};

struct memory {
    int process;
    const struct core_file *core;
    const struct maps *maps;
    const struct thread_snapshot *snapshot;
    GHashTable *pages; /* the unwinder reads word by word */
};

struct memory *memory_new(int process, const struct core_file *core, const struct maps *maps,
                          const struct thread_snapshot *snapshot)
{
    struct memory *memory = g_new(struct memory, 1);
    *memory = (struct memory){process, core, maps, snapshot,
                              g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    return memory;
}

void memory_free(struct memory *memory)
{
    g_hash_table_unref(memory->pages);
    g_free(memory);
}

static bool read_from_process(const struct memory *memory, struct page *page)
{
    if (memory->core)
        return core_read(memory->core, page->address, page->bytes, sizeof page->bytes);

    struct iovec here = {page->bytes, sizeof page->bytes};
    struct iovec there = {(void *)(uintptr_t)page->address, sizeof page->bytes};
    return memory->process > 0 &&
           process_vm_readv(memory->process, &here, 1, &there, 1, 0) == sizeof page->bytes;
}

static bool read_from_snapshot(const struct thread_snapshot *snapshot, struct page *page)
{
    if (!snapshot || page->address < snapshot->stack_start)
        return false;

    uint64_t offset = page->address - snapshot->stack_start;
    uint64_t size = MIN(snapshot->stack_size, sizeof snapshot->stack);
    if (offset >= size || size - offset < sizeof page->bytes)
        return false;
    memcpy(page->bytes, snapshot->stack + offset, sizeof page->bytes);
    return true;
}

static const struct page *page_at(struct memory *memory, uint64_t address)
{
    struct page *page = g_hash_table_lookup(memory->pages, &address);
    if (page)
        return page;

    page = g_new0(struct page, 1);
    page->address = address;
    page->readable = read_from_snapshot(memory->snapshot, page) ||
                     read_from_process(memory, page) ||
                     maps_read_file(memory->maps, address, page->bytes, sizeof page->bytes);
    g_hash_table_insert(memory->pages, &page->address, page);
    return page;
}

bool memory_read(struct memory *memory, uint64_t address, void *target, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t offset = (address + done) % SNAPSHOT_PAGE_SIZE;
        const struct page *page = page_at(memory, address + done - offset);
        if (!page->readable)
            return false;

        size_t part = MIN(size - done, SNAPSHOT_PAGE_SIZE - offset);
        memcpy((uint8_t *)target + done, page->bytes + offset, part);
        done += part;
    }
    return true;
}

char *memory_read_string(struct memory *memory, uint64_t address, size_t limit)
{
    GString *text = g_string_new(NULL);
    char letter;
    while (text->len < limit && memory_read(memory, address + text->len, &letter, 1) && letter)
        g_string_append_c(text, letter);
    return g_string_free(text, text->len == 0);
}
