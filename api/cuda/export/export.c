#include "api/cuda/export/export.h"

#include "api/cuda/export/c/words.h"
#include "api/cuda/export/plan/calls.h"
#include "api/cuda/export/plan/code.h"
#include "api/cuda/export/python/words.h"
#include "api/cuda/table/calls.h"
#include "core/trace/options.h"

/* A program that has only binaries holds no device code, and so is plain C. */
static const char *c_file(const struct trace *trace)
{
    bool has_binary = false;
    FOR_EACH (call, trace->calls) {
        if ((*call)->id == CALL_cuModuleLoadData && code_form_of(*call) == CODE_SOURCE)
            return "repro.cu";
        has_binary |= (*call)->id == CALL_cuModuleLoadData && code_form_of(*call) == CODE_BINARY;
    }
    return has_binary ? "repro.c" : "repro.cu";
}

static char *build_command(const struct trace *trace)
{
    SCOPED(string_list) words = {0};
    string_list_add(&words, "nvcc %s -o repro", c_file(trace));
    FOR_EACH (call, trace->calls) {
        if ((*call)->id != CALL_cuModuleLoadData)
            continue;

        SCOPED(string_list) options = code_options(*call);
        FOR_EACH (option, options) {
            if (!string_list_has(&words, *option))
                string_list_add(&words, "%s", *option);
        }
    }
    return options_join(&words);
}

static char *find_compiler(void)
{
    const char *toolkits[] = {g_getenv("CUDA_HOME"), g_getenv("CUDA_PATH"), "/usr/local/cuda"};
    char *path = g_find_program_in_path("nvcc");
    for (size_t i = 0; !path && i < G_N_ELEMENTS(toolkits); i++) {
        g_autofree char *place = g_build_filename(toolkits[i] ?: "/", "bin/nvcc", NULL);
        path = g_path_is_absolute(place) ? g_find_program_in_path(place) : NULL;
    }
    return path;
}

static bool shares_pointers(G_GNUC_UNUSED const struct call *call)
{
    return false;
}

static void generalize(struct trace *trace, G_GNUC_UNUSED const struct fault *fault)
{
    calls_prepare(trace);
}

static const char device_lister[] =
    "#include <dlfcn.h>\n"
    "#include <stdio.h>\n"
    "\n"
    "int main(void)\n"
    "{\n"
    "    void *driver = dlopen(\"libcuda.so.1\", RTLD_LAZY);\n"
    "    if (!driver) {\n"
    "        fprintf(stderr, \"%s\\n\", dlerror());\n"
    "        return 1;\n"
    "    }\n"
    "\n"
    "    int (*start)(unsigned) = dlsym(driver, \"cuInit\");\n"
    "    int (*get)(int *, int) = dlsym(driver, \"cuDeviceGet\");\n"
    "    int (*get_name)(char *, int, int) = dlsym(driver, \"cuDeviceGetName\");\n"
    "    int device, status = start(0);\n"
    "    if (status != 0)\n"
    "        fprintf(stderr, \"cuInit returned %d\\n\", status);\n"
    "    for (int d = 0; status == 0 && get(&device, d) == 0; d++) {\n"
    "        char name[256] = \"\";\n"
    "        get_name(name, 255, device);\n"
    "        printf(\"%d %s\\n\", d, name);\n"
    "    }\n"
    "}\n";

const struct api_export cuda_export = {
    .c = &cuda_c_words,
    .python = &cuda_python_words,
    .c_file = c_file,
    .build_command = build_command,
    .find_compiler = find_compiler,
    .device_numbers = "nvidia-smi -L",
    .running_advice = "An argument chooses another GPU by number.",
    .without_device = "crashtool run --device ptx --",
    .checker_command = "crashtool check --",
    .range_word = "Shape",
    .device_lister = device_lister,
    .device_lister_library = "dl",
    .finish_queue = CALL_cuStreamSynchronize,
    .generalize = generalize,
    .shares_pointers = shares_pointers,
};
