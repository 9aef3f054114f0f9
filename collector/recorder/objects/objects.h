/*
 * The application's objects, each with the records that would make it again. Events are left out:
 * they are many, and a reader can do without. Everything here needs the lock.
 */
#pragma once

#include "collector/recorder/journal/arena.h"

struct hold {
    struct hold *next;
    struct live_object *object;
};

/* A call that shaped an object. It keeps the objects that it names in the table. */
struct saved_call {
    struct saved_call *next;
    struct block *details;
    struct hold *holds;
    struct journal_record record;
};

struct image_layout {
    uint32_t type; /* in the API's own numbers; 0 for what is no image */
    uint32_t order;
    size_t element_size;
    size_t region[3];
    size_t row_pitch;
    size_t slice_pitch;
};

/* Of a buffer, an image or an SVM region. */
struct memory_state {
    size_t size;
    uint64_t flags; /* the API's own */
    struct image_layout image;
    struct live_object *whole; /* whose bytes these are: itself, unless it is made from another */
    void *host;                /* where the host can write it with no call; or NULL */
    uint64_t queue;            /* the serial of the queue that last used it */
    uint64_t hash;             /* of the bytes at `host`, when the device last gave them up */
    struct journal_data *copy; /* in a checkpoint whose reads may be unfinished */
    uint32_t open_mappings;
    bool is_fine_grained;    /* the host may store there while commands use it */
    bool is_hashed_when_new; /* so that what the allocator left there is not copied */
    bool is_mappable;        /* as plain bytes that the host may read */
    bool is_managed;         /* the application has reached it by a map or a transfer */
    bool changed_while_lent;
    bool lent;                /* commands that use it may be unfinished */
    bool hashed;              /* `hash` is valid */
    bool doubted;             /* the log says that stores of the host may be missing */
    uint8_t busy_comparisons; /* since it was lent */
    bool is_input;            /* of the launch that `run --focus` is about */
    bool is_offered;          /* to storage_offer() */
    bool wants_storage;
    bool has_storage;
};

struct queue_state {
    uint64_t last_command; /* its `began` */
    uint64_t last_event;
    bool busy;
    bool has_earlier_work; /* it was busy already when its last command came */
    bool out_of_order;
    bool on_device;
    bool on_cpu;
    bool marks_progress; /* it can note in the journal how far it has got, at little cost */
    bool reads_block;    /* the host waits in a read, and for all that is ahead of it */
    uint64_t last_marked;
    uint64_t marked_before;
};

struct kernel_state {
    struct saved_call **arguments;
    uint32_t capacity;
    uint32_t count;
    uint32_t thread;      /* that last set an argument */
    bool contested;       /* several threads have */
    bool reaches_any_svm; /* through pointers that are no argument */

    /* Where arguments come with each launch. */
    bool is_described;
    bool is_unbound; /* to any context */
    bool is_in_focus;
    bool is_portable; /* its code is kept in a form that any device can run */
    void *layout;     /* a cell, in the API's own form; or NULL */
    size_t layout_size;
    uint64_t launches;
};

struct mapping_state {
    struct live_object *memory;
    size_t size;
    size_t row_pitch;
    size_t slice_pitch;
    bool written;
};

struct live_object {
    uint64_t handle;
    uint64_t serial;
    uint64_t born; /* the `began` of its maker */
    uint64_t context;
    uint64_t owner; /* the context that it ends with, where no parameter names one */
    enum api_id api;
    enum object_kind kind;
    uint32_t references;      /* the application's */
    uint32_t holders;         /* ours; all of the application's references count as one */
    struct saved_call *calls; /* the newest first, so its maker is the last */

    struct live_object *next_in_bucket;
    struct live_object **link_in_bucket; /* a chain is long where a driver reuses an address */
    struct live_object *next;
    struct live_object *previous;

    union {
        struct memory_state memory;
        struct queue_state queue;
        struct kernel_state kernel;
        struct mapping_state mapping;
    };
};

/* Changes whenever what was looked up about an object may have gone stale. It needs no lock. */
extern _Atomic uint64_t objects_generation;

/* The newest object of that handle and kind, released or not; or NULL. */
struct live_object *objects_find(uint64_t handle, enum object_kind kind);

/* The same, where the application still holds it. */
struct live_object *objects_find_live(uint64_t handle, enum object_kind kind);

/* The SVM region that the address lies in, or NULL. */
struct live_object *objects_find_svm(uint64_t address);

/* The newest object, of any kind, whose handle a kernel argument's bytes are; or NULL. */
struct live_object *objects_match_argument(const void *bytes, size_t size);

struct live_object *objects_first(enum object_kind kind);

#define FOR_EACH_OBJECT(object, kind)                                                              \
    for (struct live_object *object = objects_first(kind); object; object = object->next)

/* With one reference and no saved calls. NULL where there is no room. */
struct live_object *objects_add(uint64_t handle, enum object_kind kind, uint64_t born);

void object_hold(struct live_object *object);
void object_let_go(struct live_object *object);

/* These count the application's references. */
void object_retain(struct live_object *object);
void object_release(struct live_object *object);

/* A copy of the record, which takes over `details` if given. NULL where there is no room. */
struct saved_call *saved_call_new(const struct journal_record *record, struct block **details);
void saved_call_hold(struct saved_call *saved, struct live_object *object);
void saved_call_free(struct saved_call *saved);

/* The object's latest saved call that is this call, or NULL. */
const struct journal_record *object_saved_call(const struct live_object *object, int call);
