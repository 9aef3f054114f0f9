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

static const char device_lister[] =
    "#define CL_TARGET_OPENCL_VERSION 300\n"
    "#include <CL/cl.h>\n"
    "#include <stdio.h>\n"
    "\n"
    "int main(void)\n"
    "{\n"
    "    cl_platform_id platforms[16];\n"
    "    cl_uint platform_count = 0;\n"
    "    clGetPlatformIDs(16, platforms, &platform_count);\n"
    "    for (cl_uint p = 0; p < platform_count && p < 16; p++) {\n"
    "        cl_device_id devices[16];\n"
    "        cl_uint count = 0;\n"
    "        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count);\n"
    "        for (cl_uint d = 0; d < count && d < 16; d++) {\n"
    "            char platform[256] = \"\", name[256] = \"\", version[256] = \"\";\n"
    "            clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, 255, platform, NULL);\n"
    "            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, 255, name, NULL);\n"
    "            clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, 255, version, NULL);\n"
    "            printf(\"%u:%u %s %s, %s\\n\", p, d, platform, version, name);\n"
    "        }\n"
    "    }\n"
    "}\n";

static const char source_replacer[] =
    "#define CL_TARGET_OPENCL_VERSION 300\n"
    "#include <CL/cl.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "\n"
    "__typeof__(clCreateProgramWithSource) __real_clCreateProgramWithSource;\n"
    "\n"
    "static int names_kernel(const char *text)\n"
    "{\n"
    "    const char *name = getenv(\"OWN_KERNEL\");\n"
    "    for (const char *at = text; (at = strstr(at, name)); at++) {\n"
    "        const char *after = at + strlen(name);\n"
    "        if (at > text && strchr(\" \\t\\n\", at[-1]) && after[strspn(after, \" \\t\\r\\n\")] "
    "== '(')\n"
    "            return 1;\n"
    "    }\n"
    "    return 0;\n"
    "}\n"
    "\n"
    "cl_program __wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char "
    "**texts,\n"
    "                                            const size_t *sizes, cl_int *status)\n"
    "{\n"
    "    char line[8192];\n"
    "    const char *own = line;\n"
    "    snprintf(line, sizeof line, \"#include \\\"%s\\\"\\n\", getenv(\"OWN_SOURCE\"));\n"
    "    for (cl_uint i = 0; i < count; i++) {\n"
    "        if (names_kernel(texts[i]))\n"
    "            return __real_clCreateProgramWithSource(context, 1, &own, NULL, status);\n"
    "    }\n"
    "    return __real_clCreateProgramWithSource(context, count, texts, sizes, status);\n"
    "}\n";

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
    .device_lister = device_lister,
    .device_lister_library = "OpenCL",
    .source_replacer = source_replacer,
    .replaced_call = "clCreateProgramWithSource",
    .finish_queue = CALL_clFinish,
    .signal_event = CALL_clSetUserEventStatus,
    .generalize = generalize,
    .use_host_memory = use_host_memory,
    .shares_pointers = shares_pointers,
};
