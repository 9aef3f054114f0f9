#include "collector/recorder/journal/peek.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    PROBES_AT_ONCE = 64,
};

/* Where a sandbox forbids the call below. This cannot tell a mapped but inaccessible page. */
static bool gather_if_mapped(char *to, const struct iovec *pieces, int count)
{
    for (int i = 0; i < count; i++) {
        size_t lead = (uintptr_t)pieces[i].iov_base % getpagesize();
        if (msync((char *)pieces[i].iov_base - lead, lead + pieces[i].iov_len, MS_ASYNC) != 0)
            return false;

        to = mempcpy(to, pieces[i].iov_base, pieces[i].iov_len);
    }
    return true;
}

static bool gather(void *to, size_t size, const struct iovec *pieces, int count)
{
    pid_t self = this_thread ? this_thread->shared.id : gettid();
    ssize_t copied = process_vm_readv(self, &(struct iovec){to, size}, 1, pieces, count, 0);
    if (copied < 0 && (errno == EPERM || errno == ENOSYS))
        return gather_if_mapped(to, pieces, count);
    return copied == (ssize_t)size;
}

/* Whether they lie among a loaded library's or program's constants, as most names and lists do. */
static bool is_constant(const void *pointer, size_t size)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)pointer, &found) != 0)
        return false;

    /* Linkers put the file's headers at the start of the first segment. */
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE)
        return false;

    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
        size_t offset = (uintptr_t)pointer - found.dlfo_link_map->l_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
            return (segment->p_flags & (PF_R | PF_W)) == PF_R && size <= segment->p_memsz - offset;
    }
    return false;
}

bool peek(void *to, const void *from, size_t size)
{
    if (size == 0)
        return true;

    if (peek_is_on_stack(from, size)) {
        memcpy(to, from, size);
        return true;
    }
    return gather(to, size, &(struct iovec){(void *)from, size}, 1);
}

static size_t left_in_page(const void *pointer)
{
    return SMALLEST_PAGE - (uintptr_t)pointer % SMALLEST_PAGE;
}

bool peek_is_readable(const void *pointer, size_t size)
{
    if (peek_is_on_stack(pointer, size) || is_constant(pointer, size))
        return true;

    for (size_t at = 0; at < size;) {
        struct iovec probes[PROBES_AT_ONCE];
        char bytes[PROBES_AT_ONCE];
        int count = 0;

        for (; count < PROBES_AT_ONCE && at < size; count++) {
            probes[count] = (struct iovec){(char *)pointer + at, 1};
            at += left_in_page((const char *)pointer + at);
        }
        if (!gather(bytes, count, probes, count))
            return false;
    }
    return true;
}

ssize_t peek_string_length(const char *string)
{
    for (const char *at = string; peek_is_readable(at, 1); at += left_in_page(at)) {
        const char *end = memchr(at, '\0', left_in_page(at));
        if (end)
            return end - string;
    }
    return -1;
}

bool peek_sample(const void *pointer, size_t size, uint64_t *sample)
{
    uint64_t words[JOURNAL_SAMPLE_WORDS];
    struct iovec pieces[JOURNAL_SAMPLE_WORDS];
    if (size < sizeof *words)
        return peek_is_readable(pointer, size);

    for (int i = 0; i < JOURNAL_SAMPLE_WORDS; i++)
        pieces[i] = (struct iovec){(char *)pointer + journal_sample_offset(size, i), sizeof *words};
    if (!gather(words, sizeof words, pieces, JOURNAL_SAMPLE_WORDS))
        return false;

    *sample = journal_hash(0, words, sizeof words);
    return true;
}
