/* The variable that stands for each object of a trace: its name, its type and its scope. */
#pragma once

#include "core/report/symptoms/symptom.h"
#include "export/listing/bindings.h"
#include "export/listing/routines.h"

struct variable {
    const struct object *object;
    char *name;        /* NULL where nothing mentions it */
    const char *label; /* the kernel's parameter that it is, or that it holds the data for */

    const struct object_facts *facts;
    bool is_root_device;
    size_t first; /* the indices of the first and last calls that mention it */
    size_t last;
    size_t routine; /* of the first */
    size_t mentions;
    size_t uses;           /* the mentions that read it */
    bool crosses_routines; /* more than one mentions it */
    bool is_shared;        /* it is declared outside all routines */

    /* Of a region, and of the buffer that it serves. */
    struct number_type type;
    const struct source_parameter *parameter; /* that gave it the label, or NULL */
    uint64_t size;
    bool has_contents;    /* besides zeros, at some time */
    bool is_adopted;      /* a memory object uses it in place */
    bool is_given_as_svm; /* a Python package keeps no reference to such memory */
    bool is_freed;

    /* While the listing is written. */
    bool is_made;
    bool is_dirty;               /* it may hold something besides zeros */
    const struct value *written; /* what it is known to hold */
};

struct variables {
    struct variable *items; /* one for each object */
    size_t count;
    const struct trace *trace;
    LIST_OF(const struct variable *) svm; /* those of them that are SVM */
};

/*
 * Objects of a long trace take turns with their names, so that its loops can be folded; all its
 * variables are then shared.
 */
bool trace_is_long(const struct trace *trace);

/* They have no names yet. */
struct variables variables_plan(const struct model *model, const struct fault *fault,
                                const struct routines *routines, struct source_reader *reader);
void variables_clear(struct variables *variables);

/* NULL where the trace has no such object, or it is a callback. */
struct variable *variable_of(const struct variables *variables, uint32_t object);

/* Whether it is host memory, a mapping or SVM. */
bool variable_is_region(const struct variable *variable);

/* How far into a page the application's region began. */
unsigned variable_page_offset(const struct variable *region);

/* The alignment of a region that is used in place, where a wide vector needs more; else 0. */
unsigned variable_weak_alignment(const struct variable *region);

/* Whether it is the platform or the device that the reader chooses. */
bool variable_is_chosen(const struct variable *variable);
