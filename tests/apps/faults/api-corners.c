// Uses the corner of the API that its argument names, and aborts. It is for fake-gpu.c.
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../host.h"

#include <CL/cl_gl.h>
#include <string.h>

#define NO_EVENTS 0, NULL, NULL

enum {
    // The recorder takes a quicker way once a program has made some hundreds of calls.
    WARM_UP_LAUNCHES = 600,
    // Under the least budget, these fill the log enough for a checkpoint.
    MANY_LAUNCHES = 20000,
};

static cl_program program;
static cl_kernel kernel;

static void make_kernel(void)
{
    cl_mem out = new_buffer(64, NULL);
    program = build("kernel void clear(global int *out) { *out = 0; }", NULL);
    kernel = new_kernel(program, "clear");
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
}

static void launch_and_finish(int times)
{
    for (int i = 0; i < times; i++) {
        launch(kernel, 1, 0);
        CHECK(clFinish(queue));
    }
}

static void only_abort(void)
{
}

// ---- What no replay can do

static void CL_CALLBACK do_nothing(void *unused)
{
    (void)unused;
}

static void draw(cl_mem shared)
{
    CHECK(clEnqueueAcquireGLObjects(queue, 1, &shared, NO_EVENTS));
    launch(kernel, 1, 0);
    CHECK(clEnqueueReleaseGLObjects(queue, 1, &shared, NO_EVENTS));
    CHECK(clFinish(queue));
}

static void share_with_gl(void)
{
    const cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, 0x6100, 0};
    context = clCreateContext(properties, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    make_kernel();

    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, 7, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof shared, &shared));
    draw(shared);
}

static void draw_for_long(void)
{
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, 7, NULL);
    make_kernel();
    for (int i = 0; i < MANY_LAUNCHES; i++)
        draw(shared);
}

static void call_vendor(const char *name)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    cl_int (*function)(cl_context) = clGetExtensionFunctionAddressForPlatform(platform, name);
    CHECK(function(context));
}

static void use_extensions(void)
{
    call_vendor("clWarmUpFAKE");
    call_vendor("clCoolDownFAKE");
    CHECK(clEnqueueNativeKernel(queue, do_nothing, NULL, 0, 0, NULL, NULL, NO_EVENTS));
}

// ---- Host memory

static void make_padded_image(void)
{
    static char pixels[4][64];
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, 5, 4, .image_row_pitch = sizeof *pixels};
    clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &desc, pixels, NULL);
}

static void fill_depth_image(void)
{
    const float depth_and_neighbours[] = {1, 2, 3, 4};
    cl_image_format format = {CL_DEPTH, CL_FLOAT};
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, .image_width = 5, .image_height = 4};
    cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &desc, NULL, NULL);
    CHECK(clEnqueueFillImage(queue, image, depth_and_neighbours, (size_t[]){0, 0, 0},
                             (size_t[]){5, 4, 1}, NO_EVENTS));
}

static char *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS, NULL);
}

static void overlap_mappings(void)
{
    cl_mem buffer = new_buffer(1024, NULL);
    char *tail = map(buffer, CL_MAP_READ, 128, 896);
    char *head = map(buffer, CL_MAP_READ, 0, 256);
    CHECK(clEnqueueUnmapMemObject(queue, buffer, tail, NO_EVENTS));
    CHECK(clEnqueueUnmapMemObject(queue, buffer, head, NO_EVENTS));
}

static void CL_CALLBACK keep_in_pool(cl_command_queue from, cl_uint count, void **all, void *user)
{
    (void)from, (void)count, (void)all, (void)user;
}

static void reuse_pooled_svm(void)
{
    void *region = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    CHECK(clEnqueueSVMFree(queue, 1, &region, keep_in_pool, NULL, NO_EVENTS));
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, region, "data", 4, NO_EVENTS));
}

// ---- Handles

static void chain_through_one_event(void)
{
    static cl_event event;
    size_t one = 1;
    make_kernel();
    launch_and_finish(WARM_UP_LAUNCHES);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &event));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &event, &event));
}

// As a wrapper does that asks a kernel for its program.
static void retain_program_again(void)
{
    make_kernel();
    CHECK(clReleaseProgram(program));
    CHECK(clRetainProgram(program));
    launch_and_finish(MANY_LAUNCHES);
    CHECK(clReleaseProgram(program));
}

static void print_much(void)
{
    for (int i = 0; i < 10000; i++)
        puts("a line that nobody reads");
    fflush(stdout);
    CHECK(clFinish(queue));
}

static const struct {
    const char *name;
    void (*use)(void);
} corners[] = {
    {"only_abort", only_abort},
    {"share_with_gl", share_with_gl},
    {"draw_for_long", draw_for_long},
    {"use_extensions", use_extensions},
    {"make_padded_image", make_padded_image},
    {"fill_depth_image", fill_depth_image},
    {"overlap_mappings", overlap_mappings},
    {"reuse_pooled_svm", reuse_pooled_svm},
    {"chain_through_one_event", chain_through_one_event},
    {"retain_program_again", retain_program_again},
    {"print_much", print_much},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof corners / sizeof *corners; i++) {
        if (strcmp(argv[1], corners[i].name) == 0) {
            open_device();
            corners[i].use();
            abort();
        }
    }
    fprintf(stderr, "name a corner\n");
    return 2;
}
