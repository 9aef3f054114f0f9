#include "api/cuda/capture/images.h"

#include <dlfcn.h>
#include <elf.h>

#include "api/cuda/binary/image.h"
#include "collector/recorder/journal/peek.h"

static const void *unwrapped(const void *image)
{
    struct fatbin_wrapper wrapper;
    bool is_wrapped =
        peek(&wrapper, image, sizeof wrapper) && wrapper.magic == FATBIN_WRAPPER_MAGIC;
    return is_wrapped ? wrapper.fatbin : image;
}

static size_t fatbin_size(const void *image)
{
    struct fatbin_header header;
    bool is_fatbin = peek(&header, image, sizeof header) && header.magic == FATBIN_MAGIC;
    return is_fatbin ? header.header_size + header.size : 0;
}

/* The tables of sections and of segments come last. */
static size_t cubin_size(const void *image)
{
    Elf64_Ehdr header;
    if (!peek(&header, image, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;

    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections > segments ? sections : segments;
}

bool image_is_built_in(const void *image)
{
    Dl_info file;
    return unwrapped(image) != image && dladdr(unwrapped(image), &file);
}

/* A program may have gigabytes of those, of which a report needs a few. */
void images_attach(struct pending_record *pending, int position)
{
    const void *given = (const void *)pending->record->words[position];
    const void *image = unwrapped(given);
    ssize_t size = (ssize_t)(fatbin_size(image) ?: cubin_size(image)) ?: peek_string_length(image);

    Dl_info file;
    bool is_in_file = fatbin_size(image) && (image != given || size > MIB) && dladdr(image, &file);
    if (size < 0)
        pending_attach_unreadable(pending, position);
    else if (is_in_file)
        pending_attach(pending, position, &(struct image_place){(uint64_t)image, size},
                       sizeof(struct image_place));
    else
        pending_attach_checked(pending, position, image, size);
}

bool image_kept_has_ptx(const struct journal_record *record, int position)
{
    size_t size = 0;
    const void *kept = record_bytes(record, position, &size);
    const struct image_place *place = kept;
    return size == sizeof *place ? image_has_ptx((const char *)place->address, place->size)
                                 : image_has_ptx(kept, size);
}
