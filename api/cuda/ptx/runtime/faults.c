#include "api/cuda/ptx/runtime/faults.h"

#include <inttypes.h>

#include "api/cuda/ptx/runtime/allocations.h"
#include "api/cuda/ptx/runtime/barriers.h"
#include "api/cuda/ptx/runtime/explanation.h"
#include "api/cuda/ptx/runtime/history.h"
#include "api/cuda/ptx/runtime/races.h"
#include "api/cuda/ptx/runtime/scheduler.h"
#include "api/cuda/ptx/runtime/settings.h"
#include "api/cuda/ptx/runtime/telling.h"
#include "api/cuda/table/check_settings.h"
#include "api/cuda/table/driver_types.h"

/* How far beside its memory a GPU mostly lets an access be. */
enum {
    GPU_PAGE = 2 << 20,
    NEAR_GLOBAL = 4096,
    NEAR_SHARED = 1024,
    NEAR_LOCAL = 256,
    WIDEST_ACCESS = 64,
};

const struct region *faults_origin_of(uint64_t address)
{
    const struct allocation *allocation = allocation_at(address);
    return allocation && allocation->kind != ALLOCATED_AS_RANGE ? &allocation->region : NULL;
}

static bool lies_in(struct region region, uint64_t address, uint64_t size)
{
    return address - region.start < region.size && size <= region.size - (address - region.start);
}

static bool is_parameter(const struct running_launch *launch, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < launch->kernel->parameters.count; i++) {
        if (lies_in((struct region){(uint64_t)launch->parameters[i],
                                    launch->kernel->parameters.items[i].size},
                    address, size))
            return true;
    }
    return false;
}

static bool is_on_stack(struct thread_of_block *thread, uint64_t address, uint64_t size)
{
    return lies_in((struct region){(uint64_t)running(thread)->stack, THREAD_STACK_SIZE}, address,
                   size);
}

void *faults_find(struct thread_of_block *thread, uint64_t address, uint64_t size)
{
    const struct block_of_grid *block = thread->block;
    struct region shared = {SHARED_WINDOW,
                            block->dynamic.start + block->dynamic.size - SHARED_WINDOW};
    if (lies_in(shared, address, size))
        return block->shared + (address - SHARED_WINDOW);

    bool is_own = allocations_hold(address, size) || is_on_stack(thread, address, size) ||
                  is_parameter(launch_of(thread), address, size);
    return is_own ? (void *)address : NULL;
}

/* ---- Telling */

static const char *space_name(struct thread_of_block *thread, const struct ptx_site *site,
                              uint64_t address, const struct region *origin)
{
    uint64_t known = origin ? origin->start : address;
    if (site->space == PTX_SHARED || known - SHARED_WINDOW <= UINT32_MAX)
        return "shared";
    if (site->space == PTX_LOCAL || is_on_stack(thread, known, 1))
        return "local";
    return site->space == PTX_CONSTANT || site->space == PTX_PARAMETER ? "constant" : "global";
}

static uint64_t shown(uint64_t address)
{
    return address - SHARED_WINDOW <= UINT32_MAX ? address - SHARED_WINDOW : address;
}

static char *distance_text(uint64_t address, const struct region *origin)
{
    const struct allocation *near = allocation_near(address);
    struct region region = origin ? *origin
                           : near ? (struct region){near->region.start, near->size}
                                  : (struct region){0};
    if (!region.start || (!origin && address - SHARED_WINDOW <= UINT32_MAX))
        return g_strdup("");

    /* An address of shared memory has 32 bits, and wraps around. */
    if (region.start >= SHARED_WINDOW)
        address = SHARED_WINDOW + (int32_t)(address - SHARED_WINDOW);

    const char *which = origin              ? "the allocation that the pointer came from"
                        : near->region.size ? "the nearest allocation"
                                            : "a freed allocation";
    g_autofree char *distance =
        address < region.start ? g_strdup_printf("%" PRIu64 " bytes before", region.start - address)
        : address - region.start < region.size
            ? g_strdup("inside")
            : g_strdup_printf("%" PRIu64 " bytes after", address - region.start - region.size + 1);
    return g_strdup_printf(INDENT "and is %s %s at %#" PRIx64 " of size %" PRIu64 " bytes\n",
                           distance, which, shown(region.start), region.size);
}

/* A GPU maps whole pages. */
static bool shares_page(uint64_t address)
{
    const struct allocation *near = allocation_near(address);
    return near && near->region.size && near->region.start / GPU_PAGE <= address / GPU_PAGE &&
           address / GPU_PAGE <= (near->region.start + near->size - 1) / GPU_PAGE;
}

struct bad_access {
    struct thread_of_block *thread;
    uint64_t address;
    unsigned size;
    const struct region *origin;
    unsigned site;
    bool is_inside; /* but misaligned */
};

