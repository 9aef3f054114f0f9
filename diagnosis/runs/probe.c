#include "diagnosis/runs/probe.h"

#include "api/opencl/table/types.h"
#include "core/trace/builder.h"
#include "diagnosis/parameters.h"
#include "diagnosis/runs/trials.h"
#include "source/text/declarations.h"

#define PROBE_KERNEL "crashtool_probe"

/* Runs the probe into one buffer of `size` bytes; its last call follows the launch. */
static struct trace *probe_trace(const char *source, const char *options, size_t size)
{
    const struct value none = {0};
    const struct value zero = value_number(0);
    const struct value one = value_number(1);

    struct trace *trace = trace_new();
    struct value device = value_object(trace_add_object(trace, OBJECT_DEVICE)->id);
    struct value made_context =
        TRACE_APPEND(trace, clCreateContext, none, one, value_list_of(device))->result;
    struct value queue =
        TRACE_APPEND(trace, clCreateCommandQueue, made_context, device, zero)->result;

    struct value sources = value_list_of(value_string(source));
    struct value program =
        TRACE_APPEND(trace, clCreateProgramWithSource, made_context, one, sources)->result;
    TRACE_APPEND(trace, clBuildProgram, program, one, value_list_of(device), value_string(options));
    struct value kernel =
        TRACE_APPEND(trace, clCreateKernel, program, value_string(PROBE_KERNEL))->result;

    struct value flags = value_number(CL_MEM_READ_WRITE);
    struct value buffer =
        TRACE_APPEND(trace, clCreateBuffer, made_context, flags, value_number(size))->result;
    TRACE_APPEND(trace, clSetKernelArg, kernel, zero, value_number(sizeof(cl_mem)),
                 value_handle_argument(buffer.object));

    TRACE_APPEND(trace, clEnqueueTask, queue, kernel, zero);
    TRACE_APPEND(trace, clFinish, queue);
    return trace;
}

static char *probe_text(const char *source, const struct string_list *expressions)
{
    GString *text = g_string_new(source);
    g_string_append(text,
                    "\n__kernel void " PROBE_KERNEL "(__global ulong *crashtool_values)\n{\n");
    for (size_t i = 0; i < expressions->count; i++)
        g_string_append_printf(text, "    crashtool_values[%zu] = %s;\n", i, expressions->items[i]);
    return g_string_free(g_string_append(text, "}\n"), FALSE);
}

bool probe_source(struct diagnosis_context *context, const struct string_list *expressions,
                  uint64_t *values)
{
    if (!context->outline.source.text || expressions->count == 0)
        return false;

    size_t size = expressions->count * sizeof *values;
    g_autofree char *text = probe_text(context->outline.source.text, expressions);
    g_autofree char *build_options = program_options(context->trace, context->launch.program);
    AUTO(trace) trace = probe_trace(text, build_options, size);

    struct replay_options options = {
        .trusted = context->report->trusted,
        .read_before = trace->calls.items[trace->calls.count - 1]->began,
    };

    /* The checker compiles much sooner, but may not know all that the source uses. */
    const struct device *devices[] = {context->checker, context->device};
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        SCOPED(replay_result) result = {0};
        if (try_replay(context, trace, devices[i], &options, &result) &&
            result.contents.count == 1 &&
            g_bytes_get_size(result.contents.items[0].bytes) == size) {
            memcpy(values, g_bytes_get_data(result.contents.items[0].bytes, NULL), size);
            return true;
        }
    }
    return false;
}

struct layout pointee_layout(struct diagnosis_context *context,
                             const struct launch_argument *argument)
{
    const char *type = pointee_type(context, argument);
    if (!type || strchr(type, '*'))
        return (struct layout){0};

    struct number_type number;
    if (number_type_find(type, NULL, NULL, &number)) {
        uint64_t size = number.size * (number.width == 3 ? 4 : number.width);
        return (struct layout){size, size, true};
    }

    SCOPED(string_list) expressions = {0};
    string_list_add(&expressions, "sizeof(*(%s *)0)", type);
    string_list_add(&expressions, "__alignof__(*(%s *)0)", type);

    uint64_t values[2];
    if (!probe_source(context, &expressions, values))
        return (struct layout){0};

    bool is_built_in = number_type_find(type, context->outline.source.text, NULL, &number);
    return (struct layout){values[0], values[1], is_built_in};
}
