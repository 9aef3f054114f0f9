/* The way in through OPENCL_LAYERS. */
#include <string.h>

#include "collector/recorder/recorder.h"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>

/* Newer loaders pass over a layer that lacks this; older headers do not declare it. */
cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *next,
                                             cl_uint *entries_ret, const cl_icd_dispatch **table,
                                             const cl_properties *properties);
#pragma GCC visibility pop

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t capacity, void *value,
                                  size_t *size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char layer_name[] = "crashtool";
    if (name != CL_LAYER_API_VERSION && name != CL_LAYER_NAME)
        return CL_INVALID_VALUE;

    size_t size = name == CL_LAYER_NAME ? sizeof layer_name : sizeof version;
    if (value && capacity < size)
        return CL_INVALID_VALUE;

    if (value)
        memcpy(value, name == CL_LAYER_NAME ? (const void *)layer_name : &version, size);
    if (size_ret)
        *size_ret = size;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *next,
                                             cl_uint *entries_ret, const cl_icd_dispatch **table,
                                             const cl_properties *properties)
{
    (void)properties;
    if (!next || !entries_ret || !table)
        return CL_INVALID_VALUE;

    /* A loader takes what a table leaves empty from the next one. */
    static const cl_icd_dispatch empty;
    const cl_icd_dispatch *wrappers = recorder_wrap(next, entries);
    cl_uint known = sizeof empty / sizeof(void *);

    *table = wrappers ? wrappers : &empty;
    *entries_ret = entries < known ? entries : known;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *next, cl_uint *entries_ret,
                               const cl_icd_dispatch **table)
{
    return clInitLayerWithProperties(entries, next, entries_ret, table, NULL);
}
