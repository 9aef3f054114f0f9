/* Runs the kernels of mistakes.cl, or the misuses below, that its arguments name. None crashes. */
#include <string.h>

#include "../host.h"

enum {
    FEW = 1024,
    MANY = 1 << 20,
    ODD_ONE = 300007, /* a work-item in no group that is sampled */
    GROUP = 64,
};

static cl_program program;
static int numbers[MANY];

static void run(const char *name, cl_mem data, cl_mem place, size_t items, size_t group)
{
    cl_kernel kernel = new_kernel(program, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
    if (place)
        CHECK(clSetKernelArg(kernel, 1, sizeof place, &place));
    for (int i = 0; i < 3; i++)
        launch(kernel, items, group);
    CHECK(clFinish(queue));
}

/* Each work-item's own number, but for one. */
static cl_mem places(int odd_place)
{
    static int place[MANY];
    for (int i = 0; i < MANY; i++)
        place[i] = i == ODD_ONE ? odd_place : i;
    return new_buffer(sizeof place, place);
}

/* The start of a larger array, so that the program itself survives a small overrun. */
static cl_mem with_slack(size_t count)
{
    static int memory[2 * MANY] __attribute__((aligned(4096)));
    return clCreateBuffer(context, CL_MEM_USE_HOST_PTR, count * sizeof(int), memory, NULL);
}

static cl_mem row_of_table(void)
{
    return clCreateSubBuffer(new_buffer(4096, numbers), 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){1024, 1024}, NULL);
}

static void misuse(const char *name, cl_mem data)
{
    cl_kernel kernel = new_kernel(program, "sound_flag");
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
    if (strcmp(name, "misuse_long_read") == 0) {
        clEnqueueReadBuffer(queue, data, CL_TRUE, 4, 4 * FEW, numbers, 0, NULL, NULL);
    } else if (strcmp(name, "misuse_mapped") == 0) {
        clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE, 0, 4 * FEW, 0, NULL, NULL, NULL);
        launch(kernel, FEW, GROUP);
    } else {
        /* This is none: it looks for a size of group that the device takes. */
        size_t items = MANY / 16;
        for (size_t group = items; group > 0; group /= 2) {
            if (!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL))
                break;
        }
    }
    CHECK(clFinish(queue));
}

/* A buffer for each launch. In one of them, the place is one too far. */
static void use_many_buffers(void)
{
    cl_kernel kernel = new_kernel(program, "far_inside");
    for (int i = 0; i < 20000; i++) {
        cl_mem data = new_buffer(3 * sizeof(int), NULL);
        cl_mem place = new_buffer(sizeof(int), &(int){i == 19000 ? 3 : 1});
        CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
        CHECK(clSetKernelArg(kernel, 1, sizeof place, &place));
        launch(kernel, 1, 1);
        CHECK(clFinish(queue));
        CHECK(clReleaseMemObject(data));
        CHECK(clReleaseMemObject(place));
    }
}

static void run_named(const char *name)
{
    if (strncmp(name, "misuse_", strlen("misuse_")) == 0)
        misuse(name, new_buffer(4 * FEW, numbers));
    else if (strcmp(name, "many_buffers") == 0)
        use_many_buffers();
    else if (strcmp(name, "past_end") == 0)
        run(name, with_slack(FEW), NULL, FEW, 0);
    else if (strcmp(name, "far_inside") == 0 || strcmp(name, "past_local_rarely") == 0)
        run(name, with_slack(MANY), places(MANY + 2), MANY, GROUP);
    else if (strcmp(name, "before_start") == 0)
        run(name, new_buffer(4 * MANY, NULL), places(-1), MANY, 0);
    else if (strcmp(name, "past_row") == 0)
        run(name, row_of_table(), NULL, 260, 0);
    else if (strcmp(name, "large_shift") == 0)
        run(name, new_buffer(4 * MANY, numbers), NULL, MANY, 0);
    else if (strcmp(name, "never_cleared") == 0)
        run(name, new_buffer(4 * FEW, NULL), NULL, FEW, 0);
    else if (strcmp(name, "to_read_only") == 0)
        run(name, clCreateBuffer(context, CL_MEM_READ_ONLY, 4 * FEW, NULL, NULL), NULL, FEW, 0);
    else if (strcmp(name, "sound_vectors") == 0)
        run(name, new_buffer(4 * 801, numbers), NULL, FEW, GROUP);
    else
        run(name, new_buffer(4 * FEW, numbers), NULL, FEW, GROUP);
}

int main(int count, char **names)
{
    open_device();
    program = build("#include \"mistakes.cl\"\n", "-I.");
    for (int i = 1; i < count; i++)
        run_named(names[i]);
    puts("done");
}
