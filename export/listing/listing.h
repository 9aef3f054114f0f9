/*
 * A trace being written as a program. This folder does all that is the same in every language: it
 * names things, orders threads, finds what data to set and folds loops. A `struct language`
 * supplies the words.
 */
#pragma once

#include "core/base/error.h"
#include "export/listing/api_export.h"
#include "export/listing/elements.h"
#include "export/listing/variables.h"

struct listing;

/* Elements of a region, from `start` on. */
struct slice {
    const struct variable *region;
    uint64_t start;
    uint64_t count;
};

/* Each but the last adds lines to the step in hand. */
struct language {
    const char *name;       /* of its format */
    const char *command;    /* that runs the program */
    const char *comment[3]; /* before the head comment, before each of its lines, and after it */
    enum loop_style loops;
    void (*write_call)(struct listing *listing, const struct call *call);
    void (*write_change)(struct listing *listing, const struct host_change *change);

    void (*allocate)(struct listing *listing, struct variable *region);
    void (*clear)(struct listing *listing, struct slice slice);
    void (*set_run)(struct listing *listing, struct slice slice, const struct elements *elements,
                    const struct run *run);
    void (*copy)(struct listing *listing, struct slice slice, GBytes *bytes);
    /* Stores at `place` the address that `target` has in this run; both are VALUE_POINTER. */
    void (*store_address)(struct listing *listing, const struct value *place,
                          const struct value *target);

    /* A callback may never come on another driver, so waits across one are brief. */
    void (*await)(struct listing *listing, const char *milestone, bool briefly);
    void (*reach)(struct listing *listing, const char *milestone);

    void (*assemble)(struct listing *listing, GString *code);
};

struct listing {
    const struct language *language;
    const struct api_export *api;
    struct trace *trace; /* as prepared */
    struct model *model;
    const struct fault *fault;
    struct source_reader *reader;
    struct routines routines;
    struct variables variables;

    struct routine *routine; /* of the call in hand */
    struct step pending;     /* all but the text of the step in hand */
    unsigned needs;          /* the language's own flags for helpers and headers */
    struct error *obstacle;  /* the first thing that the language cannot express */

    GString *constants; /* the definitions of sources and tables */
    GByteArray *data;   /* for the file beside the program */

    /* The rest is this folder's own. */
    GString *step;
    GStringChunk *scratch;
    GStringChunk *texts;
    GHashTable *constant_names; /* by their contents */
    GHashTable *constant_stems; /* how often each was used */
    GHashTable *data_offsets;
    size_t inlined_bytes;
    size_t changes_written;
};

/* ---- For languages. Strings last until the next call is written. */

const char *listing_format(struct listing *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes over a string, which then lasts as long. */
const char *listing_keep(struct listing *listing, char *string);

/* The number by its names in the API, as in C. */
const char *listing_constant(struct listing *listing, enum api_constants family, uint64_t number);

/* With commas between. */
const char *listing_join(struct listing *listing, const struct string_list *items);

void listing_line(struct listing *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);
void listing_end_step(struct listing *listing);

/* For the start of the program: the floating-point mode that the driver started in, if any. */
void listing_first_float_mode(struct listing *listing);

/* Takes the lines so far, in place of making them a step. */
const char *listing_take_lines(struct listing *listing);

/* Stands for a number that a loop may count up or down. A step has one at most. */
const char *listing_counter(struct listing *listing, int64_t number);

/* Notes that the call in hand sets the variable. */
void listing_assign(struct listing *listing, struct variable *variable);

/* Whether the application gave up because this call failed. */
bool listing_is_rejected(const struct listing *listing, const struct call *call);

/* Whether a region is zeros that one call alone touches, and so needs no name. */
bool listing_is_anonymous(const struct listing *listing, const struct variable *region);

/* The platform or the device that the reader chooses; NULL where no call uses it. */
const struct variable *listing_chosen(const struct listing *listing, enum object_kind kind);
