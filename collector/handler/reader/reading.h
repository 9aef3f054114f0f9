/* What the steps that turn records into a trace share. recording.c takes them in order. */
#pragma once

#include "collector/handler/reader/records.h"
#include "collector/handler/reader/request.h"
#include "core/model/model.h"
#include "core/report/locate.h"
#include "core/report/report.h"

enum {
    /* A step's ticks are the journal's times this, which leaves room to put steps between. */
    TICK_SPACING = 4
};

/* A call on its way into the trace. */
struct step {
    struct call *call;
    const struct journal_record *record; /* NULL for one that the reader made up */
    bool completed;                      /* a watched command whose callback came */
    bool outstanding;                    /* a command that is not known to have finished */
    bool may_be_running; /* a launch of the window, on an in-order queue of a CPU driver */
};

/* Contents that the journal lacks. */
struct gap {
    struct call *call;
    int position;
    uint64_t address; /* that the application passed, or 0 */
    uint64_t sample;
    bool has_sample;
};

struct reading {
    const struct recording_request *request;
    const struct journal_file *file;
    const struct records *records;
    struct trace *trace; /* has the objects and headers, but no calls until the end */
    struct string_list *notes;

    /* Until regions_place(), a pointer to host memory has no object, and its address as offset. */
    LIST_OF(struct step) steps;
    LIST_OF(struct gap) gaps;
    GHashTable *storage; /* the addresses of memory objects, by id */
    struct handles *handles;
    enum api_id api;     /* whose calls the trace holds */
    size_t changes_read; /* of the journal's */

    /* As of the last reading_index(): the steps' calls and the objects, neither of them owned. */
    struct trace view;
    struct model *model;
};

void reading_sort(struct reading *reading);

/* Sorts the steps and makes their model, in which each call has its step's index. */
void reading_index(struct reading *reading);
void reading_drop_index(struct reading *reading);

/* Adds a step that the reader made up. `began` is in spaced ticks, or 0 for the checkpoint. */
struct call *reading_add(struct reading *reading, call_id id, uint64_t began, uint32_t thread);

/* Frees the steps of the calls in the set, with their gaps. */
void reading_drop_calls(struct reading *reading, GHashTable *calls);

/* For a call that has a parameter of that meaning. */
static inline struct value *argument_of(struct call *call, enum api_meaning meaning)
{
    return &call->arguments[api_find_meaning(call->id, meaning)];
}

/* A pointer to a region of its own, for bytes that the application never had in one. */
struct value reading_new_pointer(struct reading *reading, uint64_t size);

/* Where the pointer pointed in the application. */
uint64_t reading_address(const struct reading *reading, const struct value *pointer);

/* Adds a sentence to the notes, unless it is there. */
void reading_note(struct reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What the journal says of the first device that the call names, or NULL. */
const struct journal_device *reading_device(const struct reading *reading, const struct call *call);

/* The device to go by where no call names one. It is empty where the API has none. */
const struct journal_device *reading_api_device(const struct reading *reading);

/* Whether the call copies from this pointer to another, and it lies in SVM: kernels fill that. */
bool reading_is_copied_from_svm(const struct reading *reading, const struct call *call,
                                const struct value *source);

/* False too where the process is gone or closed to us. */
bool reading_peek(const struct reading *reading, uint64_t address, void *to, size_t size);

/* For bytes that lie in one of its files, and so can be had even after it has died. */
bool reading_read_file_backed(const struct reading *reading, uint64_t address, void *to,
                              size_t size);

/* True only where the process is seen to have nothing at the address. */
bool reading_is_unmapped(const struct reading *reading, uint64_t address);

/* Contents less the pages of zeros that they end with. The copy is NULL where nothing is left. */
GBytes *contents_copy(const char *bytes, size_t size);
size_t contents_length(const char *bytes, size_t size);
