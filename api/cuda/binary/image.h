/* The forms in which the driver takes a module. It needs nothing but libc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define FATBIN_MAGIC UINT32_C(0xba55ed50)
#define FATBIN_WRAPPER_MAGIC UINT32_C(0x466243b1)

/* What the runtime registers. */
struct fatbin_wrapper {
    uint32_t magic;
    uint32_t version;
    const void *fatbin;
};

/* Entries follow, each a header and a payload. */
struct fatbin_header {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
};

/* A journal holds this in the place of an image that lies in one of the program's files. */
struct image_place {
    uint64_t address;
    uint64_t size;
};

enum {
    FATBIN_PTX = 1,
    FATBIN_CUBIN = 2,
    FATBIN_LZ4 = 0x2000,
    FATBIN_ZSTD = 0x8000,
};

struct fatbin_entry {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t size; /* of the payload, padded */
    uint32_t packed_size;
    uint32_t reserved;
    uint32_t code_version;
    uint32_t architecture; /* 90 for sm_90 */
    uint32_t name_offset;
    uint32_t name_size;
    uint64_t flags;
    uint64_t reserved_too;
    uint64_t unpacked_size;
};

/* Steps through a fatbin, from an `at` of 0. False at its end, where it is damaged, or is none. */
static inline bool fatbin_next(const char *image, size_t size, size_t *at,
                               struct fatbin_entry *entry)
{
    struct fatbin_header header = {0};
    if (size >= sizeof header)
        memcpy(&header, image, sizeof header);

    *at = *at ? *at + entry->header_size + entry->size : header.header_size;
    if (header.magic != FATBIN_MAGIC || *at < sizeof header || *at > size ||
        size - *at < sizeof *entry)
        return false;

    memcpy(entry, image + *at, sizeof *entry);
    return entry->header_size >= sizeof *entry && entry->header_size <= size - *at &&
           entry->size <= size - *at - entry->header_size;
}

/* Whether it is PTX, or a fatbin that holds some. */
static inline bool image_has_ptx(const char *image, size_t size)
{
    struct fatbin_entry entry;
    for (size_t at = 0; fatbin_next(image, size, &at, &entry);) {
        if (entry.kind == FATBIN_PTX)
            return true;
    }
    return size > 0 && !memchr(image, '\0', size - 1) &&
           memmem(image, size, ".target", strlen(".target"));
}
