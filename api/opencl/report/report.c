#include "api/opencl/report/report.h"

#include <fnmatch.h>

/* PoCL builds each kernel as …/NAME/WORK-GROUP-SHAPE/NAME.so. */
static char *kernel_of_module(const char *module)
{
    g_auto(GStrv) parts = g_strsplit(module ? module : "", "/", -1);
    size_t count = g_strv_length(parts);
    if (count < 3 || fnmatch("[0-9]*-[0-9]*-[0-9]*", parts[count - 2], 0) != 0)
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

static char *kernel_of_frame(const struct frame *frame)
{
    char *name = kernel_of_module(frame->module);
    return name ? name : kernel_of_function(frame->function);
}

/* Java's bindings keep the names, as methods. */
static const char *call_name(const char *function)
{
    if (strrchr(function, '.'))
        return strrchr(function, '.') + 1;
    return g_str_has_prefix(function, "POcl") ? function + strlen("PO") : function;
}

const struct api_report opencl_report =
    {
        .patterns =
            {
                [OWNER_KERNEL] = {NULL, NULL, PATTERNS("*.cl")},
                [OWNER_PLUMBING] = {PATTERNS("libOpenCL.so*"), NULL,
                                    PATTERNS("*ocl_icd_loader*", "*icd_dispatch*")},
                [OWNER_COMPILER] = {PATTERNS("libOclCpuBackEnd*", "libcommon_clang*",
                                             "libopencl-clang*", "libnvidia-ptxjit*",
                                             "libnvidia-nvvm*", "libamd_comgr*", "libigc*",
                                             "libSPIRV*", "libllvmopencl*"),
                                    PATTERNS("pocl::*", "pocl_llvm_*", "llvm_codegen",
                                             "pocl_check_kernel_disk_cache"),
                                    PATTERNS("*/llvmopencl/*")},
                [OWNER_DRIVER] = {PATTERNS("libpocl*", "libintelocl*", "libcpu_device*",
                                           "libtask_executor*", "libigdrcl*", "libnvidia-*",
                                           "libcuda.so*", "libamdocl*", "libhsa-runtime*",
                                           "libRusticlOpenCL*", "libMesaOpenCL*", "pipe_*.so",
                                           "liboclgrind*", "libmali*", "OpenCL", "com.apple.opencl",
                                           "libGPUSupport*", "*GLDriver", "libcldcpuengine*"),
                                  PATTERNS("pocl_*", "POcl*", "oclgrind::*", "Intel::OpenCL::*",
                                           "*rusticl::*"),
                                  PATTERNS("*/lib/CL/*", "*/frontends/rusticl/*")},
                [OWNER_BINDING] =
                    {PATTERNS("_cl.*so", "libsycl.so*", "libur_*", "libpi_opencl*", "libJOCL*"),
                     PATTERNS("pyopencl::*", "pybind11::*", "nanobind::*",
                              "sycl::*", "org.jocl.*", "org.lwjgl.opencl.*", "com.jogamp.opencl.*",
                              "com.nativelibs4java.opencl.*"),
                     PATTERNS("*/pyopencl/*", "*/include/sycl/*")},
            },
        .plumbing_name = "the loader and layers",
        .binding_name = "PyOpenCL or SYCL",
        .device_request = "Which device was it (`clinfo -l` lists them)?",
        .driver_request = "Which OpenCL driver was it, and which version?",
        .frame_kernel = kernel_of_frame,
        .call_name = call_name,
};
