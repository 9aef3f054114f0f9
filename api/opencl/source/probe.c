#include "api/opencl/source/probe.h"

#include "api/opencl/table/types.h"
#include "core/trace/builder.h"

#define PROBE_KERNEL "crashtool_probe"

/* Runs the probe into one buffer of `size` bytes; its last call follows the launch. */
static struct trace *probe_trace(const char *source, const char *options, size_t size)
{
    const struct value none = {0};
    const struct value zero = value_number(0);
    const struct value one = value_number(1);

    struct trace *trace = trace_new();
    struct value device = value_object(trace_add_object(trace, OBJECT_DEVICE)->id);
    struct value context =
        TRACE_APPEND(trace, clCreateContext, none, one, value_list_of(device))->result;
    struct value queue = TRACE_APPEND(trace, clCreateCommandQueue, context, device, zero)->result;

    struct value sources = value_list_of(value_string(source));
    struct value program =
        TRACE_APPEND(trace, clCreateProgramWithSource, context, one, sources)->result;
    TRACE_APPEND(trace, clBuildProgram, program, one, value_list_of(device), value_string(options));
    struct value kernel =
        TRACE_APPEND(trace, clCreateKernel, program, value_string(PROBE_KERNEL))->result;

    struct value flags = value_number(CL_MEM_READ_WRITE);
    struct value buffer =
        TRACE_APPEND(trace, clCreateBuffer, context, flags, value_number(size))->result;
    TRACE_APPEND(trace, clSetKernelArg, kernel, zero, value_number(sizeof(cl_mem)),
                 value_handle_argument(buffer.object));

    TRACE_APPEND(trace, clEnqueueTask, queue, kernel, zero);
    TRACE_APPEND(trace, clFinish, queue);
    return trace;
}

struct trace *opencl_string_probe(const char *prelude, const char *expression, const char *options,
                                  size_t size)
{
    g_autofree char *source = g_strdup_printf(
        "%s__constant char crashtool_text[] = %s;\n"
        "__kernel void " PROBE_KERNEL "(__global char *crashtool_out)\n"
        "{\n"
        "    for (uint i = 0; i < %zu; i++)\n"
        "        crashtool_out[i] = i < sizeof crashtool_text ? crashtool_text[i] : 0;\n"
        "}\n",
        prelude, expression, size);
    return probe_trace(source, options, size);
}
