#include "api/cuda/worker/memory.h"

#include <glib.h>

/* The driver maps device memory in pieces of this size, and packs small allocations into them. */
#define PAGE ((word)2 << 20)

enum placement {
    PLACED_BY_DRIVER,
    PLACED_IN_PAGES,
    PLACED_IN_POOL,  /* which keeps its pages */
    PLACED_IN_RANGE, /* that goes on in the next */
    PLACED_ON_HOST,
};

struct allocation {
    word address;
    word size;
    enum placement placement;
};

/* Pages that were mapped together. */
struct span {
    word address;
    word size;
    word physical;
    unsigned users;
};

static GMutex lock;
static GTree *allocations;
static GTree *spans;

static int compare_words(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static GMutexLocker *lock_tables(void)
{
    cuda_enter();
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    if (!allocations) {
        allocations = g_tree_new_full(compare_words, NULL, NULL, g_free);
        spans = g_tree_new_full(compare_words, NULL, NULL, g_free);
    }
    return locker;
}

/* The last that starts at or before the address, or NULL. */
static void *at_or_before(GTree *tree, word address)
{
    GTreeNode *above = g_tree_upper_bound(tree, GSIZE_TO_POINTER(address));
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(tree);
    return node ? g_tree_node_value(node) : NULL;
}

/* ---- Pages */

static struct span *span_at(word address)
{
    struct span *span = at_or_before(spans, address);
    return span && address - span->address < span->size ? span : NULL;
}

static void unmap(const struct span *span)
{
    DRIVER(cuMemUnmap, span->address, span->size);
    if (span->physical)
        DRIVER(cuMemRelease, span->physical);
    DRIVER(cuMemAddressFree, span->address, span->size);
}

static struct span *map(word address, word size)
{
    struct cuda_physical_memory physical = {
        PHYSICAL_PINNED, 0, LOCATION_DEVICE, cuda_device_number(), {0}};
    struct cuda_memory_access access = {LOCATION_DEVICE, cuda_device_number(),
                                        ACCESS_READ_AND_WRITE};
    struct span span = {.size = size};
    if (DRIVER(cuMemAddressReserve, &span.address, size, PAGE, address, 0) != 0)
        return NULL;

    if (span.address != address || DRIVER(cuMemCreate, &span.physical, size, &physical, 0) != 0 ||
        DRIVER(cuMemMap, address, size, 0, span.physical, 0) != 0 ||
        DRIVER(cuMemSetAccess, address, size, &access, 1) != 0) {
        unmap(&span);
        return NULL;
    }

    struct span *kept = g_memdup2(&span, sizeof span);
    g_tree_insert(spans, GSIZE_TO_POINTER(address), kept);
    return kept;
}

static void leave_pages(word address, word end)
{
    for (struct span *span; address < end && (span = span_at(address));) {
        address = span->address + span->size;
        if (--span->users == 0) {
            unmap(span);
            g_tree_remove(spans, GSIZE_TO_POINTER(span->address));
        }
    }
}

static bool take_pages(word address, word size)
{
    word start = address / PAGE * PAGE;
    word end = (address + size + PAGE - 1) / PAGE * PAGE;
    for (word at = start; at < end;) {
        GTreeNode *next = g_tree_upper_bound(spans, GSIZE_TO_POINTER(at));
        word limit = next ? MIN(end, GPOINTER_TO_SIZE(g_tree_node_key(next))) : end;
        struct span *span = span_at(at) ?: map(at, limit - at);
        if (!span) {
            leave_pages(start, at);
            return false;
        }
        span->users++;
        at = span->address + span->size;
    }
    return start < end;
}

/* ---- Allocations */

static word keep(word address, word size, enum placement placement, int status, int *to)
{
    struct allocation allocation = {address, size, placement};
    if (status == 0)
        g_tree_insert(allocations, GSIZE_TO_POINTER(address),
                      g_memdup2(&allocation, sizeof allocation));
    return cuda_made(address, status, to);
}

/* Where it lies elsewhere, the script moves the pointers to it. */
static word allocate(word address, word size, enum placement placement, int *status)
{
    g_autoptr(GMutexLocker) locker = lock_tables();
    if (cuda_find_function("ptxMemAllocAt")) {
        int code = DRIVER(ptxMemAllocAt, &address, size, placement == PLACED_IN_RANGE);
        return keep(address, size, PLACED_BY_DRIVER, code, status);
    }
    if (address && size && take_pages(address, size))
        return keep(address, size, placement, 0, status);

    int code = DRIVER(cuMemAlloc_v2, &address, size);
    return keep(address, size, PLACED_BY_DRIVER, code, status);
}

word memory_allocate(word address, word size, int *status)
{
    return allocate(address, size, PLACED_IN_PAGES, status);
}

word memory_allocate_pooled(word address, word size, int *status)
{
    return allocate(address, size, PLACED_IN_POOL, status);
}

word memory_map(word address, word size, int *status)
{
    return allocate(address, size, PLACED_IN_RANGE, status);
}

word memory_allocate_managed(word address, word size, int *status)
{
    if (cuda_find_function("ptxMemAllocAt"))
        return memory_allocate(address, size, status);

    g_autoptr(GMutexLocker) locker = lock_tables();
    int code = DRIVER(cuMemAllocManaged, &address, size, ATTACH_GLOBAL);
    return keep(address, size, PLACED_BY_DRIVER, code, status);
}

word memory_allocate_pinned(word address, word size, int *status)
{
    if (cuda_find_function("ptxMemAllocAt"))
        return memory_allocate(address, size, status);

    g_autoptr(GMutexLocker) locker = lock_tables();
    int code = DRIVER(cuMemHostAlloc, &address, size, HOST_PORTABLE_AND_MAPPED);
    return keep(address, size, PLACED_ON_HOST, code, status);
}

/* As the driver's own, it first waits for all work. */
int memory_free(word address)
{
    g_autoptr(GMutexLocker) locker = lock_tables();
    const struct allocation *found = g_tree_lookup(allocations, GSIZE_TO_POINTER(address));
    struct allocation allocation =
        found ? *found : (struct allocation){address, 0, PLACED_BY_DRIVER};
    g_tree_remove(allocations, GSIZE_TO_POINTER(address));
    if (allocation.placement == PLACED_BY_DRIVER)
        return DRIVER(cuMemFree_v2, address);
    if (allocation.placement == PLACED_ON_HOST)
        return DRIVER(cuMemFreeHost, address);

    int status = DRIVER(cuCtxSynchronize, 0);
    if (status == 0 && allocation.placement != PLACED_IN_POOL)
        leave_pages(address, address + allocation.size);
    return status;
}

bool memory_is_overrun(word address, word size)
{
    g_autoptr(GMutexLocker) locker = lock_tables();
    const struct allocation *allocation = at_or_before(allocations, address);
    word offset = allocation ? address - allocation->address : 0;
    return allocation && allocation->placement == PLACED_IN_PAGES && offset < allocation->size &&
           size > allocation->size - offset;
}
