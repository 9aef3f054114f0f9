/*
 * Hands out the journal's space, so that nothing lies on the application's heap and the budget is
 * never passed. All of it needs the lock. Each `take` gives NULL where there is no room.
 */
#pragma once

#include "collector/recorder/journal/session.h"

enum {
    ARENA_UNIT = JOURNAL_CHUNK_SIZE,
    ARENA_LARGEST_CELL = 32 << 10,
};

void arena_start(struct journal *journal, size_t size);
size_t arena_room(void);

/* One unit, for a chunk of a log. */
void *arena_take_unit(void);
void arena_give_unit(void *unit);

/* Zeroed space for a small struct. */
void *arena_take_cell(size_t size);
void arena_give_cell(void *cell, size_t size);

/* Bytes that a record refers to. Whoever holds the list that a block is on owns it. */
struct block {
    struct block *next;
    size_t size;
    _Alignas(64) char bytes[];
};

/* Small blocks share a unit, so those that will go together are kept together. */
enum lifetime {
    LIFETIME_EPOCH,
    LIFETIME_OBJECT,
    LIFETIMES
};

struct block *arena_take_block(size_t size, enum lifetime lifetime, struct block **list);

/* These leave the list `from` empty. */
void arena_give_blocks(struct block **from);
void arena_move_blocks(struct block **from, struct block **to);
