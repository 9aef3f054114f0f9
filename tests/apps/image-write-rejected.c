// Uploads one slice of a stack of pictures to a 2D image and asserts that the call worked.
// region[2] holds the stack's depth, where a 2D image needs 1: CL_INVALID_VALUE, then abort.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <assert.h>
#include <stdlib.h>

enum {
    WIDTH = 230,
    HEIGHT = 230,
    DEPTH = 6
};

static void upload(cl_command_queue queue, cl_mem image, const float *pixels)
{
    size_t origin[3] = {0, 0, 0}, region[3] = {WIDTH, HEIGHT, DEPTH};
    cl_int status = clEnqueueWriteImage(queue, image, CL_TRUE, origin, region,
                                        WIDTH * sizeof(float), 0, pixels, 0, NULL, NULL);
    assert(status == CL_SUCCESS);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    float *pixels = calloc(WIDTH * HEIGHT * DEPTH, sizeof *pixels);
    cl_mem result = clCreateBuffer(context, CL_MEM_WRITE_ONLY, WIDTH * HEIGHT * 4, NULL, NULL);
    cl_image_format format = {CL_R, CL_FLOAT};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL);
    upload(queue, image, pixels);
    clReleaseMemObject(result);
    return 0;
}
