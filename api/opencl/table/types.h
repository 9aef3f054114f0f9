/* The C types that calls.def names, for code that makes real functions from the table. */
#pragma once

#include "api/opencl/table/calls.h"

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

typedef void(CL_CALLBACK *context_error_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *context_callback)(cl_context, void *);
typedef void(CL_CALLBACK *mem_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *svm_free_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void(CL_CALLBACK *native_kernel_callback)(void *);

/* For clSetKernelExecInfo: whether the setting lets a kernel reach USM that no argument names. */
static inline bool is_usm_setting(uint64_t name)
{
    return name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL &&
           name <= CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL;
}
