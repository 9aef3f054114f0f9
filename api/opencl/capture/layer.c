/*
 * The way in through OPENCL_LAYERS. A loader may unload its layers, and so allows them no exit
 * handlers. This library is never unloaded, and its exit handler calls no OpenCL function.
 */
#include <dlfcn.h>
#include <string.h>

#include "api/opencl/capture/wrappers.h"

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

/* Whether the library of the `earlier` function is gone, or has been loaded again in its place. */
static bool was_unloaded(const void *earlier, const void *present)
{
    Dl_info old;
    Dl_info new;
    return !dladdr(earlier, &old) || (dladdr(present, &new) && new.dli_fbase == old.dli_fbase);
}

/* A program may open its loader to look for platforms, close it, and open it again for its work. */
static const cl_icd_dispatch *wrap(const cl_icd_dispatch *next, cl_uint entries)
{
    static const void *wrapped;
    bool is_again = wrapped && was_unloaded(wrapped, next->clGetPlatformIDs);
    const cl_icd_dispatch *wrappers =
        is_again ? recorder_wrap_anew(next, entries) : recorder_wrap(next, entries);

    if (wrappers)
        wrapped = next->clGetPlatformIDs;
    return wrappers;
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *next,
                                             cl_uint *entries_ret, const cl_icd_dispatch **table,
                                             const cl_properties *properties)
{
    if (!next || !entries_ret || !table)
        return CL_INVALID_VALUE;
    if (properties && properties[0])
        return CL_INVALID_PROPERTY;

    /* A loader takes what a table leaves empty from the next one. */
    static const cl_icd_dispatch empty;
    const cl_icd_dispatch *wrappers = wrap(next, entries);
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
