#include "api/cuda/capture/entries.h"

#include <dlfcn.h>

#include "api/cuda/capture/hooks.h"
#include "collector/audit/real_loader.h"
#include "collector/recorder/calls/start.h"
#include "collector/recorder/entry/symbol_lookup.h"

enum entry_index {
#define ENTRY(name, ...) INDEX_##name,
#include "api/cuda/capture/driver_functions.def"
    ENTRY_COUNT
};

static struct entry entries[ENTRY_COUNT];

/* Under the audit library the driver's own name leads back to the recorder. */
driver_function *cuda_find_function(const char *name)
{
    static void *_Atomic driver;
    if (!driver)
        driver =
            dlopen(REAL_CUDA_NAME, RTLD_LAZY | RTLD_NOLOAD) ?: dlopen(CUDA_DRIVER_NAME, RTLD_LAZY);

    void *function = driver ? symbol_look_up_plainly(driver, name) : NULL;
    if (!function)
        dlerror();
    return function;
}

static __attribute__((noinline)) int enter(struct entry *entry, struct driver_call *call)
{
    if (!entry->real)
        entry->real = cuda_find_function(entry->name);
    call->entry = entry;
    if (entry->run == hook_look_up)
        return hook_look_up(call);

    call->thread = entry->real ? thread_enter(recorder_thread()) : NULL;
    if (!call->thread)
        return forward(call);

    call->frame = call->thread->nesting.wrapper;
    int status = entry->run(call);
    if (thread_is_current(call->thread))
        thread_leave(call->thread);
    return status;
}

/* clang-format off */
#define ENTRY(name, ...) \
    static int stand_in_##name(DRIVER_PARAMETERS) \
    { \
        struct driver_call call = {{a, b, c, d, e, f, g, h, i, j, k, l}, \
                                   .caller = __builtin_return_address(0)}; \
        return enter(&entries[INDEX_##name], &call); \
    } \
    __attribute__((visibility("default"), alias("stand_in_" #name))) driver_function name;
#include "api/cuda/capture/driver_functions.def"

static struct entry entries[ENTRY_COUNT] = {
#define ENTRY(name, base, since, run, is_per_thread) \
    {#name, #base, since, is_per_thread, hook_##run, .stand_in = stand_in_##name},
#include "api/cuda/capture/driver_functions.def"
};
/* clang-format on */

static struct entry *find_exported(const char *name)
{
    for (int i = 0; name[0] == 'c' && name[1] == 'u' && i < ENTRY_COUNT; i++) {
        if (strcmp(entries[i].name, name) == 0)
            return &entries[i];
    }
    return NULL;
}

bool entries_have(const char *name)
{
    return find_exported(name) != NULL;
}

void *entries_stand_in(const char *name, void *real)
{
    struct entry *entry = find_exported(name);
    if (real == entry->stand_in)
        return cuda_find_function(name) ? real : NULL;

    /* Another library may have a function of that name, as a profiler's wrapper has. */
    return real && real == cuda_find_function(name) ? entry->stand_in : real;
}

/* The newest entry that the version has, for the thread's own stream if that is wanted and exists.
 */
static struct entry *find_by_version(const char *base, int version, bool wants_per_thread)
{
    struct entry *found = NULL;
    for (int i = 0; i < ENTRY_COUNT; i++) {
        struct entry *entry = &entries[i];
        if (entry->since <= version && (wants_per_thread || !entry->is_per_thread) &&
            (!found || entry->since >= found->since) && strcmp(entry->base, base) == 0)
            found = entry;
    }
    return found;
}

int hook_look_up(struct driver_call *call)
{
    int status = forward(call);
    driver_function **function = (driver_function **)call->words[1];
    if (status != 0 || !*function)
        return status;

    struct entry *entry = find_by_version((const char *)call->words[0], (int)call->words[2],
                                          call->words[3] & LOOK_UP_PER_THREAD_STREAM);
    if (entry && *function != entry->stand_in) {
        entry->real = *function;
        *function = entry->stand_in;
    }
    return status;
}
