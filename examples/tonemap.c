/*
 * Tone-maps a picture with the four kernels of tonemap.cl, and crashes: the camera has one dead
 * pixel, whose brightness of zero has no logarithm. It knows nothing of crashtool.
 *
 *     cc -g tonemap.c -o tonemap -lOpenCL && ./tonemap tonemap.cl
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 96,
    HEIGHT = 64,
    BINS = 256,
    LONGEST_SOURCE = 1 << 16
};

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "tonemap: cannot %s: OpenCL error %d\n", step, status);
        exit(EXIT_FAILURE);
    }
}

static const char *read_source(const char *path)
{
    static char source[LONGEST_SOURCE];
    FILE *file = fopen(path, "r");
    if (!file || fread(source, 1, sizeof source - 1, file) == 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return source;
}

/* The crash is meant for a CPU: a GPU may be drawing the screen. */
static cl_device_id find_cpu(void)
{
    enum {
        MOST_PLATFORMS = 16
    };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    check(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), "find a platform");

    cl_device_id device = NULL;
    cl_int status = CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && status != CL_SUCCESS; i++)
        status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    check(status, "find a CPU device");
    return device;
}

static void set_up(const char *source)
{
    cl_int status;
    cl_device_id device = find_cpu();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "create the program");
    check(clBuildProgram(program, 1, &device, "-cl-mad-enable", NULL, NULL), "build the program");
}

static cl_mem new_buffer(void *data, size_t size)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, &status);
    check(status, "create a buffer");
    return buffer;
}

static cl_kernel new_kernel(const char *name, const cl_mem *buffers, cl_uint count)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "create a kernel");
    for (cl_uint i = 0; i < count; i++)
        check(clSetKernelArg(kernel, i, sizeof buffers[i], &buffers[i]), "set an argument");
    return kernel;
}

static void launch(cl_kernel kernel, size_t width, size_t height)
{
    size_t range[] = {width, height};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL), "launch");
}

static void take_picture(cl_float4 pixels[HEIGHT][WIDTH])
{
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            pixels[y][x] = (cl_float4){{0.01f + x * 0.2f, 0.01f + y * 0.1f, 0.5f, 1}};
    }
    pixels[41][17] = (cl_float4){{0, 0, 0, 1}};
}

int main(int argc, char **argv)
{
    static cl_float4 picture[HEIGHT][WIDTH];
    static cl_uchar4 result[HEIGHT][WIDTH];
    static cl_uint counts[BINS];
    take_picture(picture);
    set_up(read_source(argc > 1 ? argv[1] : "tonemap.cl"));

    cl_mem pixels = new_buffer(picture, sizeof picture);
    cl_mem histogram = new_buffer(counts, sizeof counts);
    cl_mem out = new_buffer(result, sizeof result);

    cl_float gain = 1.5f;
    cl_kernel expose = new_kernel("expose", &pixels, 1);
    check(clSetKernelArg(expose, 1, sizeof gain, &gain), "set the gain");
    launch(expose, WIDTH, HEIGHT);
    launch(new_kernel("count_brightness", (cl_mem[]){pixels, histogram}, 2), WIDTH, HEIGHT);
    launch(new_kernel("accumulate", &histogram, 1), 1, 1);
    launch(new_kernel("equalize", (cl_mem[]){pixels, histogram, out}, 3), WIDTH, HEIGHT);

    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL),
          "read");
    printf("the first pixel is %d, %d, %d\n", result[0][0].s[0], result[0][0].s[1],
           result[0][0].s[2]);
    return EXIT_SUCCESS;
}
