#include "api/cuda/export/c/calls.h"

#include <inttypes.h>

#include "api/cuda/export/c/launch.h"
#include "api/cuda/export/c/statements.h"
#include "api/cuda/export/plan/calls.h"
#include "api/cuda/export/plan/code.h"
#include "api/cuda/table/calls.h"
#include "export/c/arguments.h"
#include "export/c/data.h"
#include "export/listing/constants.h"

typedef void call_writer(struct listing *listing, const struct call *call);

static const char *handle_of(struct listing *listing, const struct call *call,
                             enum api_meaning meaning, enum object_kind kind)
{
    return c_handle(listing, call_value(call, meaning), kind);
}

static const char *size_of(struct listing *listing, const struct call *call)
{
    return listing_counter(listing, call_value(call, MEANS_SIZE)->number);
}

/* ---- Contexts, streams and events */

static void wait_for_all(struct listing *listing, const struct call *call)
{
    driver_call(listing, call, "cuCtxSynchronize", "%s", "");
}

static void set_limit(struct listing *listing, const struct call *call)
{
    driver_call(listing, call, "cuCtxSetLimit", "(CUlimit)%u, %" PRIu64,
                (unsigned)call->arguments[cuCtxSetLimit_limit].number,
                call->arguments[cuCtxSetLimit_value].number);
}

static void create_stream(struct listing *listing, const struct call *call)
{
    driver_call(listing, call, "cuStreamCreate", "&%s, %s",
                driver_result(listing, call, &call->result, OBJECT_QUEUE),
                call->arguments[cuStreamCreate_flags].number ? "CU_STREAM_NON_BLOCKING" : "0");
}

static void wait_for_stream(struct listing *listing, const struct call *call)
{
    driver_call(listing, call, "cuStreamSynchronize", "%s", driver_stream(listing, call));
}

static void record_event(struct listing *listing, const struct call *call)
{
    const char *event =
        driver_result(listing, call, call_value(call, MEANS_NEW_EVENT), OBJECT_EVENT);
    listing_line(listing, "CALL(cuEventCreate, &%s, CU_EVENT_DISABLE_TIMING);", event);
    driver_call(listing, call, "cuEventRecord", "%s, %s", event, driver_stream(listing, call));
}

static void await_event(struct listing *listing, const struct call *call)
{
    const struct variable *event =
        made_variable(listing, value_item(call_value(call, MEANS_WAIT_LIST), 0));
    if (event && call->id == CALL_cuStreamWaitEvent)
        driver_call(listing, call, "cuStreamWaitEvent", "%s, %s, 0", driver_stream(listing, call),
                    event->name);
    else if (event)
        driver_call(listing, call, "cuEventSynchronize", "%s", event->name);
}

/* ---- Memory */

static void allocate(struct listing *listing, const struct call *call)
{
    struct variable *made = variable_of(&listing->variables, call->result.object);
    if (made && made->object->guarded) {
        listing->needs |= NEEDS_GUARD;
        listing_line(listing, "%s = before_guard_page(%s);", c_target(listing, made),
                     size_of(listing, call));
        listing_assign(listing, made);
        return;
    }

    driver_call(listing, call, "cuMemAlloc", "&%s, %s",
                driver_result(listing, call, &call->result, OBJECT_SVM), size_of(listing, call));
}

static void free_memory(struct listing *listing, const struct call *call)
{
    const struct value *pointer = call_value(call, MEANS_MEMORY);
    const struct variable *memory = made_variable(listing, pointer);
    if (memory && memory->object->guarded && call->status == 0) {
        listing->needs |= NEEDS_GUARDED_FREE;
        listing_line(listing, "free_with_pages(%s, %" PRIu64 ");", memory->name,
                     memory->object->size);
        return;
    }

    driver_call(listing, call, "cuMemFree", "%s", driver_address(listing, pointer));
}

static const char *side_of(struct listing *listing, const struct value *pointer)
{
    return pointer_is_on_host(listing, pointer) ? c_pointer(listing, pointer)
                                                : driver_address(listing, pointer);
}

