/*
 * A file that tells the names and lines of one build: an unstripped binary, or what objcopy has
 * split off from it. Unlike symbols.h, it needs no process, and looks for no other file.
 */
#pragma once

#include "core/base/error.h"
#include "core/trace/stack.h"

/* In hexadecimal digits; NULL for no bytes. The caller frees it. */
char *build_id_text(const void *bytes, ssize_t size);

/* Whether it is such digits, and so may stand in a path or a URL. */
bool build_id_is_valid(const char *text);

struct debug_facts {
    char *build_id;   /* NULL for a file that names nothing, as one that is stripped or no ELF */
    bool has_lines;   /* else only a table of symbols */
    char *supplement; /* the build id of the file that dwz has moved a part of it to, or NULL */
};

struct debug_facts debug_facts_read(const char *path);
void debug_facts_clear(struct debug_facts *facts);

struct debug_file;

/* Fails unless the file is of that build. `supplement` is a path, or NULL where there is none. */
MUST_CHECK struct error *debug_file_open(const char *path, const char *build_id,
                                         const char *supplement, struct debug_file **file);
void debug_file_free(struct debug_file *file);
DEFINE_AUTO(debug_file)

/* Why it gives no lines although it has DWARF; or NULL. */
const char *debug_file_problem(const struct debug_file *file);

/*
 * Appends the function at that offset from the module's start, after those inlined into it.
 * Where the file knows nothing, that is one empty frame.
 */
void debug_file_add_frames(struct debug_file *file, uint64_t offset, struct stack *stack);
