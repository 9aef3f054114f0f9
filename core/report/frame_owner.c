/* The half of frames.h that tells whose code a frame is. */
#include "core/report/frames.h"

#include <fnmatch.h>

#include "core/base/paths.h"
#include "core/trace/table.h"

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Shell patterns. Pasted frames often lack a module, so functions and files count too. */
static const struct owner_rule {
    enum frame_owner owner;
    const char *const *modules; /* the last name of the path */
    const char *const *functions;
    const char *const *files;
} rules[] = {
    {OWNER_KERNEL, NULL, NULL, PATTERNS("*.cl")},
    {OWNER_PLUMBING, PATTERNS("libOpenCL.so*", "libcrashtool*", "crashtool-worker*"), NULL,
     PATTERNS("*ocl_icd_loader*", "*icd_dispatch*")},
    {OWNER_COMPILER,
     PATTERNS("libLLVM*", "libclang*", "libOclCpuBackEnd*", "libcommon_clang*", "libopencl-clang*",
              "libnvidia-ptxjit*", "libnvidia-nvvm*", "libamd_comgr*", "libigc*", "libSPIRV*",
              "libllvmopencl*"),
     PATTERNS("llvm::*", "clang::*", "pocl::*", "pocl_llvm_*", "llvm_codegen",
              "pocl_check_kernel_disk_cache"),
     PATTERNS("*/llvmopencl/*")},
    {OWNER_DRIVER,
     PATTERNS("libpocl*", "libintelocl*", "libcpu_device*", "libtask_executor*", "libigdrcl*",
              "libnvidia-*", "libcuda.so*", "libamdocl*", "libhsa-runtime*", "libRusticlOpenCL*",
              "libMesaOpenCL*", "pipe_*.so", "liboclgrind*", "libmali*", "OpenCL"),
     PATTERNS("pocl_*", "POcl*", "oclgrind::*", "Intel::OpenCL::*"), PATTERNS("*/lib/CL/*")},
    {OWNER_SYSTEM,
     PATTERNS("libc.so*", "libc-2*", "libm.so*", "libpthread*", "libdl*.so.2", "librt.so*",
              "ld-linux*", "libstdc++*", "libc++*", "libgcc_s*", "libtbb*", "libffi*", "libasan*",
              "linux-vdso*", "\\[vdso*", "vgpreload_*", "libsystem_*", "libSystem*"),
     PATTERNS("_start", "__libc_*", "__GI_*", "__pthread_*", "__interceptor_*", "__assert_fail*",
              "start_thread", "clone", "clone3", "__clone*", "raise", "abort",
              "<signal handler called>", "__str*_*", "__mem*_*", "__stp*_*", "__futex_*",
              "___pthread_*", "_dl_*", "_int_free*", "_int_malloc", "malloc_printerr",
              "__sanitizer::*", "__asan*", "CFRetain", "CFRelease"),
     PATTERNS("*/libsanitizer/*", "vg_replace_*", "*../sysdeps/*", "./nptl/*", "./malloc/*",
              "./stdlib/*", "./assert/*", "./libio/*")},
    {OWNER_BINDING, PATTERNS("_cl.*so"), PATTERNS("pyopencl::*", "pybind11::*", "nanobind::*"),
     PATTERNS("*/pyopencl/*")},
    {OWNER_INTERPRETER, PATTERNS("python", "python[23]*", "libpython*"),
     PATTERNS("_Py*", "Py[A-Z]*_*", "Py_*"),
     PATTERNS("../Python/*", "../Objects/*", "../Modules/*", "<frozen *", "<generated code*",
              "<pyopencl *", "*/pytools/*", "*/_pytest/*", "*/pluggy/*")},
};

static bool matches(const char *const *patterns, const char *text)
{
    for (; patterns && text && *patterns; patterns++) {
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    }
    return false;
}

static bool has_module(const struct frame *frame)
{
    return frame->module && *frame->module &&
           !matches(PATTERNS("\\[anon*", "/memfd:*", "/dev/zero*"), frame->module);
}

/* PoCL builds each kernel as …/NAME/WORK-GROUP-SHAPE/NAME.so. */
static char *kernel_of_module(const char *module)
{
    g_auto(GStrv) parts = g_strsplit(module ? module : "", "/", -1);
    size_t count = g_strv_length(parts);
    if (count < 3 || !matches(PATTERNS("[0-9]*-[0-9]*-[0-9]*"), parts[count - 2]))
        return NULL;

    g_autofree char *library = g_strconcat(parts[count - 3], ".so", NULL);
    return g_str_has_prefix(parts[count - 1], library) ? g_strdup(parts[count - 3]) : NULL;
}

static char *kernel_of_function(const char *function)
{
    static const char *const prefixes[] = {"_pocl_kernel_", "_pocl_launcher_"};
    static const char *const suffixes[] = {"_workgroup_fast", "_workgroup", ""};

    for (size_t p = 0; function && p < G_N_ELEMENTS(prefixes); p++) {
        if (!g_str_has_prefix(function, prefixes[p]))
            continue;

        const char *name = function + strlen(prefixes[p]);
        for (size_t s = 0; s < G_N_ELEMENTS(suffixes); s++) {
            if (g_str_has_suffix(name, suffixes[s]))
                return g_strndup(name, strlen(name) - strlen(suffixes[s]));
        }
    }
    return NULL;
}

char *frame_kernel(const struct frame *frame)
{
    char *name = kernel_of_module(frame->module);
    return name ? name : kernel_of_function(frame->function);
}

enum frame_owner frame_owner(const struct frame *frame)
{
    g_autofree char *kernel = frame_kernel(frame);
    if (kernel)
        return OWNER_KERNEL;

    for (const struct owner_rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        if (matches(rule->modules, path_last_name(frame->module)) ||
            matches(rule->functions, frame->function) || matches(rule->files, frame->file))
            return rule->owner;
    }

    if (api_find_call(frame->function) != API_NONE)
        return OWNER_DRIVER;
    return has_module(frame) || frame->function ? OWNER_APPLICATION : OWNER_NOBODY;
}

const struct frame *stack_user_frame(const struct stack *stack)
{
    FOR_EACH (frame, stack->python_frames) {
        if (frame_owner(frame) == OWNER_APPLICATION)
            return frame;
    }
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) == OWNER_APPLICATION)
            return frame;
    }
    return NULL;
}

bool stack_works_on_kernel(const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        enum frame_owner owner = frame_owner(frame);
        bool is_generated = owner == OWNER_NOBODY && frame == stack->frames.items;
        if (is_generated || owner == OWNER_KERNEL || owner == OWNER_COMPILER)
            return true;
    }
    return false;
}
