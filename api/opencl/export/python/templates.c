#include "api/opencl/export/python/templates.h"

#include "api/opencl/export/python/arguments.h"
#include "api/opencl/table/calls.h"
#include "export/python/data.h"

/*
 * {name} is the argument of that name in the API table, and {shape} the length and type of the
 * region that the call returns. <...> is left out unless an argument in it is set.
 */
#define AFTER "<, wait_for={wait_list}>)"
#define BLOCKING ", is_blocking={blocking}" AFTER
#define COPY "cl.enqueue_copy({queue}, "
#define RECTANGLE                                                                                  \
    ", buffer_origin={origin}, host_origin={host_origin}, region={region}"                         \
    "<, buffer_pitches=({row_pitch}, {slice_pitch})>"                                              \
    "<, host_pitches=({host_row_pitch}, {host_slice_pitch})>"
#define IMAGE_PART ", origin={origin}, region={region}<, pitches=({row_pitch}, {slice_pitch})>"
#define IMAGE "create_image({context}, {flags}, {format}, "
#define HOST_PTR "<, hostbuf={host_ptr}>)"

/* clang-format off */
static const char *const templates[CALL_LIMIT] = {
    [CALL_clGetPlatformIDs] = "cl.get_platforms()",
    [CALL_clGetPlatformInfo] = "{platform}.get_info({name})",
    [CALL_clGetDeviceIDs] = "{platform}.get_devices({type})",
    [CALL_clGetDeviceInfo] = "{device}.get_info({name})",

    [CALL_clCreateContext] = "cl.Context({devices})",
    [CALL_clCreateContextFromType] = "cl.Context(dev_type={type})",
    [CALL_clGetContextInfo] = "{context}.get_info({name})",
    [CALL_clCreateCommandQueue] = "cl.CommandQueue({context}, {device}<, {flags}>)",
    [CALL_clCreateCommandQueueWithProperties] =
        "cl.CommandQueue({context}, {device}<, {properties}>)",
    [CALL_clGetCommandQueueInfo] = "{queue}.get_info({name})",
    [CALL_clFlush] = "{queue}.flush()",
    [CALL_clFinish] = "{queue}.finish()",

    [CALL_clCreateBuffer] = "cl.Buffer({context}, {flags}, {size}" HOST_PTR,
    [CALL_clCreateBufferWithProperties] = "cl.Buffer({context}, {flags}, {size}" HOST_PTR,
    [CALL_clCreateSubBuffer] = "{buffer}.get_sub_region(*{region}<, {flags}>)",
    [CALL_clCreateImage] = IMAGE "{desc}" HOST_PTR,
    [CALL_clCreateImageWithProperties] = IMAGE "{desc}" HOST_PTR,
    [CALL_clCreateImage2D] = IMAGE "({width}, {height})<, ({row_pitch},)>" HOST_PTR,
    [CALL_clCreateImage3D] =
        IMAGE "({width}, {height}, {depth})<, ({row_pitch}, {slice_pitch})>" HOST_PTR,
    [CALL_clCreatePipe] = "cl.Pipe({context}, {flags}, {packet_size}, {packet_count}, ())",
    [CALL_clReleaseMemObject] = "{mem}.release()",
    [CALL_clGetMemObjectInfo] = "{mem}.get_info({name})",
    [CALL_clGetImageInfo] = "{image}.get_image_info({name})",
    [CALL_clGetSupportedImageFormats] =
        "cl.get_supported_image_formats({context}, {flags}, {type})",
    [CALL_clSVMAlloc] = "cl.svm_empty({context}, {flags}, {shape}<, alignment={alignment}>)",
    [CALL_clCreateSampler] = "cl.Sampler({context}, {normalized}, {addressing}, {filter})",
    [CALL_clCreateSamplerWithProperties] = "cl.Sampler({context}, {properties})",
    [CALL_clGetSamplerInfo] = "{sampler}.get_info({name})",

    [CALL_clCreateProgramWithSource] = "cl.Program({context}, {sources})",
    [CALL_clCreateProgramWithBinary] = "cl.Program({context}, {devices}, {binaries})",
    [CALL_clCreateProgramWithBuiltInKernels] =
        "cl.create_program_with_built_in_kernels({context}, {devices}, {names})",
    [CALL_clCreateProgramWithIL] = "cl.Program({context}, {il}.tobytes())",
    [CALL_clBuildProgram] = "{program}.build(<[{options}], >cache_dir=False)",
    [CALL_clCompileProgram] =
        "{program}.compile([<{options}>]<, headers=list(zip({header_names}, {headers}))>)",
    [CALL_clLinkProgram] = "cl.link_program({context}, {inputs}<, [{options}]>)",
    [CALL_clUnloadPlatformCompiler] = "cl.unload_platform_compiler({platform})",
    [CALL_clGetProgramInfo] = "{program}.get_info({name})",
    [CALL_clGetProgramBuildInfo] = "{program}.get_build_info({device}, {name})",

    [CALL_clCreateKernel] = "cl.Kernel({program}, {name})",
    [CALL_clCreateKernelsInProgram] = "{program}.all_kernels()",
    [CALL_clCloneKernel] = "{kernel}.clone()",
    [CALL_clSetKernelArg] = "{kernel}.set_arg({index}, {value})",
    [CALL_clSetKernelArgSVMPointer] = "{kernel}.set_arg({index}, cl.SVM({value}))",
    [CALL_clGetKernelInfo] = "{kernel}.get_info({name})",
    [CALL_clGetKernelArgInfo] = "{kernel}.get_arg_info({index}, {name})",
    [CALL_clGetKernelWorkGroupInfo] = "{kernel}.get_work_group_info({name}, {device})",

    [CALL_clWaitForEvents] = "cl.wait_for_events({wait_list})",
    [CALL_clCreateUserEvent] = "cl.UserEvent({context})",
    [CALL_clSetUserEventStatus] = "{event}.set_status({state})",
    [CALL_clSetEventCallback] = "{event}.set_callback({state}, lambda state: None)",
    [CALL_clGetEventInfo] = "{event}.get_info({name})",
    [CALL_clGetEventProfilingInfo] = "{event}.get_profiling_info({name})",
    [CALL_hostPoll] = "{event}.wait()",

    [CALL_clEnqueueReadBuffer] = COPY "{pointer}, {buffer}<, src_offset={offset}>" BLOCKING,
    [CALL_clEnqueueWriteBuffer] = COPY "{buffer}, {pointer}<, dst_offset={offset}>" BLOCKING,
    [CALL_clEnqueueReadBufferRect] = COPY "{pointer}, {buffer}" RECTANGLE BLOCKING,
    [CALL_clEnqueueWriteBufferRect] = COPY "{buffer}, {pointer}" RECTANGLE BLOCKING,
    [CALL_clEnqueueFillBuffer] =
        "cl.enqueue_fill_buffer({queue}, {buffer}, {pattern}, {offset}, {size}" AFTER,
    [CALL_clEnqueueCopyBuffer] = COPY "{to}, {from}, byte_count={size}"
        "<, src_offset={from_offset}><, dst_offset={to_offset}>" AFTER,
    [CALL_clEnqueueCopyBufferRect] =
        COPY "{to}, {from}, src_origin={from_origin}, dst_origin={to_origin}, region={region}"
        "<, src_pitches=({from_row_pitch}, {from_slice_pitch})>"
        "<, dst_pitches=({to_row_pitch}, {to_slice_pitch})>" AFTER,
    [CALL_clEnqueueMapBuffer] =
        "cl.enqueue_map_buffer({queue}, {buffer}, {flags}, {offset}, {shape}" BLOCKING,
    [CALL_clEnqueueUnmapMemObject] = "{pointer}.base.release({queue}" AFTER,
    [CALL_clEnqueueMigrateMemObjects] =
        "cl.enqueue_migrate_mem_objects({queue}, {mems}, {flags}" AFTER,

    [CALL_clEnqueueReadImage] = COPY "{pointer}, {image}" IMAGE_PART BLOCKING,
    [CALL_clEnqueueWriteImage] = COPY "{image}, {pointer}" IMAGE_PART BLOCKING,
    [CALL_clEnqueueFillImage] =
        "cl.enqueue_fill_image({queue}, {image}, {color}, {origin}, {region}" AFTER,
    [CALL_clEnqueueCopyImage] = COPY
        "{to}, {from}, src_origin={from_origin}, dest_origin={to_origin}, region={region}" AFTER,
    [CALL_clEnqueueCopyImageToBuffer] =
        COPY "{to}, {from}, origin={from_origin}, region={region}, offset={to_offset}" AFTER,
    [CALL_clEnqueueCopyBufferToImage] =
        COPY "{to}, {from}, offset={from_offset}, origin={to_origin}, region={region}" AFTER,
    [CALL_clEnqueueMapImage] =
        "cl.enqueue_map_image({queue}, {image}, {flags}, {origin}, {region}, {shape}" BLOCKING,

    [CALL_clEnqueueNDRangeKernel] =
        "cl.enqueue_nd_range_kernel({queue}, {kernel}, {global}, {local}<, {offset}>" AFTER,
    [CALL_clEnqueueTask] = "cl.enqueue_nd_range_kernel({queue}, {kernel}, (1,), (1,)" AFTER,
    [CALL_clEnqueueMarker] = "cl.enqueue_marker({queue})",
    [CALL_clEnqueueBarrier] = "cl.enqueue_barrier({queue})",
    [CALL_clEnqueueWaitForEvents] = "cl.enqueue_barrier({queue}" AFTER,
    [CALL_clEnqueueMarkerWithWaitList] = "cl.enqueue_marker({queue}" AFTER,
    [CALL_clEnqueueBarrierWithWaitList] = "cl.enqueue_barrier({queue}" AFTER,

    [CALL_clEnqueueSVMMemcpy] = COPY "cl.SVM({to}), cl.SVM({from})" BLOCKING,
    [CALL_clEnqueueSVMMemFill] =
        "cl.enqueue_svm_memfill({queue}, cl.SVM({pointer}), {pattern}, {size}" AFTER,
    /* The public way to map SVM unmaps it when a `with` block ends, which no trace shows. */
    [CALL_clEnqueueSVMMap] =
        "cl._cl._enqueue_svm_map({queue}, {blocking}, {flags}, cl.SVM({pointer})" AFTER,
    [CALL_clEnqueueSVMUnmap] = "cl._cl._enqueue_svm_unmap({queue}, cl.SVM({pointer})" AFTER,
};
/* clang-format on */

