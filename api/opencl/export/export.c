#include "api/opencl/export/export.h"

#include "api/opencl/export/c/words.h"
#include "api/opencl/export/python/words.h"
#include "api/opencl/table/types.h"

static void use_host_memory(struct call *maker)
{
    struct value *flags = &maker->arguments[api_find_parameter(maker->id, "flags")];
    uint64_t others = flags->number & ~(uint64_t)(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    value_replace(flags, value_number(others | CL_MEM_USE_HOST_PTR));
}

static bool shares_pointers(const struct call *call)
{
    return strstr(call_api(call)->name, "SVM") != NULL;
}

const struct api_export opencl_export = {
    .c = &opencl_c_words,
    .python = &opencl_python_words,
    .device_numbers = "clinfo -l",
    .finish_queue = CALL_clFinish,
    .signal_event = CALL_clSetUserEventStatus,
    .use_host_memory = use_host_memory,
    .shares_pointers = shares_pointers,
};
