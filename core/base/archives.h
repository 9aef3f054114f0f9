/* libarchive's objects, with clean-up by scope and the project's errors. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "core/base/error.h"

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)

static inline struct error *archive_failure(Archive *archive, enum error_kind kind)
{
    const char *problem = archive_error_string(archive);
    return error_new(kind, "%s", problem ? problem : "it is cut short");
}
