#include "api/opencl/edit/edits.h"

#include <inttypes.h>

#include "api/opencl/table/calls.h"
#include "api/opencl/table/types.h"

/* ---- New calls */

static struct call *wait_for_queue(const struct value *queue)
{
    struct call *finish = call_new(CALL_clFinish);
    finish->arguments[clFinish_queue] = value_copy(queue);
    return finish;
}

static struct call *copy_to_region(const struct value *queue, struct value to, struct value from)
{
    struct call *copy = call_new(CALL_clEnqueueSVMMemcpy);
    copy->arguments[clEnqueueSVMMemcpy_queue] = value_copy(queue);
    copy->arguments[clEnqueueSVMMemcpy_blocking] = value_number(CL_TRUE);
    copy->arguments[clEnqueueSVMMemcpy_to] = to;
    copy->arguments[clEnqueueSVMMemcpy_from] = from;
    copy->arguments[clEnqueueSVMMemcpy_size] = value_number(from.size);
    copy->arguments[clEnqueueSVMMemcpy_wait_count] = value_number(0);
    return copy;
}

static struct call *make_plain_queue(const struct call *maker)
{
    struct call *call = call_new(CALL_clCreateCommandQueue);
    call->arguments[clCreateCommandQueue_context] = value_copy(call_value(maker, MEANS_CONTEXT));
    call->arguments[clCreateCommandQueue_device] = value_copy(call_argument(maker, "device"));
    call->arguments[clCreateCommandQueue_flags] = value_number(0);
    call->arguments[api_find_role(call->id, ROLE_STATUS)] = value_output();
    return call;
}

static struct call *make_kernel(const struct value *program, const char *name)
{
    struct call *call = call_new(CALL_clCreateKernel);
    call->arguments[clCreateKernel_program] = value_copy(program);
    call->arguments[clCreateKernel_name] = value_string(name);
    call->arguments[api_find_role(call->id, ROLE_STATUS)] = value_output();
    return call;
}

/* ---- Memory */

static void copy_host_memory(struct call *maker)
{
    struct value *flags = &maker->arguments[api_find_parameter(maker->id, "flags")];
    flags->number = (flags->number & ~CL_MEM_USE_HOST_PTR) | CL_MEM_COPY_HOST_PTR;
}

static struct call *detach_sub_buffer(const struct call *maker, const struct call *whole)
{
    const uint64_t access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    uint64_t flags = call_argument(maker, "flags")->number & access;
    const struct value *region = &maker->arguments[clCreateSubBuffer_region];

    struct call *call = call_new(CALL_clCreateBuffer);
    call->arguments[clCreateBuffer_context] = value_copy(call_value(whole, MEANS_CONTEXT));
    call->arguments[clCreateBuffer_flags] =
        value_number(flags ?: call_argument(whole, "flags")->number & access);
    call->arguments[clCreateBuffer_size] = value_number(value_item(region, 1)->number);
    call->arguments[api_find_role(call->id, ROLE_STATUS)] = value_output();
    return call;
}

static void pack_contents(struct call *maker)
{
    for (int i = 0; i < call_api(maker)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(maker)->parameters[i];
        struct value *value = &maker->arguments[i];
        if (g_str_has_suffix(parameter->name, "_pitch"))
            value->number = 0;

        if (parameter->role == ROLE_IMAGE_DESC && value->list.count == IMAGE_DESC_ITEMS) {
            value->list.items[IMAGE_ROW_PITCH].number = 0;
            value->list.items[IMAGE_SLICE_PITCH].number = 0;
        }
    }
}

/* ---- Ranges */

/* A null pointer stands for zeros. */
static struct value sizes_or_null(const uint64_t *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] != 0)
            return value_sizes(sizes, count);
    }
    return (struct value){0};
}

static bool set_range(struct call *launch, const struct range *range)
{
    if (launch->id != CALL_clEnqueueNDRangeKernel)
        return false;

    struct value *arguments = launch->arguments;
    size_t count = MIN(arguments[clEnqueueNDRangeKernel_dimensions].number, MAX_DIMENSIONS);
    value_replace(&arguments[clEnqueueNDRangeKernel_offset], sizes_or_null(range->offset, count));
    value_replace(&arguments[clEnqueueNDRangeKernel_global], value_sizes(range->global, count));
    value_replace(&arguments[clEnqueueNDRangeKernel_local], sizes_or_null(range->local, count));
    return true;
}

static void define_sizes(GString *prelude, const char *function, const uint64_t *sizes,
                         int dimensions, int beyond)
{
    g_string_append_printf(prelude, "#undef %s\n#define %s(d) ((size_t)(", function, function);
    for (int i = 0; i < dimensions; i++)
        g_string_append_printf(prelude, "(d) == %d ? %" PRIu64 "UL : ", i, sizes[i]);
    g_string_append_printf(prelude, "%d))\n", beyond);
}

static char *whole_range_prelude(const struct launch *launch)
{
    uint64_t local[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        local[i] = MAX(launch->local[i], 1);

    GString *prelude = g_string_new(NULL);
    define_sizes(prelude, "get_global_offset", launch->offset, launch->dimensions, 0);
    define_sizes(prelude, "get_global_size", launch->global, launch->dimensions, 1);
    define_sizes(prelude, "get_local_size", local, launch->dimensions, 1);
    g_string_append(
        prelude,
        "#undef get_num_groups\n#undef get_group_id\n#undef get_local_id\n"
        "#define get_num_groups(d) (get_global_size(d) / get_local_size(d))\n"
        "#define get_group_id(d) ((get_global_id(d) - get_global_offset(d)) / get_local_size(d))\n"
        "#define get_local_id(d) ((get_global_id(d) - get_global_offset(d)) % "
        "get_local_size(d))\n");
    return g_string_free(prelude, FALSE);
}

const struct api_edits opencl_edits = {
    .wait_for_queue = wait_for_queue,
    .copy_to_region = copy_to_region,
    .make_plain_queue = make_plain_queue,
    .make_kernel = make_kernel,
    .copy_host_memory = copy_host_memory,
    .detach_sub_buffer = detach_sub_buffer,
    .pack_contents = pack_contents,
    .set_range = set_range,
    .whole_range_prelude = whole_range_prelude,
};
