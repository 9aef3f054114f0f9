/* How the tool tells the worker and the audit library which of CUDA's libraries to load. */
#pragma once

#define CUDA_DRIVER_VARIABLE "CRASHTOOL_CUDA_DRIVER"
#define NVRTC_VARIABLE "CRASHTOOL_NVRTC"

/* Below the prefix. */
#define PTX_DRIVER_PART "lib/crashtool/ptx/libcuda.so.1"

/* Under this `ptx` builds kernels for a debugger, gives each this name too, and traps at a fault.
 */
#define PTX_DEBUG_VARIABLE "CRASHTOOL_PTX_DEBUG"
#define PTX_DEBUGGED_KERNEL "crashtool_debugged_kernel"
