#include "api/cuda/export/c/words.h"

#include "api/cuda/export/c/calls.h"

static const char *const handle_types[] = {
    [OBJECT_PLATFORM] = "void *",  [OBJECT_DEVICE] = "CUdevice",   [OBJECT_CONTEXT] = "CUcontext",
    [OBJECT_QUEUE] = "CUstream",   [OBJECT_MEM] = "void *",        [OBJECT_SAMPLER] = "CUarray",
    [OBJECT_PROGRAM] = "CUmodule", [OBJECT_KERNEL] = "CUfunction", [OBJECT_EVENT] = "CUevent",
    [OBJECT_SVM] = "CUdeviceptr",
};

static char *number_type(const char *name)
{
    if (strcmp(name, "char") == 0)
        return g_strdup("signed char");
    if (strcmp(name, "uint") == 0)
        return g_strdup("unsigned");
    return *name == 'u' ? g_strconcat("unsigned ", name + 1, NULL) : g_strdup(name);
}

static void append_definitions(GString *code, G_GNUC_UNUSED const struct trace *trace)
{
    g_string_append(code, "#include <assert.h>\n#include <dlfcn.h>\n");
}

static void append_helpers(const struct listing *listing, GString *code)
{
    static const struct {
        enum cuda_c_need need;
        const char *text;
    } helpers[] = {
        {NEEDS_OWN_KERNELS, "/* What nvcc makes of the kernels above. */\n"
                            "extern \"C\" const unsigned long long fatbinData[];\n"},
        {NEEDS_GUARD, "/* Memory that ends where its pages do, so that a GPU faults at the first "
                      "access past it. */\n"
                      "static CUdeviceptr before_guard_page(size_t size)\n"
                      "{\n"
                      "    size_t page = 2 << 20, room = (size + page - 1) / page * page, guard "
                      "= " GUARD_REACH_TEXT ";\n"
                      "    CUdeviceptr start;\n"
                      "    if (!DRIVER(cuMemAddressReserve) ||\n"
                      "        DRIVER(cuMemAddressReserve)(&start, room + 2 * guard, 0, 0, 0) != "
                      "CUDA_SUCCESS) {\n"
                      "        CALL(cuMemAlloc, &start, size);\n"
                      "        return start;\n"
                      "    }\n"
                      "    CUmemAccessDesc use = {{CU_MEM_LOCATION_TYPE_DEVICE, device},\n"
                      "                           CU_MEM_ACCESS_FLAGS_PROT_READWRITE};\n"
                      "    CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED};\n"
                      "    CUmemGenericAllocationHandle pages;\n"
                      "    kind.location = use.location;\n"
                      "    CALL(cuMemCreate, &pages, room, &kind, 0);\n"
                      "    CALL(cuMemMap, start + guard, room, 0, pages, 0);\n"
                      "    CALL(cuMemSetAccess, start + guard, room, &use, 1);\n"
                      "    return start + guard + room - size;\n"
                      "}\n"},
        {NEEDS_GUARDED_FREE, "static void free_with_pages(CUdeviceptr memory, size_t size)\n"
                             "{\n"
                             "    size_t offset = memory % (2 << 20);\n"
                             "    CALL(cuCtxSynchronize);\n"
                             "    if (!DRIVER(cuMemUnmap) || DRIVER(cuMemUnmap)(memory - offset, "
                             "offset + size) != CUDA_SUCCESS)\n"
                             "        CALL(cuMemFree, memory);\n"
                             "}\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++) {
        if (listing->needs & helpers[i].need)
            g_string_append_printf(code, "\n%s", helpers[i].text);
    }
}

const struct c_words cuda_c_words = {
    .header = "cuda.h",
    .handle_types = handle_types,
    .number_type = number_type,
    .is_also_cpp = true,
    .status_type = "CUresult",
    .success = "CUDA_SUCCESS",
    .check = "/* The driver is loaded as the program runs, so that it builds with no -lcuda. */\n"
             "static void *driver;\n"
             "static CUdevice device;\n"
             "#define QUOTE(name) #name\n"
             "#define DRIVER(name) ((__typeof__(name) *)dlsym(driver, QUOTE(name)))\n"
             "#define CALL(name, ...) check_status(DRIVER(name)(__VA_ARGS__), #name)\n"
             "static void check_status(CUresult status, const char *call)\n"
             "{\n"
             "    const char *name = \"\";\n"
             "    if (status != CUDA_SUCCESS) {\n"
             "        DRIVER(cuGetErrorName)(status, &name);\n"
             "        fprintf(stderr, \"%s returned %d %s\\n\", call, status, name);\n"
             "        exit(1);\n"
             "    }\n"
             "}\n",
    .choice_of_device = "if (!(driver = dlopen(\"libcuda.so.1\", RTLD_LAZY))) {\n"
                        "    fprintf(stderr, \"%s\\n\", dlerror());\n"
                        "    return 2;\n"
                        "}\n"
                        "CUcontext primary;\n"
                        "CALL(cuInit, 0);\n"
                        "CALL(cuDeviceGet, &device, argc > 1 ? atoi(argv[1]) : 0);\n"
                        "CALL(cuDevicePrimaryCtxRetain, &primary, device);\n"
                        "CALL(cuCtxSetCurrent, primary);",
    .append_definitions = append_definitions,
    .append_helpers = append_helpers,
    .write_call = cuda_c_write_call,
};
