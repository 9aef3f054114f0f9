/*
 * What the recorder needs of an API beyond its table. The API also provides the way in: wrappers
 * that hand each call to calls/calls.h. All of it links libc alone.
 */
#pragma once

#include "core/journal/journal.h"

struct live_object;
struct pending_record;
struct thread;

/* A queue on which the recorder reads memory back for a checkpoint. */
struct readback_queue {
    enum api_id api;
    uint64_t handle;
    uint64_t context;
    bool out_of_order;
    bool blocks;   /* the host waits in each of its reads */
    bool finishes; /* the recorder waits for its reads, as nothing of the application's is ahead */
};

/* Those that may call the driver never run under the lock, as drivers call back. */
struct api_capture {
    /* The environment variables that its drivers depend on. NULL ends them. */
    const char *const *settings;
    /* The variable from which a driver takes more options for each build, or NULL. */
    const char *options_variable;

    /* Has the API's calls come to the recorder, in a process that has linked or preloaded it. */
    void (*install)(void);

    /* Where programs find its functions with dlsym(): which those are, and what to give. Or NULL.
     */
    bool (*has_function)(const char *name);
    void *(*stand_in)(const char *name, void *real);

    /* Attaches what an argument points to, where only the API knows its form. */
    void (*attach)(struct pending_record *pending, int position);
    /* The size behind the call's pointer, where no parameter gives it; SIZE_MAX on overflow. */
    size_t (*extent)(const struct journal_record *record);
    /* Replaces the callback at `position` of `words`, and its user data: see objects/callbacks.h.
     */
    void (*interpose)(const struct journal_record *record, int position, uint64_t *words);

    /* After a call has succeeded: asks the driver about the devices and kernels that it gave. */
    void (*note_results)(struct pending_record *pending);
    /*
     * Under the lock. Completes the state of the memory, queue or mapping that a call has made.
     * The `whole` of memory is to be the object that it is made from, or NULL.
     */
    void (*describe)(struct pending_record *pending, const uint64_t *words,
                     struct live_object *made);
    /* Under the lock. Logs the host's stores to a mapping, unless its plain bytes will do. */
    bool (*log_mapping)(struct thread *thread, const struct live_object *mapping, uint64_t queue);

    /* Has watch_note_end() get the ticket, and then releases the event if it is the recorder's. Or
     * NULL. */
    bool (*watch)(uint64_t event, uint64_t ticket, bool is_ours);

    /* Makes later commands of the queue wait for earlier ones. */
    void (*keep_order)(const struct readback_queue *queue);
    /* Enqueues a read of all of the memory. False where the driver refuses. */
    bool (*read_back)(const struct readback_queue *queue, const struct live_object *memory,
                      void *to);
    /* Has the driver set `seal` after the reads, which proves them done even to a crash handler. */
    void (*seal)(const struct readback_queue *queue, _Atomic uint64_t *seal);
    /* Where a CPU device keeps the buffer, or NULL. */
    void *(*find_storage)(uint64_t queue, const struct live_object *buffer);

    /* After a build has failed: as much of the compiler's log as fits, or NULL for none. */
    void (*read_build_log)(const struct journal_record *record, char *text, size_t size);

    /* For a failed call with live handles, after a launch. `waited`: for commands to complete. */
    bool (*is_device_fault)(const struct journal_record *record, bool waited);
};

extern const struct api_capture *const api_captures[API_ID_COUNT];

static inline const struct api_capture *capture_of(const struct journal_record *record)
{
    return api_captures[api_calls[record->call].api];
}
