#include "api/opencl/export/c/words.h"

#include "api/opencl/export/c/arguments.h"
#include "api/opencl/table/calls.h"

static const char *const handle_types[] = {
    [OBJECT_PLATFORM] = "cl_platform_id",
    [OBJECT_DEVICE] = "cl_device_id",
    [OBJECT_CONTEXT] = "cl_context",
    [OBJECT_QUEUE] = "cl_command_queue",
    [OBJECT_MEM] = "cl_mem",
    [OBJECT_SAMPLER] = "cl_sampler",
    [OBJECT_PROGRAM] = "cl_program",
    [OBJECT_KERNEL] = "cl_kernel",
    [OBJECT_EVENT] = "cl_event",
    [OBJECT_SVM] = NULL,
};

static const struct c_callback callbacks[] = {
    [CALLBACK_CONTEXT_ERROR] = {"const char *what, const void *info, size_t size, void *user",
                                "(void)what, (void)info, (void)size"},
    [CALLBACK_CONTEXT] = {"cl_context subject, void *user", "(void)subject"},
    [CALLBACK_MEM] = {"cl_mem subject, void *user", "(void)subject"},
    [CALLBACK_PROGRAM] = {"cl_program subject, void *user", "(void)subject"},
    [CALLBACK_EVENT] = {"cl_event subject, cl_int state, void *user", "(void)subject, (void)state"},
    [CALLBACK_SVM_FREE] = {"cl_command_queue subject, cl_uint count, void **all, void *user",
                           "(void)subject, (void)count, (void)all"},
};

/* The header declares these calls without a warning only if it is told to. */
static const struct {
    call_id id;
    const char *until;
} deprecated_calls[] = {
    {CALL_clSetCommandQueueProperty, "1_0"},
    {CALL_clCreateImage2D, "1_1"},
    {CALL_clCreateImage3D, "1_1"},
    {CALL_clEnqueueMarker, "1_1"},
    {CALL_clEnqueueBarrier, "1_1"},
    {CALL_clEnqueueWaitForEvents, "1_1"},
    {CALL_clUnloadCompiler, "1_1"},
    {CALL_clGetExtensionFunctionAddress, "1_1"},
    {CALL_clCreateCommandQueue, "1_2"},
    {CALL_clCreateSampler, "1_2"},
    {CALL_clEnqueueTask, "1_2"},
    {CALL_clSetProgramReleaseCallback, "2_2"},
};

static void append_usm_functions(GString *code, const bool *is_called)
{
    const char *start =
        "#include <CL/cl_ext.h>\n\n"
        "/* No loader has these functions. They come from the platform whose devices are listed. "
        "*/\n"
        "static cl_platform_id listed;\n"
        "#define clGetDeviceIDs(platform, ...) clGetDeviceIDs(listed = (platform), __VA_ARGS__)\n"
        "#define FROM_PLATFORM(f) "
        "((__typeof__(&f))clGetExtensionFunctionAddressForPlatform(listed, "
        "#f))\n";

    for (call_id id = 0; id < AFTER_OPENCL_CALLS; id++) {
        if (!is_called[id] || !is_usm_call(id))
            continue;

        const char *name = api_calls[id].name;
        g_string_append_printf(code, "%s#define %s FROM_PLATFORM(%s)\n", start, name, name);
        start = "";
    }
}

static void append_definitions(GString *code, const struct trace *trace)
{
    bool is_called[CALL_LIMIT] = {0};
    FOR_EACH (call, trace->calls)
        is_called[(*call)->id] = true;

    g_string_append(code, "#define CL_TARGET_OPENCL_VERSION 300\n");

    const char *last = "";
    for (size_t i = 0; i < G_N_ELEMENTS(deprecated_calls); i++) {
        if (is_called[deprecated_calls[i].id] && strcmp(deprecated_calls[i].until, last) != 0) {
            last = deprecated_calls[i].until;
            g_string_append_printf(code, "#define CL_USE_DEPRECATED_OPENCL_%s_APIS\n", last);
        }
    }
    append_usm_functions(code, is_called);
}

static char *number_type(const char *name)
{
    return g_strconcat("cl_", name, NULL);
}

static bool is_wide(const char *type)
{
    return strcmp(type, "size_t") == 0 || strcmp(type, "cl_device_type") == 0 ||
           g_str_has_suffix(type, "_flags") || strstr(type, "_properties");
}

const struct c_words opencl_c_words = {
    .header = "CL/cl.h",
    .handle_types = handle_types,
    .number_type = number_type,
    .status_type = "cl_int",
    .success = "CL_SUCCESS",
    .callback_convention = "CL_CALLBACK",
    .callbacks = callbacks,
    .check = "#define CHECK(status) check(status, __LINE__)\n"
             "static void check(cl_int status, int line)\n"
             "{\n"
             "    if (status != CL_SUCCESS) {\n"
             "        fprintf(stderr, \"OpenCL error %d at line %d\\n\", status, line);\n"
             "        exit(1);\n"
             "    }\n"
             "}\n",
    .poll = "static void poll_until_complete(cl_event event)\n"
            "{\n"
            "    cl_int state = CL_QUEUED;\n"
            "    while (state > CL_COMPLETE)\n"
            "        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, "
            "&state, NULL));\n"
            "}\n",
    .print_build_log = "static void print_build_log(cl_program program)\n"
                       "{\n"
                       "    static char text[1 << 16];\n"
                       "    cl_device_id all[16] = {0};\n"
                       "    clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof all, all, NULL);\n"
                       "    clGetProgramBuildInfo(program, all[0], CL_PROGRAM_BUILD_LOG, sizeof "
                       "text, text, NULL);\n"
                       "    fprintf(stderr, \"%s\\n\", text);\n"
                       "}\n",
    .choice_of_device =
        "cl_platform_id platforms[16];\n"
        "cl_device_id devices[16];\n"
        "cl_uint p = argc > 1 ? atoi(argv[1]) : 0, d = argc > 2 ? atoi(argv[2]) : 0, count;\n"
        "CHECK(clGetPlatformIDs(16, platforms, &count));\n"
        "CHECK(p < count ? CL_SUCCESS : CL_INVALID_PLATFORM);\n"
        "CHECK(clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count));\n"
        "CHECK(d < count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);",
    .append_definitions = append_definitions,
    .is_wide = is_wide,
    .argument = opencl_c_argument,
};