/* `to` and `from` are the call's own pointers, or a row of each. */
static void copy_bytes(struct listing *listing, const struct call *call, const char *to,
                       const char *from, const char *size)
{
    bool is_plain = !call_stream(listing, call);
    const char *function =
        listing_format(listing, "cuMemcpy%cto%c%s",
                       pointer_is_on_host(listing, call_value(call, MEANS_FROM)) ? 'H' : 'D',
                       pointer_is_on_host(listing, call_value(call, MEANS_TO)) ? 'H' : 'D',
                       is_plain ? "" : "Async");
    driver_call(listing, call, function, "%s, %s, %s%s%s", to, from, size, is_plain ? "" : ", ",
                is_plain ? "" : driver_stream(listing, call));
}

static void wait_if_blocking(struct listing *listing, const struct call *call)
{
    if (call_blocks(call) && call_stream(listing, call))
        wait_for_stream(listing, call);
}

static void copy(struct listing *listing, const struct call *call)
{
    copy_bytes(listing, call, side_of(listing, call_value(call, MEANS_TO)),
               side_of(listing, call_value(call, MEANS_FROM)), size_of(listing, call));
    wait_if_blocking(listing, call);
}

static const char *row_of(struct listing *listing, const struct value *pointer, uint64_t pitch,
                          uint64_t slice)
{
    return listing_format(listing, "%s(%s) + y * %" PRIu64 " + z * %" PRIu64,
                          pointer_is_on_host(listing, pointer) ? "(char *)" : "",
                          side_of(listing, pointer), pitch, slice);
}

static void copy_rows(struct listing *listing, const struct call *call)
{
    struct rows rows = rows_of(call);
    listing_line(listing, "for (size_t z = 0; z < %" PRIu64 "; z++)", rows.depth);
    listing_line(listing, "for (size_t y = 0; y < %" PRIu64 "; y++)", rows.height);

    size_t start = listing->step->len;
    copy_bytes(listing, call,
               row_of(listing, call_value(call, MEANS_TO), rows.to_pitch, rows.to_slice),
               row_of(listing, call_value(call, MEANS_FROM), rows.from_pitch, rows.from_slice),
               listing_counter(listing, rows.width));
    driver_enclose(listing, start);
    wait_if_blocking(listing, call);
}

static void fill(struct listing *listing, const struct call *call)
{
    unsigned size = 0;
    uint32_t pattern = fill_pattern(call, &size);
    driver_call(listing, call, listing_format(listing, "cuMemsetD%uAsync", CHAR_BIT * size),
                "%s, %#x, %" PRIu64 ", %s", driver_address(listing, call_value(call, MEANS_TO)),
                pattern, call_value(call, MEANS_SIZE)->number / size, driver_stream(listing, call));
}

static void fill_rows(struct listing *listing, const struct call *call)
{
    unsigned size = 0;
    uint32_t pattern = fill_pattern(call, &size);
    struct rows rows = rows_of(call);
    driver_call(listing, call, listing_format(listing, "cuMemsetD2D%uAsync", CHAR_BIT * size),
                "%s, %" PRIu64 ", %#x, %" PRIu64 ", %" PRIu64 ", %s",
                driver_address(listing, call_value(call, MEANS_TO)), rows.to_pitch, pattern,
                rows.width / size, rows.height, driver_stream(listing, call));
}

/* ---- Modules */

static const char *own_kernels(struct listing *listing, GBytes *source)
{
    bool is_new = false;
    constant_name(listing, "kernels", "source", source, &is_new);
    if (is_new)
        g_string_append_printf(listing->constants, "\n%s", (char *)g_bytes_get_data(source, NULL));

    listing->needs |= NEEDS_OWN_KERNELS;
    return "fatbinData";
}

