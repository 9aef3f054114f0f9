/* Conditions on what a query reads. */
#include "api/opencl/rules/specification/specification.h"
#include "api/opencl/table/binaries_query.h"
#include "api/opencl/table/calls.h"

/* The driver reads one entry for each of the program's devices, of which there is one at least. */
static uint64_t least_device_count(struct diagnosis_context *context, uint32_t program)
{
    const struct call *maker = model_object(context->model, program)->maker;
    if (maker && maker->id == CALL_clCreateProgramWithSource)
        maker = model_object(context->model, model_object(context->model, program)->context)->maker;
    return maker ? MAX(number_of(maker, "device_count"), 1) : 1;
}

const char *broken_query_condition(struct diagnosis_context *context, const struct call *call)
{
    if (call->id != CALL_clGetProgramInfo)
        return NULL;

    SCOPED(value) entries = binaries_query_entries(&call->arguments[clGetProgramInfo_value]);
    uint64_t count = least_device_count(context, call->arguments[clGetProgramInfo_program].object);
    for (size_t i = 0; i < MIN(count, entries.list.count); i++) {
        const struct value *entry = &entries.list.items[i];
        if (entry->kind == VALUE_WILD)
            return phrase(context,
                          "param_value of CL_PROGRAM_BINARIES must be an array of pointers, and "
                          "%s is 0x%" PRIx64 ", which is not accessible memory",
                          i == 0 ? "its first entry" : phrase(context, "its entry %zu", i),
                          entry->number);
    }
    return NULL;
}