/* `field` points to an opening brace. */
static int field_position(const struct call *call, const char *field)
{
    g_autofree char *name = g_strndup(field + 1, strcspn(field + 1, "}"));
    return api_find_parameter(call->id, name);
}

static bool is_set(const struct value *value)
{
    return value->kind == VALUE_WILD || value->number || value->object ||
           value_byte_count(value) > 0 || value->list.count > 0;
}

/* `group` points to an opening angle bracket. */
static bool group_is_wanted(const struct call *call, const char *group)
{
    for (; *group != '>'; group++) {
        if (*group == '{' && is_set(&call->arguments[field_position(call, group)]))
            return true;
    }
    return false;
}

static const char *field_text(struct listing *listing, const struct call *call, const char *field)
{
    int position = field_position(call, field);
    if (position != API_NONE)
        return python_argument(listing, call, position);

    const struct variable *region = variable_of(&listing->variables, call->result.object);
    if (region && region->size > 0)
        return python_shape(listing, region);
    return listing_format(listing, "%zu, np.uint8", (size_t)call_argument(call, "size")->number);
}

const char *python_expression(struct listing *listing, const struct call *call)
{
    if (!templates[call->id])
        return NULL;

    if (g_str_has_prefix(templates[call->id], IMAGE))
        listing->needs |= PYTHON_IMAGES;

    GString *text = g_string_new(NULL);
    for (const char *next = templates[call->id]; *next; next++) {
        if (*next == '{') {
            g_string_append(text, field_text(listing, call, next));
            next = strchr(next, '}');
        } else if (*next == '<' && !group_is_wanted(call, next)) {
            next = strchr(next, '>');
        } else if (*next != '<' && *next != '>') {
            g_string_append_c(text, *next);
        }
    }
    return listing_keep(listing, g_string_free(text, FALSE));
}
