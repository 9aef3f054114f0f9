#include "api/opencl/export/export.h"

#include "api/opencl/export/c/words.h"
#include "api/opencl/export/python/words.h"
#include "api/opencl/portable/usm.h"
#include "api/opencl/table/types.h"
#include "core/report/symptoms/fault.h"

/* Only a fault in one of USM's own calls needs a driver that has them. */
static void generalize(struct trace *trace, const struct fault *fault)
{
    enum usm_form form = trace_wants_guards(trace) ? USM_AS_BUFFERS : USM_AS_SVM;
    if (fault->place == PLACE_CALL && is_usm_call(api_find_call(fault->call)))
        form = USM_ITSELF;
    if (trace_uses_usm(trace))
        trace_rewrite_usm(trace, form);
}

static void use_host_memory(struct call *maker)
{
    struct value *flags = &maker->arguments[api_find_parameter(maker->id, "flags")];
    uint64_t others = flags->number & ~(uint64_t)(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    value_replace(flags, value_number(others | CL_MEM_USE_HOST_PTR));
}

static bool shares_pointers(const struct call *call)
{
    return is_usm_call(call->id) || strstr(call_api(call)->name, "SVM") != NULL;
}

static const char *c_file(G_GNUC_UNUSED const struct trace *trace)
{
    return "repro.c";
}

static char *build_command(G_GNUC_UNUSED const struct trace *trace)
{
    return g_strdup("cc repro.c -o repro -lOpenCL");
}

static char *find_compiler(void)
{
    return g_find_program_in_path("cc");
}

const struct api_export opencl_export = {
    .c = &opencl_c_words,
    .python = &opencl_python_words,
    .c_file = c_file,
    .build_command = build_command,
    .find_compiler = find_compiler,
    .has_platforms = true,
    .device_numbers = "clinfo -l",
    .running_advice = "Two arguments choose another platform and device by number.",
    .range_word = "Range",
    .checker_command = "oclgrind --data-races --uninitialized --build-options -cl-opt-disable",
    .finish_queue = CALL_clFinish,
    .signal_event = CALL_clSetUserEventStatus,
    .generalize = generalize,
    .use_host_memory = use_host_memory,
    .shares_pointers = shares_pointers,
};