static void tell_access(const struct bad_access *access, typeof(tell_fault) *tell)
{
    struct thread_of_block *thread = access->thread;
    const struct region *origin = access->origin;
    const char *space = space_name(thread, site_of(thread, access->site), access->address, origin);
    g_autofree char *kind = access_text(thread, access->site, access->size);
    g_autofree char *what = g_strdup_printf("Invalid __%s__ %s", space, kind);

    g_autofree char *distance = distance_text(access->address, origin);
    g_autofree char *variable = origin ? variable_text(launch_of(thread), origin->start) : NULL;
    g_autofree char *explanation = explain_access(thread, access->site, access->address, origin);
    g_autofree char *details =
        g_strdup_printf(INDENT "Access to 0x%" PRIx64 " is %s%s\n%s%s%s", shown(access->address),
                        access->is_inside ? "misaligned" : "out of bounds",
                        shares_page(access->address) ? ", in a page that is mapped" : "", distance,
                        variable ?: "", explanation);
    tell(thread, access->site, what, details);
}

/* Frees the details, as it does not return. */
static void stop(struct thread_of_block *thread, unsigned site, const char *what, char *details,
                 int status)
{
    tell_fault(thread, site, what, details);
    g_free(details);
    scheduler_end_launch(running(thread), status);
}

/* ---- Accesses */

static bool lies_near(struct region region, uint64_t address, uint64_t reach)
{
    return lies_in((struct region){region.start - reach, region.size + 2 * reach}, address, 1);
}

static bool would_be_forgiven(const struct bad_access *access)
{
    const struct block_of_grid *block = access->thread->block;
    const struct region *origin = access->origin;
    if (access->address % access->size != 0 || access->size > WIDEST_ACCESS)
        return false;
    if (access->address - SHARED_WINDOW <= UINT32_MAX) {
        uint64_t used = launch_of(access->thread)->translation->shared_size + block->dynamic_size;
        uint64_t offset = access->address - SHARED_WINDOW;
        return offset < used + NEAR_SHARED || offset > UINT32_MAX - NEAR_SHARED;
    }
    if (origin && is_on_stack(access->thread, origin->start, 1))
        return lies_near(*origin, access->address, NEAR_LOCAL);
    return shares_page(access->address) ||
           (origin && lies_near(*origin, access->address, NEAR_GLOBAL));
}

/* As on a GPU it meets the allocation that lies there; where none does, it reads zeros. */
static void *forgive(const struct bad_access *access)
{
    static _Alignas(WIDEST_ACCESS) char nowhere[WIDEST_ACCESS];
    if (is_worth_telling(access->thread, access->site))
        tell_access(access, tell_mistake);
    return allocations_hold(access->address, access->size) ? (void *)access->address
                                                           : memset(nowhere, 0, sizeof nowhere);
}

static void watch(struct thread_of_block *thread, uint64_t address, unsigned size, unsigned site)
{
    if (thread->is_followed)
        history_note_access(thread, address, site);
    if (!check_settings()->checks_order)
        return;

    barriers_note_access(thread, site);
    if (address >= SHARED_WINDOW)
        races_note_access(thread, address - SHARED_WINDOW, size, site);
}

static void *place_of(struct thread_of_block *thread, uint64_t address, unsigned size,
                      const struct region *origin)
{
    if (origin && !lies_in(*origin, address, size))
        return NULL;
    return origin && address < SHARED_WINDOW ? (void *)address : faults_find(thread, address, size);
}

void *faults_reach(struct thread_of_block *thread, uint64_t address, unsigned size,
                   const struct region *origin, unsigned site)
{
    void *place = place_of(thread, address, size, origin);
    if (place && address % size == 0) {
        if (thread->is_watched)
            watch(thread, address, size, site);
        return place;
    }

    struct bad_access access = {thread, address, size, origin, site, place != NULL};
    if (check_settings()->forgives && would_be_forgiven(&access))
        return forgive(&access);
    if (!settings_include_thread(thread))
        scheduler_end_thread(running(thread));
    if (!origin && address < running(thread)->refused_size)
        stop(thread, site, STOP_FULL_HEAP, NULL, CODE_CUDA_ERROR_ILLEGAL_ADDRESS);

    tell_access(&access, tell_fault);
    scheduler_end_launch(running(thread), place ? CODE_CUDA_ERROR_MISALIGNED_ADDRESS
                                                : CODE_CUDA_ERROR_ILLEGAL_ADDRESS);
}

void fault_lack(struct thread_of_block *thread, const char *kind, const char *name)
{
    launch_of(thread)->lack = g_strdup_printf("lacks the %s %.80s", kind, name);
    scheduler_end_launch(running(thread), CODE_CUDA_ERROR_NOT_SUPPORTED);
}

void faults_stop(struct thread_of_block *thread, unsigned site)
{
    const struct ptx_site *known = site_of(thread, site);
    if (known->is_lacking)
        fault_lack(thread, "instruction", known->statement->name);

    if (!settings_include_thread(thread))
        scheduler_end_thread(running(thread));

    const char *name = known->statement->name;
    if (known->checks_stack)
        stop(thread, site, STOP_OVERFLOW, NULL, CODE_CUDA_ERROR_ILLEGAL_ADDRESS);
    if (g_str_has_prefix(name, "call") || g_str_has_prefix(name, "brx"))
        stop(thread, site, STOP_BAD_JUMP, NULL, CODE_CUDA_ERROR_INVALID_PC);
    stop(thread, site, STOP_TRAP, explain_branch(thread), CODE_CUDA_ERROR_LAUNCH_FAILED);
}
