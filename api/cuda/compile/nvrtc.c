#include "api/cuda/compile/nvrtc.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "api/cuda/table/driver_types.h"
#include "api/cuda/table/libraries.h"
#include "core/base/list.h"

static struct {
    int (*nvrtcCreateProgram)(void **, const char *, const char *, int, const char *const *,
                              const char *const *);
    int (*nvrtcCompileProgram)(void *, int, char **);
    int (*nvrtcGetProgramLogSize)(void *, size_t *);
    int (*nvrtcGetProgramLog)(void *, char *);
    int (*nvrtcGetPTXSize)(void *, size_t *);
    int (*nvrtcGetPTX)(void *, char *);
    int (*nvrtcDestroyProgram)(void **);
} nvrtc;

#define INTEGERS                                                                                   \
    "#pragma once\n"                                                                               \
    "typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long "        \
    "int64_t;\n"                                                                                   \
    "typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;\n" \
    "typedef unsigned long uint64_t; typedef long intptr_t; typedef unsigned long uintptr_t;\n"

#define LIMITS                                                                                     \
    "#define INT_MAX 2147483647\n#define INT_MIN (-INT_MAX - 1)\n#define UINT_MAX 4294967295u\n"   \
    "#define LONG_MAX 9223372036854775807l\n#define LONG_MIN (-LONG_MAX - 1)\n"

#define FLOATS                                                                                     \
    "#define FLT_MAX 0x1.fffffep127f\n#define FLT_MIN 0x1p-126f\n#define FLT_EPSILON 0x1p-23f\n"   \
    "#define DBL_MAX 0x1.fffffffffffffp1023\n#define DBL_MIN 0x1p-1022\n#define DBL_EPSILON "      \
    "0x1p-52\n"

#define MATHEMATICS                                                                                \
    "#define M_PI 3.14159265358979323846\n#define M_E 2.7182818284590452354\n"                     \
    "#define INFINITY __int_as_float(0x7f800000)\n#define NAN __int_as_float(0x7fffffff)\n"

/* Source that was written for nvcc includes the host's headers, whose functions NVRTC has built in.
 */
static const char *const header_names[] = {
    "stdio.h",  "cstdio", "stdlib.h",       "string.h", "assert.h", "cassert",
    "stddef.h", "cuda.h", "cuda_runtime.h", "stdint.h", "limits.h", "float.h",
    "math.h",   "cmath",  "cstdint",        "climits",  "cfloat"};
static const char *const header_texts[] = {
    "",       "",     "",     "",          "",          "",       "",     "",    "",
    INTEGERS, LIMITS, FLOATS, MATHEMATICS, MATHEMATICS, INTEGERS, LIMITS, FLOATS};

#define FIND(name) (nvrtc.name = dlsym(library, #name))

/* It finds its built-ins by name, and so only where they are loaded already. */
static void load_built_ins(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *whole = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, "libnvrtc-builtins.so."))
            dlopen(whole, RTLD_LAZY | RTLD_GLOBAL);
    }
}

static bool load(const char *path)
{
    void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
    if (library)
        load_built_ins(path);
    return library && FIND(nvrtcCreateProgram) && FIND(nvrtcCompileProgram) &&
           FIND(nvrtcGetProgramLogSize) && FIND(nvrtcGetProgramLog) && FIND(nvrtcGetPTXSize) &&
           FIND(nvrtcGetPTX) && FIND(nvrtcDestroyProgram);
}

/* Options may be nvcc's or a stranger's, so only those that shape the code are passed on. */
static struct string_list choose_options(const char *given, int architecture, const char *path)
{
    static const char kept[] =
        "^(-[DUI].+|" SHAPING_OPTIONS "|--?(define-macro|include-path)=.+|"
        "--?(default-device|device-as-default-execution-space|device-int128))$";
    g_auto(GStrv) all = NULL;
    int count = 0;
    g_shell_parse_argv(given, &count, &all, NULL);

    struct string_list options = {0};
    for (int i = 0; i < count; i++) {
        if (strcmp(all[i], "-D") == 0 && i + 1 < count)
            string_list_add(&options, "-D%s", all[++i]);
        else if (g_regex_match_simple(kept, all[i], G_REGEX_RAW, 0))
            string_list_add(&options, "%s", all[i]);
    }

    g_autofree char *folder = g_path_get_dirname(path);
    string_list_add(&options, "--gpu-architecture=compute_%d", architecture);
    string_list_add(&options, "-I%s/../include", folder);
    string_list_add(&options, "-I%s/../include/cccl", folder);
    if (!string_list_has(&options, "-G") && !string_list_has(&options, "--device-debug"))
        string_list_add(&options, "-lineinfo");
    return options;
}

static char *text_of(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *))
{
    size_t size = 0;
    get_size(program, &size);
    char *text = g_malloc0(size + 1);
    get(program, text);
    return text;
}

static int compile(const char *path, const char *source, const char *options, int architecture,
                   char **ptx, char **log)
{
    void *program = NULL;
    if (!load(path) ||
        nvrtc.nvrtcCreateProgram(&program, source, NVRTC_SOURCE_NAME, G_N_ELEMENTS(header_names),
                                 header_texts, header_names) != 0) {
        *log = g_strdup("needs NVRTC for a module's source: install it, or set CUDA_HOME");
        return CODE_CUDA_ERROR_NOT_SUPPORTED;
    }

    SCOPED(string_list) chosen = choose_options(options, architecture, path);
    bool is_built = nvrtc.nvrtcCompileProgram(program, (int)chosen.count, chosen.items) == 0;
    if (is_built)
        *ptx = text_of(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
    else
        *log = text_of(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);

    nvrtc.nvrtcDestroyProgram(&program);
    return is_built ? 0 : CODE_CUDA_ERROR_INVALID_SOURCE;
}

/* A search replays one source many times with other data, and loading NVRTC is most of each replay.
 */
int nvrtc_compile(const char *source, const char *options, int architecture, char **ptx, char **log)
{
    enum {
        PRIVATE_FOLDER = 0700
    };
    const char *path = g_getenv(NVRTC_VARIABLE);
    g_autofree char *key =
        g_strdup_printf("%s\n%d\n%s\n%s", path ?: "", architecture, options ?: "", source);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "crashtool", "ptx", NULL);
    g_autofree char *cached = g_strconcat(folder, "/", digest, ".ptx", NULL);
    if (g_file_get_contents(cached, ptx, NULL, NULL))
        return 0;

    int status = compile(path, source, options, architecture, ptx, log);
    if (status == 0 && g_mkdir_with_parents(folder, PRIVATE_FOLDER) == 0)
        g_file_set_contents_full(cached, *ptx, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                 S_IRUSR | S_IWUSR, NULL);
    return status;
}
