#include "collector/recorder/journal/arena.h"

#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_CELL_BITS = 5,
    CELL_RANKS = 11,
    DUMP_STEP = 16, /* in units */
    LARGEST_SHARING_BLOCK = ARENA_UNIT / 4,
};

struct free_cell {
    struct free_cell *next;
};

/* The unused end of a unit that is being cut up. */
struct cursor {
    size_t unit;
    size_t left;
};

static PER_JOURNAL struct {
    char *base;
    uint16_t *users; /* of each unit; 0 for a free one */
    size_t unit_count;
    size_t free_count;
    size_t lowest_free;    /* no unit below it is free */
    size_t undumped_start; /* the units that were never used, and stay out of a core file */
    size_t undumped_end;
    struct free_cell *free_cells[CELL_RANKS];
    struct cursor cell_cursor;
    struct cursor block_cursors[LIFETIMES];
} arena;

static size_t units_for(size_t size)
{
    return (size + ARENA_UNIT - 1) / ARENA_UNIT;
}

static size_t unit_of(const void *pointer)
{
    return ((const char *)pointer - arena.base) / ARENA_UNIT;
}

/* Units are used from both ends. Dumping the rest would make a core as large as the budget. */
static void include_in_dumps(size_t first, size_t end)
{
    if (end <= arena.undumped_start || first >= arena.undumped_end)
        return;

    if (first <= arena.undumped_start) {
        first = arena.undumped_start;
        end = end + DUMP_STEP < arena.undumped_end ? end + DUMP_STEP : arena.undumped_end;
        arena.undumped_start = end;
    } else {
        end = arena.undumped_end;
        arena.undumped_end = first;
    }
    madvise(arena.base + first * ARENA_UNIT, (end - first) * ARENA_UNIT, MADV_DODUMP);
}

static void *claim_units(size_t first, size_t count)
{
    include_in_dumps(first, first + count);
    for (size_t unit = first; unit < first + count; unit++)
        arena.users[unit] = 1;
    arena.free_count -= count;
    return arena.base + first * ARENA_UNIT;
}

static void leave_unit(size_t unit)
{
    if (--arena.users[unit] > 0)
        return;

    arena.free_count++;
    if (unit < arena.lowest_free)
        arena.lowest_free = unit;
}

void arena_start(struct journal *journal, size_t size)
{
    arena.base = (char *)journal;
    arena.users = (uint16_t *)(journal + 1);
    arena.unit_count = size / ARENA_UNIT;
    arena.free_count = arena.unit_count;
    arena.undumped_end = arena.unit_count;
    madvise(journal, size, MADV_DONTDUMP);
    claim_units(0, units_for(sizeof *journal + arena.unit_count * sizeof *arena.users));
}

size_t arena_room(void)
{
    return arena.free_count * ARENA_UNIT;
}

/* The lowest, since a page that was used before costs nothing to touch. */
void *arena_take_unit(void)
{
    if (arena.free_count == 0)
        return NULL;

    while (arena.users[arena.lowest_free])
        arena.lowest_free++;
    return claim_units(arena.lowest_free, 1);
}

void arena_give_unit(void *unit)
{
    leave_unit(unit_of(unit));
}

/* From the top, where single units do not break up the space. */
static void *take_run(size_t count)
{
    size_t found = 0;
    for (size_t unit = arena.unit_count; unit-- > arena.lowest_free;) {
        found = arena.users[unit] ? 0 : found + 1;
        if (found == count)
            return claim_units(unit, count);
    }
    return NULL;
}

static void *take_piece(struct cursor *cursor, size_t size)
{
    if (cursor->left < size) {
        void *unit = arena_take_unit();
        if (!unit)
            return NULL;
        if (cursor->unit)
            leave_unit(cursor->unit);
        *cursor = (struct cursor){unit_of(unit), ARENA_UNIT};
    }

    char *piece = arena.base + (cursor->unit + 1) * ARENA_UNIT - cursor->left;
    cursor->left -= size;
    arena.users[cursor->unit]++;
    return piece;
}

/* Cells come in powers of two, and rank 0 is the smallest. */
static int cell_rank(size_t size)
{
    size_t beyond_smallest = size > 0 ? (size - 1) >> SMALLEST_CELL_BITS : 0;
    return beyond_smallest ? 64 - __builtin_clzll(beyond_smallest) : 0;
}

void *arena_take_cell(size_t size)
{
    if (size > ARENA_LARGEST_CELL)
        return NULL;

    int rank = cell_rank(size);
    struct free_cell *cell = arena.free_cells[rank];
    if (cell)
        arena.free_cells[rank] = cell->next;
    else
        cell = take_piece(&arena.cell_cursor, (size_t)1 << (rank + SMALLEST_CELL_BITS));
    return cell ? memset(cell, 0, size) : NULL;
}

void arena_give_cell(void *cell, size_t size)
{
    if (!cell)
        return;

    struct free_cell **list = &arena.free_cells[cell_rank(size)];
    ((struct free_cell *)cell)->next = *list;
    *list = cell;
}

static size_t block_span(size_t size)
{
    return (sizeof(struct block) + size + _Alignof(struct block) - 1) & -_Alignof(struct block);
}

struct block *arena_take_block(size_t size, enum lifetime lifetime, struct block **list)
{
    if (size > session.budget)
        return NULL;

    size_t span = block_span(size);
    struct block *block = span <= LARGEST_SHARING_BLOCK
                              ? take_piece(&arena.block_cursors[lifetime], span)
                              : take_run(units_for(span));
    if (block) {
        block->next = *list;
        block->size = size;
        *list = block;
    }
    return block;
}

void arena_give_blocks(struct block **from)
{
    for (const struct block *block = *from; block; block = block->next) {
        for (size_t i = 0; i < units_for(block_span(block->size)); i++)
            leave_unit(unit_of(block) + i);
    }
    *from = NULL;
}

void arena_move_blocks(struct block **from, struct block **to)
{
    while (*from) {
        struct block *block = *from;
        *from = block->next;
        block->next = *to;
        *to = block;
    }
}
