/* The conditions that CUDA puts on calls. Each function gives the first that is broken, or NULL. */
#include "api/cuda/binary/fatbin.h"
#include "api/cuda/binary/module_code.h"
#include "api/cuda/binary/registers.h"
#include "api/cuda/parameters/entry.h"
#include "api/cuda/rules/own_rules.h"

/* These are the same on every device. */
enum {
    MOST_THREADS = 1024,
    DEEPEST_BLOCK = 64,
    TALLEST_GRID = 65535,
    DEFAULT_SHARED = 48 << 10,
    BLOCK_REGISTERS = 65536,
    REGISTER_STEP = 8, /* in which a thread gets them */
    THREAD_STEP = 128, /* four warps, one for each part of a multiprocessor */
    ATTRIBUTE_MOST_DYNAMIC_SHARED = 8,
};

/* ---- Launches */

static uint64_t side_of(const struct call *launch, int position, int side)
{
    return MIN(value_item(&launch->arguments[position], side)->number, UINT32_MAX);
}

static const char *sides_phrase(struct diagnosis_context *context, const struct call *launch,
                                int position)
{
    return phrase(context, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", side_of(launch, position, 0),
                  side_of(launch, position, 1), side_of(launch, position, 2));
}

static uint64_t count_threads(const struct call *launch)
{
    uint64_t count = 1;
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        count = MIN(count, UINT32_MAX) * side_of(launch, cuLaunchKernel_block, i);
    return count;
}

static const char *broken_shape(struct diagnosis_context *context, const struct call *call)
{
    const char *grid = sides_phrase(context, call, cuLaunchKernel_grid);
    const char *block = sides_phrase(context, call, cuLaunchKernel_block);
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        uint64_t blocks = side_of(call, cuLaunchKernel_grid, i);
        int most = i == 0 ? INT32_MAX : TALLEST_GRID;
        if (blocks == 0)
            return phrase(context, "the grid is %s, and no side of it may be 0", grid);
        if (blocks > (uint64_t)most)
            return phrase(context, "the grid is %s, and its %c may be %d at most", grid, "xyz"[i],
                          most);
    }

    if (count_threads(call) == 0)
        return phrase(context, "the block is %s, and no side of it may be 0", block);
    if (count_threads(call) > MOST_THREADS)
        return phrase(context, "a block of %s has %" PRIu64 " threads, over the limit of %d", block,
                      count_threads(call), MOST_THREADS);
    if (side_of(call, cuLaunchKernel_block, 2) > DEEPEST_BLOCK)
        return phrase(context, "the block is %s, and its z may be %d at most", block,
                      DEEPEST_BLOCK);
    return NULL;
}

