/*
 * The wrappers of the two calls that a tight loop is made of, written out by hand for speed. They
 * leave the same records as calls.c would.
 */
#pragma once

#include "api/opencl/table/types.h"

cl_int CL_API_CALL launches_set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                         const void *value);

cl_int CL_API_CALL launches_enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const size_t *offset, const size_t *global, const size_t *local,
                                    cl_uint wait_count, const cl_event *wait_list, cl_event *event);