static const char *image_of(struct listing *listing, const struct call *load)
{
    g_autoptr(GBytes) code = code_of(load);
    if (code_form_of(load) == CODE_SOURCE)
        return own_kernels(listing, code);
    if (code_form_of(load) == CODE_PTX)
        return c_named_string(listing, "ptx", code);

    const char *file = code_file(listing, load);
    if (file) {
        listing->needs |= C_READ_FILE;
        return listing_format(listing, "read_file(\"%s\", %zu)", file, g_bytes_get_size(code));
    }

    struct elements bytes = elements_of(unsigned_type(1), code);
    return c_table(listing, "binary", &bytes, code);
}

static void load_module(struct listing *listing, const struct call *call)
{
    const char *image = image_of(listing, call);
    driver_call(listing, call, "cuModuleLoadData", "&%s, %s",
                driver_result(listing, call, &call->result, OBJECT_PROGRAM), image);
}

static void unload_module(struct listing *listing, const struct call *call)
{
    driver_call(listing, call, "cuModuleUnload", "%s",
                handle_of(listing, call, MEANS_PROGRAM, OBJECT_PROGRAM));
}

static void find_in_module(struct listing *listing, const struct call *call)
{
    enum object_kind kind = call_api(call)->result_kind;
    driver_call(listing, call, call_api(call)->name, "&%s, %s%s, %s",
                driver_result(listing, call, &call->result, kind),
                kind == OBJECT_SVM ? "NULL, " : "",
                handle_of(listing, call, MEANS_PROGRAM, OBJECT_PROGRAM),
                c_string(listing, "symbol", call_value(call, MEANS_NAME)->bytes));
}

static void set_attribute(struct listing *listing, const struct call *call)
{
    driver_call(listing, call, "cuFuncSetAttribute", "%s, (CUfunction_attribute)%u, %d",
                handle_of(listing, call, MEANS_KERNEL, OBJECT_KERNEL),
                (unsigned)call->arguments[cuFuncSetAttribute_attribute].number,
                (int)call->arguments[cuFuncSetAttribute_value].number);
}

/* As in a replay, the end of a context or a stream only waits for its work. */
static call_writer *const writers[AFTER_CUDA_CALLS] = {
    [CALL_cuCtxDestroy] = wait_for_all,
    [CALL_cuCtxSetLimit] = set_limit,
    [CALL_cuCtxSynchronize] = wait_for_all,
    [CALL_cuStreamCreate] = create_stream,
    [CALL_cuStreamDestroy] = wait_for_stream,
    [CALL_cuStreamSynchronize] = wait_for_stream,
    [CALL_cuEventRecord] = record_event,
    [CALL_cuStreamWaitEvent] = await_event,
    [CALL_cuEventSynchronize] = await_event,
    [CALL_cuMemAlloc] = allocate,
    [CALL_cuMemAllocAsync] = allocate,
    [CALL_cuMemAllocManaged] = allocate,
    [CALL_cuMemHostAlloc] = allocate,
    [CALL_cuMemMap] = allocate,
    [CALL_cuMemFree] = free_memory,
    [CALL_cuMemFreeAsync] = free_memory,
    [CALL_cuMemcpy] = copy,
    [CALL_cuMemcpy3D] = copy_rows,
    [CALL_cuMemset] = fill,
    [CALL_cuMemset2D] = fill_rows,
    [CALL_cuModuleLoadData] = load_module,
    [CALL_cuModuleUnload] = unload_module,
    [CALL_cuModuleGetFunction] = find_in_module,
    [CALL_cuModuleGetGlobal] = find_in_module,
    [CALL_cuFuncSetAttribute] = set_attribute,
    [CALL_cuLaunchKernel] = cuda_c_write_launch,
};

void cuda_c_write_call(struct listing *listing, const struct call *call)
{
    if (call_is_idle(listing, call))
        return;

    if (writers[call->id])
        writers[call->id](listing, call);
    else if (!listing->obstacle)
        listing->obstacle = error_new(ERROR_INVALID,
                                      "a call of %s cannot be written as a program; `crashtool "
                                      "minimize` drops it if the fault does not need it",
                                      call_api(call)->name);
}
