/* What a program reads from files beside it. */
#pragma once

#include "core/base/error.h"

enum side_file_kind {
    SIDE_DATA,   /* that was too large to inline */
    SIDE_MODULE, /* the binary of the kernel at fault */
    SIDE_FILE_KINDS
};

struct side_file {
    char *name; /* NULL where the program has none of this kind */
    GBytes *contents;
};

struct side_files {
    struct side_file of[SIDE_FILE_KINDS];
};

#define FOR_EACH_SIDE_FILE(file, files)                                                            \
    for (const struct side_file *file = (files).of; file < (files).of + SIDE_FILE_KINDS; file++)   \
        if (file->name)

void side_files_clear(struct side_files *files);

/* Of all together, in bytes. */
size_t side_files_size(const struct side_files *files);
