#include "source/includes/pack.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/journal/record.h"

enum {
    FIRST_CAPACITY = 64 << 10
};

void pack_clear(struct pack *pack)
{
    if (pack->bytes)
        munmap(pack->bytes, pack->capacity);
    *pack = (struct pack){0};
}

static bool reserve(struct pack *pack, size_t more)
{
    if (more > SIZE_MAX / 4)
        return false;
    if (pack->bytes && pack->size + more <= pack->capacity)
        return true;

    size_t capacity = FIRST_CAPACITY;
    while (capacity < pack->size + more)
        capacity *= 2;

    void *bytes = pack->bytes ? mremap(pack->bytes, pack->capacity, capacity, MREMAP_MAYMOVE)
                              : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;

    pack->bytes = bytes;
    pack->capacity = capacity;
    return true;
}

void pack_append(struct pack *pack, const void *bytes, size_t size)
{
    if (size > 0 && reserve(pack, size)) {
        memcpy(pack->bytes + pack->size, bytes, size);
        pack->size += size;
    }
}

void pack_add_mark(struct pack *pack, uint64_t mark)
{
    pack_append(pack, &mark, sizeof mark);
}

void pack_add(struct pack *pack, const void *bytes, size_t size)
{
    static const uint64_t padding;
    if (!reserve(pack, size + 2 * sizeof padding))
        return;

    pack_add_mark(pack, size);
    pack_append(pack, bytes, size);
    pack_append(pack, &padding, journal_padded(size) - size);
}

void pack_add_text(struct pack *pack, const char *text)
{
    if (text)
        pack_add(pack, text, strlen(text));
    else
        pack_add_mark(pack, PACK_NULL);
}

static bool append_all(struct pack *pack, int descriptor, size_t size)
{
    if (!reserve(pack, size))
        return false;

    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, pack->bytes + pack->size + done, size - done);
        if (count <= 0)
            return false;
        done += count;
    }
    pack->size += size;
    return true;
}

bool pack_append_file(struct pack *pack, const char *path, size_t limit)
{
    /* Even opening a pipe or a device has effects. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size > limit)
        return false;

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;

    bool complete = append_all(pack, descriptor, status.st_size);
    close(descriptor);
    return complete;
}

static bool first_word(struct slice rest, uint64_t *word)
{
    if (rest.size < sizeof *word)
        return false;

    memcpy(word, rest.bytes, sizeof *word);
    return true;
}

bool pack_next(struct slice *rest, struct slice *string)
{
    uint64_t length;
    if (!first_word(*rest, &length))
        return false;

    bool is_mark = length >= PACK_UNREADABLE;
    size_t left = rest->size - sizeof length;
    if (!is_mark && (length > left || journal_padded(length) > left))
        return false;

    *string = is_mark ? (struct slice){0} : (struct slice){rest->bytes + sizeof length, length};
    size_t taken = sizeof length + journal_padded(string->size);
    *rest = (struct slice){rest->bytes + taken, rest->size - taken};
    return true;
}

bool pack_next_is_unreadable(struct slice rest)
{
    uint64_t length = 0;
    return first_word(rest, &length) && length == PACK_UNREADABLE;
}
