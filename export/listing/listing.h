/*
 * A trace being written as a program. This folder does all that is the same in every language: it
 * names things, orders threads, finds what data to set and folds loops. A `struct language`
 * supplies the words.
 */
#pragma once

#include "core/base/error.h"
#include "export/format/side_files.h"
#include "export/listing/api_export.h"
#include "export/listing/elements.h"
#include "export/listing/variables.h"

struct listing;
struct record;
struct results_check;

/* Elements of a region, from `start` on. */
struct slice {
    const struct variable *region;
    uint64_t start;
    uint64_t count;
};

/* Those that give nothing, but for the last, add lines to the step in hand. */
struct language {
    const char *name;       /* of its format */
    const char *command;    /* that runs the program */
    const char *comment[3]; /* before the head comment, before each of its lines, and after it */
    enum loop_style loops;
    void (*write_call)(struct listing *listing, const struct call *call);
    void (*write_change)(struct listing *listing, const struct host_change *change);

    /* These two give an expression: for one number, and for an item of a table that is defined for
     * it. */
    const char *(*literal)(struct listing *listing, const struct elements *elements, size_t index);
    const char *(*table_item)(struct listing *listing, const struct elements *elements,
                              GBytes *bytes, const char *index);

    void (*allocate)(struct listing *listing, struct variable *region);
    void (*clear)(struct listing *listing, struct slice slice);
    void (*set_run)(struct listing *listing, struct slice slice, const struct elements *elements,
                    const struct run *run);
    /* The slice counts in such records, and each gets these bytes. */
    void (*set_records)(struct listing *listing, struct slice slice, const struct record *record,
                        const void *bytes);
    void (*copy)(struct listing *listing, struct slice slice, GBytes *bytes);
    /* Stores at `place` the address that `target` has in this run; both are VALUE_POINTER. */
    void (*store_address)(struct listing *listing, const struct value *place,
                          const struct value *target);

    /* Prints what a read got beside what is expected, and fails where they differ. */
    void (*check_results)(struct listing *listing, const struct results_check *check);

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
    struct side_files beside;
    GString *step;
    GStringChunk *scratch;
    GStringChunk *texts;
    GHashTable *constant_names; /* by their contents */
    GHashTable *constant_stems; /* how often each was used */
    GHashTable *data_offsets;
    size_t inlined_bytes;
    size_t changes_written;
    bool is_folded; /* no more steps are added */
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

/* These stand, in the step in hand, for a number that may differ between the rounds of a loop. */
const char *listing_number(struct listing *listing, const struct elements *elements, size_t index);
const char *listing_counter(struct listing *listing, uint64_t number);

/* Each element as a literal, or by listing_number(). */
struct string_list listing_literals(struct listing *listing, const struct elements *elements);
struct string_list listing_numbers(struct listing *listing, const struct elements *elements);

/* Whether the parameter is a size or an offset, for listing_counter(). */
bool parameter_may_count(const struct call *call, const struct api_parameter *parameter);

/* Notes that the call in hand sets the variable. */
void listing_assign(struct listing *listing, struct variable *variable);

/* Whether the application gave up because this call failed. */
bool listing_is_rejected(const struct listing *listing, const struct call *call);

/* Whether a region is zeros that one call alone touches, and so needs no name. */
bool listing_is_anonymous(const struct listing *listing, const struct variable *region);

/* The platform or the device that the reader chooses; NULL where no call uses it. */
const struct variable *listing_chosen(const struct listing *listing, enum object_kind kind);
