#include "api/cuda/ptx/runtime/allocations.h"

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE ((uint64_t)2 << 20)
#define LARGEST ((uint64_t)1 << 40)

enum {
    ALIGNMENT = 512
};

static GTree *allocations;
static GHashTable *placed_pages; /* mapped for addresses that were asked for */
static uint64_t lowest_address = UINT64_MAX;
static uint64_t highest_address;

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static uint64_t map(uint64_t address, uint64_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
    void *mapped = mmap((void *)address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return mapped == MAP_FAILED ? 0 : (uint64_t)mapped;
}

static bool place_at(uint64_t address, uint64_t size)
{
    for (uint64_t page = address / PAGE * PAGE; page < address + size; page += PAGE) {
        if (!g_hash_table_contains(placed_pages, GSIZE_TO_POINTER(page)) &&
            (!page || map(page, PAGE) != page))
            return false;
        g_hash_table_add(placed_pages, GSIZE_TO_POINTER(page));
    }
    return !allocation_at(address) && !allocation_at(address + size - 1);
}

/* No address is used twice, and none follows another at once, so each stray access shows. */
static uint64_t place_anywhere(uint64_t size)
{
    static uint64_t next;
    static uint64_t end;
    uint64_t span = round_up(size, ALIGNMENT) + ALIGNMENT;
    if (span > end - next) {
        uint64_t more = round_up(span, PAGE);
        uint64_t start = map(0, more);
        if (!start)
            return 0;
        next = start;
        end = start + more;
    }
    next += span;
    return next - span;
}

static struct allocation *at_or_before(uint64_t address)
{
    GTreeNode *above =
        allocations ? g_tree_upper_bound(allocations, GSIZE_TO_POINTER(address)) : NULL;
    GTreeNode *node = above         ? g_tree_node_previous(above)
                      : allocations ? g_tree_node_last(allocations)
                                    : NULL;
    return node ? g_tree_node_value(node) : NULL;
}

static void forget_freed(uint64_t start, uint64_t size)
{
    for (struct allocation *old; (old = at_or_before(start + size - 1)) &&
                                 old->region.start >= start && !old->region.size;) {
        g_tree_remove(allocations, GSIZE_TO_POINTER(old->region.start));
        g_free(old);
    }
}

struct allocation *allocation_new(uint64_t wanted, uint64_t size, enum allocation_kind kind)
{
    if (!allocations) {
        allocations = g_tree_new(compare_addresses);
        placed_pages = g_hash_table_new(NULL, NULL);
    }
    if (size == 0 || size > LARGEST || wanted > UINT64_MAX - 2 * LARGEST)
        return NULL;

    bool is_placed = kind == ALLOCATED_BY_APPLICATION || (wanted && place_at(wanted, size));
    uint64_t start = is_placed ? wanted : place_anywhere(size);
    if (!start)
        return NULL;

    forget_freed(start, size);
    struct allocation *allocation = g_new(struct allocation, 1);
    *allocation = (struct allocation){{start, size}, size, kind};
    g_tree_insert(allocations, GSIZE_TO_POINTER(start), allocation);
    lowest_address = MIN(lowest_address, start);
    highest_address = MAX(highest_address, start + size);
    return allocation;
}

void allocation_free(struct allocation *allocation)
{
    uint64_t page = getpagesize();
    uint64_t start = round_up(allocation->region.start, page);
    uint64_t end = (allocation->region.start + allocation->size) / page * page;
    if (start < end && allocation->kind != ALLOCATED_BY_APPLICATION)
        madvise((void *)start, end - start, MADV_DONTNEED);
    allocation->region.size = 0;
}

struct allocation *allocation_at(uint64_t address)
{
    struct allocation *allocation = at_or_before(address);
    return allocation && address - allocation->region.start < allocation->region.size ? allocation
                                                                                      : NULL;
}

const struct allocation *allocation_near(uint64_t address)
{
    const struct allocation *before = at_or_before(address);
    GTreeNode *node =
        allocations ? g_tree_upper_bound(allocations, GSIZE_TO_POINTER(address)) : NULL;
    const struct allocation *after = node ? g_tree_node_value(node) : NULL;
    if (!before || !after || address - before->region.start < before->size)
        return before ?: after;
    return address - before->region.start - before->size <= after->region.start - address ? before
                                                                                          : after;
}

bool allocations_hold(uint64_t address, uint64_t size)
{
    const struct allocation *allocation = allocation_at(address);
    uint64_t left = allocation ? allocation->region.start + allocation->size - address : 0;
    if (!allocation || size <= left)
        return allocation != NULL;
    return allocation->kind == ALLOCATED_AS_RANGE && allocations_hold(address + left, size - left);
}

void allocations_bounds(uint64_t *lowest, uint64_t *highest)
{
    *lowest = lowest_address;
    *highest = highest_address;
}