static const struct call *find_shared_setting(const struct diagnosis_context *context,
                                              const struct call *launch)
{
    for (size_t i = trace_call_index(context->trace, launch->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (call->id == CALL_cuFuncSetAttribute && call->status == 0 &&
            call->arguments[cuFuncSetAttribute_attribute].number == ATTRIBUTE_MOST_DYNAMIC_SHARED &&
            g_strcmp0(call_kernel_name(context->trace, call),
                      call_kernel_name(context->trace, launch)) == 0)
            return call;
    }
    return NULL;
}

static const char *broken_shared_size(struct diagnosis_context *context, const struct call *call)
{
    const struct call *setting = find_shared_setting(context, call);
    uint64_t wanted = call->arguments[cuLaunchKernel_shared].number;
    uint64_t most = setting ? setting->arguments[cuFuncSetAttribute_value].number : DEFAULT_SHARED;
    if (wanted <= most)
        return NULL;

    return phrase(context, "it asks for %s of dynamic shared memory, over the %s that %s",
                  size_phrase(context, wanted), size_phrase(context, most),
                  setting
                      ? phrase(context, "%s allows", call_phrase(context, setting))
                      : "a kernel has unless its attribute MaxDynamicSharedMemorySize is raised");
}

static const char *broken_register_count(struct diagnosis_context *context, const struct call *call,
                                         const struct kernel_entry *entry)
{
    GBytes *image = entry->load ? call_value(entry->load, MEANS_BINARY)->bytes : NULL;
    g_autoptr(GBytes) cubin = image ? image_last_cubin(image) : NULL;
    uint64_t count = cubin && entry->symbol ? cubin_registers(cubin, entry->symbol) : 0;
    uint64_t taken = (count + REGISTER_STEP - 1) / REGISTER_STEP * REGISTER_STEP;
    uint64_t most = count ? BLOCK_REGISTERS / taken / THREAD_STEP * THREAD_STEP : MOST_THREADS;
    if (count_threads(call) <= most)
        return NULL;

    return phrase(context,
                  "the kernel takes %" PRIu64
                  " registers for each thread and a block has %d, so it may have %" PRIu64
                  " threads, not %" PRIu64 "; use smaller blocks, or __launch_bounds__",
                  count, BLOCK_REGISTERS, most, count_threads(call));
}

static const char *broken_launch(struct diagnosis_context *context, const struct call *call)
{
    REQUIRE(broken_shape(context, call));
    REQUIRE(broken_shared_size(context, call));

    SCOPED(launch) launch = {0};
    if (!model_launch(context->model, call, &launch))
        return NULL;

    SCOPED(kernel_entry) entry = kernel_entry_of(context->model, &launch);
    uint64_t threads = count_threads(call);
    if (entry.most_threads && threads > entry.most_threads)
        return phrase(context,
                      "a block has %" PRIu64 " threads, over the %" PRIu64
                      " of the kernel's __launch_bounds__",
                      threads, entry.most_threads);
    if (entry.required_threads && threads != entry.required_threads)
        return phrase(context,
                      "a block has %" PRIu64 " threads, and the kernel was compiled for %" PRIu64,
                      threads, entry.required_threads);
    return broken_register_count(context, call, &entry);
}

/* ---- Memory */

static const char *broken_pointer(struct diagnosis_context *context, const struct call *call,
                                  enum api_meaning meaning, const char *role)
{
    const struct value *pointer = call_value(call, meaning);
    if (trace_object_kind(context->trace, pointer->object) != OBJECT_SVM)
        return NULL;

    const struct call *release = model_ended_by(context->model, pointer->object, call->began);
    uint64_t size = memory_size(context, pointer->object);
    uint64_t wanted = call_value(call, MEANS_SIZE)->number ?: pointer->size;
    if (release)
        return phrase(context, "%s, %s, was freed by %s", role,
                      object_phrase(context, pointer->object), call_phrase(context, release));
    if (call_has(call, EFFECT_FREE))
        return pointer->number ? phrase(context, "the address lies %s into %s, not at its start",
                                        size_phrase(context, pointer->number),
                                        object_phrase(context, pointer->object))
                               : NULL;

    const struct call *maker = model_object(context->model, pointer->object)->maker;
    if (!maker || maker->id == CALL_cuMemMap || wanted <= size - MIN(size, pointer->number))
        return NULL;
    return phrase(context, "it takes %s at offset %" PRIu64 " of %s, which has %s from %s",
                  size_phrase(context, wanted), pointer->number, role, size_phrase(context, size),
                  call_phrase(context, maker));
}

/* ---- Names */

static const char *broken_name(struct diagnosis_context *context, const struct call *call)
{
    const struct call *load =
        model_object(context->model, call_value(call, MEANS_PROGRAM)->object)->maker;
    g_autofree char *name = value_text(call_value(call, MEANS_NAME));
    g_autofree char *ptx = load ? module_ptx(load) : NULL;
    if (!name)
        return NULL;

    g_autofree char *mangled = g_strdup_printf(".entry _Z%zu%s", strlen(name), name);
    return phrase(context, "the module has nothing named `%s`%s", name,
                  ptx && strstr(ptx, mangled)
                      ? ", as C++ has mangled that kernel's name; declare it extern \"C\""
                      : "");
}

/* The driver checks all of these, so a call that it took breaks none. */
const char *cuda_broken_condition(struct diagnosis_context *context, const struct call *call)
{
    if (call->status == 0 || cuda_status_is_sticky(call->status))
        return NULL;
    if (call->id == CALL_cuLaunchKernel)
        return broken_launch(context, call);
    if (call->status == CODE_CUDA_ERROR_NOT_FOUND)
        return broken_name(context, call);

    REQUIRE(broken_pointer(context, call, MEANS_TO, "its destination"));
    REQUIRE(broken_pointer(context, call, MEANS_FROM, "its source"));
    return broken_pointer(context, call, MEANS_MEMORY, "its memory");
}
