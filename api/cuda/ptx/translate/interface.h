/* What a translated kernel and the device that runs it share. It includes only what a compiler has.
 */
#pragma once

#include <stdint.h>

/* Shared memory's generic addresses start here, and functions' are counted from here. */
#define SHARED_WINDOW UINT64_C(0xffff100000000000)
#define FUNCTION_WINDOW UINT64_C(0xffff200000000000)

enum {
    WARP_SIZE = 32,
    SHARED_MEMORY_SIZE = 228 << 10,
};

/* An allocation or a variable. One in shared memory lies in SHARED_WINDOW. */
struct region {
    uint64_t start;
    uint64_t size; /* 0 once it is freed */
};

/* The origin of the distance between two allocations, which may lead from one into the other. */
#define SEVERAL_ORIGINS (&several_origins)

enum access_kind {
    KIND_READ,
    KIND_WRITE,
    KIND_ATOMIC,
};

enum barrier_kind {
    BARRIER_WAIT,
    BARRIER_ARRIVE,
};

struct thread_of_block;

struct services {
    /* The allocation that an address lies in, or NULL. */
    const struct region *(*origin_of)(uint64_t address);
    /* Where the bytes lie. It does not return for a bad access. */
    void *(*reach)(struct thread_of_block *, uint64_t address, unsigned size,
                   const struct region *origin, unsigned site);
    /* Ends the launch: for a trap, a bad call, or an instruction that the device lacks. */
    void (*stop)(struct thread_of_block *, unsigned site);
    void (*exit)(struct thread_of_block *);
    void (*yield)(struct thread_of_block *);
    /* Gives how many of the threads voted true, and in `count` how many there were. 0 stands for
     * all. */
    unsigned (*barrier)(struct thread_of_block *, unsigned number, unsigned *count, int vote,
                        enum barrier_kind kind, unsigned site);
    /* Waits for the lanes, and gives those that took part; their values are in `exchanged`. */
    uint32_t (*exchange)(struct thread_of_block *, uint32_t lanes, uint64_t value, unsigned site);
    /* The lanes that come to this site before the warp can get no further. */
    uint32_t (*active_lanes)(struct thread_of_block *, unsigned site);
    /* A function that the module declares and the driver defines. Its result comes first. */
    void (*call)(struct thread_of_block *, void **parameters, unsigned site);
    /* Hears what a followed thread has put in a register, or has found in a branch's guard. */
    void (*note)(struct thread_of_block *, uint64_t value, unsigned site);
    /* Hears of each branch back, once the thread has taken its free turns. */
    void (*turn)(struct thread_of_block *, unsigned site);
};

struct block_of_grid {
    uint32_t id[3];
    uint32_t size[3];
    uint32_t grid[3];
    uint32_t dynamic_size;
    struct region dynamic;
    char *shared;
    const struct region *const *variables; /* the module's, in its order */
    uint64_t clock;
    uint64_t lowest; /* no allocation lies outside these */
    uint64_t highest;
    uint64_t free_turns;
    struct services services;
};

struct thread_of_block {
    struct block_of_grid *block;
    uint32_t id[3];
    uint32_t number;    /* in its block */
    uint8_t is_watched; /* all its accesses go through the services */
    uint8_t is_followed;
    uint64_t stack_limit; /* below which it may call no function */
    uint64_t turns;       /* branches back that it has taken, where values are noted */
    uint64_t exchanged[WARP_SIZE];
};

typedef void translated_function(struct thread_of_block *thread, void **parameters);

#define KERNEL_SYMBOL "crashtool_kernel"
