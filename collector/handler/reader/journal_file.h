/* Another process's journal, mapped. That process may have damaged any byte, and may still run. */
#pragma once

#include "core/base/error.h"
#include "core/journal/journal.h"
#include "stack/core_file.h"

struct journal_file {
    struct journal *journal; /* writable, for the sake of its `crash` */
    size_t size;
};

/* The descriptor stays the caller's. */
MUST_CHECK struct error *journal_file_open(int descriptor, struct journal_file **file);

/*
 * A copy of the journal that a core file holds. Fails with ERROR_NOT_FOUND where the process had
 * none, and else says why it cannot be read.
 */
MUST_CHECK struct error *journal_file_from_core(const struct core_file *core,
                                                struct journal_file **file);

void journal_file_free(struct journal_file *file);
DEFINE_AUTO(journal_file)

/* NULL for offset 0, and where the bytes do not lie within the journal. */
const void *journal_file_at(const struct journal_file *file, uint64_t offset, uint64_t size);

/* A text field of a journal as a new string; NULL where it is empty. */
#define JOURNAL_TEXT(field) ((field)[0] ? g_strndup(field, sizeof(field)) : NULL)

/* Cheap to ask of a live journal. All but `called` need CRASHTOOL_HANG_TIMEOUT to have been set. */
struct journal_progress {
    bool called;        /* the application has made a call */
    bool outstanding;   /* a command or a wait is unfinished */
    uint64_t completed; /* changes whenever one finishes */
};

struct journal_progress journal_file_progress(const struct journal_file *file);
