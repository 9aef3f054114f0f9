/* One launch while it runs: a block at a time, and of that one thread at a time. */
#pragma once

#include "api/cuda/ptx/translate/translate.h"

enum {
    MOST_BLOCK_THREADS = 1024,
    BARRIERS = 16,
    THREAD_STACK_SIZE = 1 << 20,
    LARGEST_FRAME = 640 << 10, /* a GPU gives a thread 512 KiB of local memory at most */
};

enum thread_state {
    THREAD_READY,
    THREAD_AT_BARRIER,
    THREAD_IN_EXCHANGE,
    THREAD_ASKS_FOR_LANES,
    THREAD_ENDED,
};

struct running_thread {
    struct thread_of_block visible; /* first, as kernels are given only this */
    enum thread_state state;
    unsigned site; /* at which it waits */
    unsigned barrier;
    uint32_t lanes;
    uint64_t value;
    unsigned answer;
    unsigned answered_count;
    uint64_t refused_size; /* of its last malloc(), if that gave a null pointer */
    uint64_t pauses;       /* in which other threads could run */

    /* For barriers.h. Sites count from 1 here. */
    struct passage {
        unsigned barriers;    /* that it has passed */
        unsigned missed_site; /* of the first that opened after its end */
        unsigned store_site;  /* its last */
        unsigned barriers_before_store;
    } passage;

    char *stack;     /* its lowest address */
    bool is_started; /* and so can go on from its context */
    void *context[5];
};

struct running_launch {
    struct block_of_grid block; /* first, likewise */
    const struct ptx_module *module;
    const struct ptx_function *kernel;
    const struct translation *translation;
    translated_function *code;
    void **parameters;
    size_t heap_size;
    bool *told_sites; /* of the kernel, so that a mistake that ends no launch is told once */

    struct running_thread *threads;
    unsigned thread_count;
    unsigned live_count;
    struct barrier_state {
        unsigned arrived;
        unsigned votes;
        unsigned wanted; /* 0 for all that live */
    } barriers[BARRIERS];

    int status; /* of the driver, once something has ended the launch */
    char *lack; /* with CUDA_ERROR_NOT_SUPPORTED: what the device does not have */
};

static inline struct running_thread *running(struct thread_of_block *thread)
{
    return (struct running_thread *)thread;
}

static inline struct running_launch *launch_of(const struct thread_of_block *thread)
{
    return (struct running_launch *)thread->block;
}

static inline const struct ptx_site *site_of(const struct thread_of_block *thread, unsigned site)
{
    return &launch_of(thread)->translation->sites.items[site];
}
