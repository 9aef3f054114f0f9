/* Conditions on what a query reads. */
#include "core/binaries_query.h"
#include "triage/diagnosis/specification/specification.h"

/* The driver reads one entry for each of the program's devices, of which there is one at least. */
static uint64_t least_device_count(struct inquiry *inquiry, uint32_t program)
{
    const struct call *maker = maker_of(inquiry, program);
    if (maker && maker->id == CALL_clCreateProgramWithSource)
        maker = maker_of(inquiry, context_of(inquiry, program));
    return maker ? MAX(number_of(maker, "device_count"), 1) : 1;
}

const char *broken_query_condition(struct inquiry *inquiry, const struct call *call)
{
    if (call->id != CALL_clGetProgramInfo)
        return NULL;

    SCOPED(value) entries = binaries_query_entries(&call->arguments[clGetProgramInfo_value]);
    uint64_t count = least_device_count(inquiry, call->arguments[clGetProgramInfo_program].object);
    for (size_t i = 0; i < MIN(count, entries.list.count); i++) {
        const struct value *entry = &entries.list.items[i];
        if (entry->kind == VALUE_WILD)
            return phrase(inquiry,
                          "param_value of CL_PROGRAM_BINARIES must be an array of pointers, and "
                          "%s is 0x%" PRIx64 ", which is not accessible memory",
                          i == 0 ? "its first entry" : phrase(inquiry, "its entry %zu", i),
                          entry->number);
    }
    return NULL;
}
