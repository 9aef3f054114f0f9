/* A process as an ELF core file holds it. The file is untrusted in every byte. */
#pragma once

#include "core/base/error.h"
#include "core/journal/thread_snapshot.h"
#include "stack/threads.h"

/* A range of the process's addresses, of which the file may hold only the start. */
struct core_segment {
    uint64_t start;
    uint64_t end;
    uint64_t stored;   /* bytes that the core file holds */
    uint64_t position; /* of those in the core file */
    unsigned flags;    /* PF_R, PF_W and PF_X */
    char *path;        /* of the file that was mapped, or NULL */
    uint64_t offset;   /* in that file */
};

struct core_file {
    int descriptor;
    int64_t time;
    int process;
    char *name;     /* as the kernel keeps it, cut to 15 bytes */
    uint64_t entry; /* of the executable */
    uint64_t vdso;
    bool is_cut_short;
    LIST_OF(struct core_segment) segments; /* by address */
    struct thread_snapshot *faulting;      /* NULL where no fault ended the process */
    struct stopped_threads others;
};

bool core_file_has_magic(const void *start, size_t size);

/* The descriptor, of a plain file, stays the caller's and must outlive the result. */
MUST_CHECK struct error *core_file_open(int descriptor, struct core_file **core);
void core_file_free(struct core_file *core);
DEFINE_AUTO(core_file)

/* NULL where nothing was mapped there. */
const struct core_segment *core_segment_at(const struct core_file *core, uint64_t address);

/* All of it, or false. */
bool core_read(const struct core_file *core, uint64_t address, void *target, size_t size);
