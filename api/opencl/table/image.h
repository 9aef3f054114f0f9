/* Sizes in OpenCL's image formats. It needs nothing but libc, so the recorder can use it. */
#pragma once

#include "api/opencl/table/types.h"

static inline size_t image_channel_count(uint64_t order)
{
    switch (order) {
    case CL_RG:
    case CL_RA:
    case CL_Rx:
        return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_RGBx:
    case CL_sRGBx:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 1;
    }
}

/* In bytes. */
static inline size_t image_pixel_size(uint64_t order, uint64_t type)
{
    switch (type) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
        return sizeof(cl_ushort);
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
    case CL_UNORM_INT24:
        return sizeof(cl_uint);
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
        return image_channel_count(order);
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
        return image_channel_count(order) * sizeof(cl_uint);
    default:
        return image_channel_count(order) * sizeof(cl_ushort);
    }
}
