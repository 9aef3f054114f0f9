/* Whole files and folders. All that is made is private to its owner. */
#pragma once

#include "core/base/error.h"

/* An open descriptor that is closed at the end of the scope; -1 for none. */
#define AUTO_FD AT_SCOPE_END(descriptor_close) int
void descriptor_close(int *descriptor);

/* Fails with ERROR_TOO_LARGE as soon as it sees over `limit` bytes. A NUL follows the data. */
MUST_CHECK struct error *descriptor_read_all(int descriptor, size_t limit, GBytes **contents);
MUST_CHECK struct error *file_read(const char *path, size_t limit, GBytes **contents);

MUST_CHECK struct error *descriptor_write_all(int descriptor, const void *data, size_t size);

/* For scratch files: neither atomic nor synced. */
MUST_CHECK struct error *file_write(const char *path, const void *data, size_t size);

/* Afterwards `path` holds, durably, either all that `fill` wrote or what it held before. */
typedef struct error *file_filler(int descriptor, const void *context);
MUST_CHECK struct error *file_replace_with(const char *path, file_filler *fill,
                                           const void *context);
MUST_CHECK struct error *file_replace(const char *path, const void *data, size_t size);

/* Opens a scratch file in that folder, which is gone once it is closed. */
MUST_CHECK struct error *file_without_name(const char *folder, int *descriptor);

/* Makes the parents too. An existing folder is fine. */
MUST_CHECK struct error *folder_make(const char *path);

/* The sorted paths of a folder's entries that end in `suffix`. A missing folder has none. */
MUST_CHECK struct error *folder_list(const char *path, const char *suffix, GStrv *paths);

/* Removes a folder with all in it, following no links. */
void folder_remove(const char *path);
