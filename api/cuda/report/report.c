#include "api/cuda/report/report.h"

#include "api/cuda/report/digest.h"
#include "api/cuda/report/hiding.h"

/* Kernels run on a GPU, or on `ptx`, which tells of their faults as a GPU does. */
static char *kernel_of_frame(G_GNUC_UNUSED const struct frame *frame)
{
    return NULL;
}

static const char *call_name(const char *function)
{
    return function;
}

const struct api_report cuda_report = {
    .patterns =
        {
            /* `ptx` runs a kernel inside the call that launches it. */
            [OWNER_KERNEL] = {PATTERNS("*.ptx.so"), PATTERNS("ptx_run_*"), NULL},
            [OWNER_DRIVER] = {PATTERNS("libcuda.so*"), NULL, NULL},
            [OWNER_BINDING] = {PATTERNS("libcudart*", "_driver.*so", "__triton_launcher*",
                                        "cuda_utils*", "libc10*", "libtorch*"),
                               PATTERNS("cuda[A-Z]*", "__cuda*", "libcudart_static_*",
                                        "__device_stub__*", "pycuda::*", "__pyx_*cupy*", "__Pyx_*"),
                               PATTERNS("*/pycuda/*", "*/triton/*", "*/numba_cuda/*",
                                        "*/numba/cuda/*", "*/cupy/*", "cupy/*", "*cupy_backends/*",
                                        "*-packages/torch/*", "*/cuda_runtime.h", "*/crt/*",
                                        "*.stub.c")},
        },
    .binding_name = "CUDA's runtime or a binding",
    .device_request = "Which GPU was it (`nvidia-smi -L` lists them)?",
    .driver_request =
        "Which versions of the driver and of CUDA were they (`nvidia-smi` shows both)?",
    .kernel_request = "Which kernel faulted? `compute-sanitizer PROGRAM` names it, and with "
                      "CUDA_LAUNCH_BLOCKING=1 the error comes at its launch.",
    .frame_kernel = kernel_of_frame,
    .compiled_digest = cuda_compiled_digest,
    .call_name = call_name,
    .hide_in_module = cuda_hide_in_module,
};
