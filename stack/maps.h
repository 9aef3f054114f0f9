/* A process's address space, from the text of /proc/PID/maps. */
#pragma once

#include "core/base/list.h"

#define DELETED_MARK " (deleted)"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset; /* in the file */
    bool writable;
    bool executable;
    bool deleted; /* the file is gone, or another has taken its name */
    char *path;   /* "" for anonymous memory */
};

/* The mappings of one executable or library. */
struct image {
    uint64_t start;
    uint64_t end;
    const struct mapping *first;
};

struct maps {
    LIST_OF(struct mapping) mappings;
    LIST_OF(struct image) images;
};

struct maps maps_parse(const char *text);
void maps_clear(struct maps *maps);

/* These give NULL where nothing lies at the address. */
const struct mapping *maps_mapping_at(const struct maps *maps, uint64_t address);
const struct image *maps_image_at(const struct maps *maps, uint64_t address);

bool maps_is_code(const struct maps *maps, uint64_t address);

/* Bytes of an executable or a library that the process cannot have changed, from its file. */
bool maps_read_file(const struct maps *maps, uint64_t address, void *target, size_t size);

/* The text for a live process, or NULL where it cannot be read. The caller frees it. */
char *maps_text_of(int process);
