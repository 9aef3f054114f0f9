/* Sends one number through each part of the API to a slot of its own, and then runs a kernel that
 * faults only if all have arrived. So a replay faults only if every part was recorded rightly.
 *
 * Usage: tour-of-the-api LAUNCHES PART...
 * Between setting the parts up and using them, it makes that many launches that do nothing. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "host.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MAKE(function, ...)                                                                        \
    ({                                                                                             \
        cl_int made = 0;                                                                           \
        __auto_type object = function(__VA_ARGS__, &made);                                         \
        check(made, #function);                                                                    \
        object;                                                                                    \
    })
#define SET(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define NO_EVENTS 0, NULL, NULL

static const cl_uint MAGIC = 0x5eed1234;

static const char *source =
    "kernel void pick(global uint *to, global const uint *from, uint at)\n"
    "{\n"
    "    *to = from[at];\n"
    "}\n"
    "kernel void follow(global uint *to, global const ulong *link)\n"
    "{\n"
    "    *to = *(global uint *)*link;\n"
    "}\n"
    "kernel void sample(global uint *to, read_only image2d_t image, sampler_t sampler)\n"
    "{\n"
    "    *to = read_imageui(image, sampler, (int2)(2, 9)).y;\n"
    "}\n"
    "kernel void relay(global uint *to, local uint *scratch, global uint *none, uint4 value)\n"
    "{\n"
    "    scratch[3] = value.w;\n"
    "    *to = none ? 0 : scratch[3];\n"
    "}\n"
    "kernel void trap(global uint *slots, uint count)\n"
    "{\n"
    "    for (uint i = 0; i < count; i++)\n"
    "        if (slots[i] != 0x5eed1234)\n"
    "            return;\n"
    "    slots[(ulong)slots[0] << 12] = 1;\n"
    "}\n";

static cl_program program;

/* What one part has set up. It must leave MAGIC in `out`. */
struct part {
    cl_mem out;
    cl_mem memory;
    cl_kernel kernel;
    cl_command_queue queue;
    cl_uint *host;
};

static cl_kernel kernel_for(const struct part *part, cl_program from, const char *name)
{
    cl_kernel kernel = new_kernel(from, name);
    SET(kernel, 0, part->out);
    return kernel;
}

static void pick_from(struct part *part, cl_mem memory, cl_uint at)
{
    part->memory = memory;
    part->kernel = kernel_for(part, program, "pick");
    SET(part->kernel, 1, memory);
    SET(part->kernel, 2, at);
}

static void run_kernel(struct part *part)
{
    launch(part->kernel, 1, 1);
}

/* ---- Buffers */

static void set_up_sub_buffer(struct part *part)
{
    static cl_uint data[4096];
    data[1024 + 5] = MAGIC;
    cl_buffer_region region = {4096, 4096};
    cl_mem whole = new_buffer(sizeof data, data);
    pick_from(part, MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), 5);
}

static void set_up_hidden(struct part *part)
{
    cl_uint data[4] = {0, MAGIC};
    cl_mem_flags flags = CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS;
    pick_from(part, MAKE(clCreateBuffer, context, flags, sizeof data, data), 1);
    CHECK(clRetainMemObject(part->memory));
    CHECK(clRetainMemObject(part->memory));
}

static void release_and_run(struct part *part)
{
    CHECK(clReleaseMemObject(part->memory));
    CHECK(clReleaseMemObject(part->memory));
    run_kernel(part);
}

static void set_up_plain(struct part *part)
{
    pick_from(part, new_buffer(4096, NULL), 37);
}

static void write_by_map(struct part *part)
{
    cl_uint *mapped =
        MAKE(clEnqueueMapBuffer, queue, part->memory, CL_TRUE, CL_MAP_WRITE, 128, 2048, NO_EVENTS);
    mapped[5] = MAGIC;
    CHECK(clEnqueueUnmapMemObject(queue, part->memory, mapped, NO_EVENTS));
    run_kernel(part);
}

static void write_by_rect(struct part *part)
{
    cl_uint host[3][4][8] = {0};
    host[2][2][3] = MAGIC;
    size_t none[3] = {0}, origin[3] = {8, 1, 1}, region[3] = {8, 2, 2}, to[3] = {36 * 4, 0, 0};
    cl_mem middle = new_buffer(32, NULL);
    CHECK(clEnqueueWriteBufferRect(queue, middle, CL_TRUE, none, origin, region, 0, 0,
                                   sizeof **host, sizeof *host, host, NO_EVENTS));
    CHECK(clEnqueueCopyBufferRect(queue, middle, part->memory, (size_t[]){24, 0, 0}, to,
                                  (size_t[]){8, 1, 1}, 32, 0, 1024, 0, NO_EVENTS));
    CHECK(clEnqueueReadBufferRect(queue, middle, CL_TRUE, none, origin, region, 0, 0, sizeof **host,
                                  sizeof *host, host, NO_EVENTS));
    run_kernel(part);
}

static void write_by_fill(struct part *part)
{
    cl_uint pattern[2] = {0, MAGIC};
    CHECK(clEnqueueFillBuffer(queue, part->memory, pattern, sizeof pattern, 64, 512, NO_EVENTS));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &part->memory, 0, NO_EVENTS));
    run_kernel(part);
}

static void set_up_host_pointer(struct part *part)
{
    part->host = memset(aligned_alloc(4096, 4096), 0, 4096);
    pick_from(part, MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4096, part->host), 37);
    run_kernel(part);
}

static void store_with_no_call(struct part *part)
{
    CHECK(clFinish(queue));
    part->host[37] = MAGIC;
    run_kernel(part);
}

static void set_up_arguments(struct part *part)
{
    cl_uint4 value = {{1, 2, 3, MAGIC}};
    part->kernel = kernel_for(part, program, "relay");
    CHECK(clSetKernelArg(part->kernel, 1, 64, NULL));
    CHECK(clSetKernelArg(part->kernel, 2, sizeof(cl_mem), NULL));
    SET(part->kernel, 3, value);
}

/* ---- Images, whose pixel (2, 3) is read through a sampler that clamps */

static const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};

static void sample_from(struct part *part, cl_mem image)
{
    cl_sampler sampler =
        MAKE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    part->memory = image;
    part->kernel = kernel_for(part, program, "sample");
    SET(part->kernel, 1, image);
    SET(part->kernel, 2, sampler);
}

static void set_up_image(struct part *part)
{
    cl_uint pixels[4][5][4] = {0};
    pixels[3][2][1] = MAGIC;
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, .image_width = 5, .image_height = 4};
    sample_from(part, MAKE(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &desc, pixels));
}

static void set_up_empty_image(struct part *part)
{
    sample_from(part, MAKE(clCreateImage2D, context, CL_MEM_READ_WRITE, &format, 5, 4, 0, NULL));
}

static void write_image(struct part *part)
{
    cl_uint pixels[2][8][4] = {0};
    pixels[1][1][1] = MAGIC;
    CHECK(clEnqueueWriteImage(queue, part->memory, CL_TRUE, (size_t[]){1, 2, 0},
                              (size_t[]){2, 2, 1}, sizeof *pixels, 0, pixels, NO_EVENTS));
    run_kernel(part);
}

static void map_image(struct part *part)
{
    size_t pitch = 0;
    char *mapped = MAKE(clEnqueueMapImage, queue, part->memory, CL_TRUE, CL_MAP_WRITE,
                        ((size_t[]){1, 2, 0}), ((size_t[]){2, 2, 1}), &pitch, NULL, NO_EVENTS);
    memcpy(mapped + pitch + 5 * sizeof MAGIC, &MAGIC, sizeof MAGIC);
    CHECK(clEnqueueUnmapMemObject(queue, part->memory, mapped, NO_EVENTS));
    run_kernel(part);
}

static void fill_image(struct part *part)
{
    cl_uint color[4] = {0, MAGIC};
    cl_mem other = MAKE(clCreateImage2D, context, CL_MEM_READ_WRITE, &format, 5, 4, 0, NULL);
    size_t origin[3] = {0}, region[3] = {5, 4, 1};
    CHECK(clEnqueueFillImage(queue, other, color, origin, region, NO_EVENTS));
    CHECK(clEnqueueCopyImage(queue, other, part->memory, origin, origin, region, NO_EVENTS));
    run_kernel(part);
}

/* ---- Shared virtual memory */

static void pick_from_svm(struct part *part, cl_svm_mem_flags flags)
{
    cl_uint at = 5;
    part->host = clSVMAlloc(context, CL_MEM_READ_WRITE | flags, 4096, 0);
    part->kernel = kernel_for(part, program, "pick");
    CHECK(clSetKernelArgSVMPointer(part->kernel, 1, part->host + 32));
    SET(part->kernel, 2, at);
}

static void set_up_coarse_svm(struct part *part)
{
    pick_from_svm(part, 0);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, part->host, 4096, NO_EVENTS));
    part->host[9] = MAGIC;
    CHECK(clEnqueueSVMUnmap(queue, part->host, NO_EVENTS));
}

static void copy_within_svm(struct part *part)
{
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, part->host + 37, part->host + 9, 4, NO_EVENTS));
    run_kernel(part);
}

static void set_up_fine_svm(struct part *part)
{
    pick_from_svm(part, CL_MEM_SVM_FINE_GRAIN_BUFFER);
    run_kernel(part);
}

static void set_up_linked_svm(struct part *part)
{
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
    cl_uint *target = clSVMAlloc(context, flags, 64, 0);
    cl_ulong *link = clSVMAlloc(context, flags, 64, 0);
    target[3] = MAGIC;
    *link = (cl_ulong)&target[3];

    part->kernel = kernel_for(part, program, "follow");
    CHECK(clSetKernelArgSVMPointer(part->kernel, 1, link));
    CHECK(clSetKernelExecInfo(part->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
}

/* ---- Events, queues and threads */

static void set_up_queue(struct part *part)
{
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                        0};
    set_up_plain(part);
    part->queue = MAKE(clCreateCommandQueueWithProperties, context, device, properties);
    CHECK(clEnqueueWriteBuffer(part->queue, part->memory, CL_TRUE, 0, 4, &MAGIC, NO_EVENTS));
}

static void order_by_events(struct part *part)
{
    size_t one = 1;
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_event copied, launched;
    CHECK(clEnqueueCopyBuffer(part->queue, part->memory, part->memory, 0, 37 * 4, 4, 1, &gate,
                              &copied));
    CHECK(clEnqueueNDRangeKernel(part->queue, part->kernel, 1, NULL, &one, &one, 1, &copied,
                                 &launched));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &launched));
}

static cl_event old_event;

static void set_up_old_event(struct part *part)
{
    set_up_plain(part);
    CHECK(clEnqueueWriteBuffer(queue, part->memory, CL_FALSE, 37 * 4, 4, &MAGIC, 0, NULL,
                               &old_event));
}

static void wait_for_old_event(struct part *part)
{
    CHECK(clEnqueueTask(queue, part->kernel, 1, &old_event, NULL));
    CHECK(clWaitForEvents(1, &old_event));
    CHECK(clReleaseEvent(old_event));
}

static atomic_bool called_back;

static void CL_CALLBACK set_index(cl_event event, cl_int state, void *kernel)
{
    (void)event;
    cl_uint at = 1 + state;
    SET(kernel, 2, at);
    called_back = true;
}

static void set_up_wrong_index(struct part *part)
{
    pick_from(part, new_buffer(8, (cl_uint[]){0, MAGIC}), 0);
}

static void mend_in_callback(struct part *part)
{
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CHECK(clSetEventCallback(marker, CL_COMPLETE, set_index, part->kernel));
    CHECK(clFinish(queue));
    while (!called_back)
        sched_yield();
    run_kernel(part);
}

static void *work_in_own_context(void *part)
{
    cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    CHECK(clReleaseMemObject(MAKE(clCreateBuffer, other, CL_MEM_READ_WRITE, 64, NULL)));
    CHECK(clReleaseContext(other));
    write_by_fill(part);
    return NULL;
}

static void work_on_thread(struct part *part)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_in_own_context, part);
    pthread_join(thread, NULL);
}

/* ---- Programs */

static cl_program from_source(const char *text)
{
    return MAKE(clCreateProgramWithSource, context, 1, &text, NULL);
}

static void set_up_clone(struct part *part)
{
    cl_kernel kernels[8];
    cl_uint count = 0;
    CHECK(clCreateKernelsInProgram(program, COUNT(kernels), kernels, &count));

    for (cl_uint i = 0; i < count; i++) {
        char name[32];
        CHECK(clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
        if (strcmp(name, "pick") == 0) {
            cl_mem from = new_buffer(8, (cl_uint[]){0, MAGIC});
            cl_uint right = 1, wrong = 0;
            SET(kernels[i], 0, part->out);
            SET(kernels[i], 1, from);
            SET(kernels[i], 2, right);
            part->kernel = MAKE(clCloneKernel, kernels[i]);
            SET(kernels[i], 2, wrong);
        }
        CHECK(clReleaseKernel(kernels[i]));
    }
}

static void set_up_linked(struct part *part)
{
    const char *name = "magic.h";
    cl_program header = from_source("#define MAGIC 0x5eed1234\n");
    cl_program units[] = {
        from_source("#include \"magic.h\"\nuint magic(void) { return MAGIC; }\n"),
        from_source("uint magic(void);\nkernel void put(global uint *to) { *to = magic(); }\n"),
    };
    CHECK(clCompileProgram(units[0], 0, NULL, "", 1, &header, &name, NULL, NULL));
    CHECK(clCompileProgram(units[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));

    cl_program linked = MAKE(clLinkProgram, context, 1, &device, "", 2, units, NULL, NULL);
    part->kernel = kernel_for(part, linked, "put");
    CHECK(clReleaseProgram(units[0]));
    CHECK(clReleaseProgram(linked));
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        exit(2);
}

/* The headers are named by macros, and gone by the time of the crash. */
static cl_program build_with_headers(void)
{
    mkdir("headers", 0700);
    write_file("headers/outer.h", "#include \"inner.h\"\n");
    write_file("headers/inner.h", "#define MAGIC 0x5eed1234\n");
    cl_program built = build("#define QUOTE(x) #x\n"
                             "#define NAME(x) QUOTE(x)\n"
                             "#include NAME(STEM.h)\n"
                             "kernel void put(global uint *to) { *to = MAGIC; }\n",
                             "-I headers -D STEM=outer");
    unlink("headers/outer.h");
    unlink("headers/inner.h");
    rmdir("headers");
    return built;
}

static void set_up_headers(struct part *part)
{
    part->kernel = kernel_for(part, build_with_headers(), "put");
}

static void set_up_binary(struct part *part)
{
    size_t size;
    cl_program built = build_with_headers();
    CHECK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));

    cl_program loaded = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &binary, NULL);
    CHECK(clBuildProgram(loaded, 1, &device, NULL, NULL, NULL));
    part->kernel = kernel_for(part, loaded, "put");
}

static void set_up_il(struct part *part)
{
    /* SPIR-V, an instruction a line, for: kernel void put(global uint *to) { *to = MAGIC; } */
    /* clang-format off */
    const cl_uint words[] = {
        0x07230203, 0x00010000, 0, 9, 0,
        2 << 16 | 17, 4,              /* OpCapability Addresses */
        2 << 16 | 17, 6,              /* OpCapability Kernel */
        3 << 16 | 14, 2, 2,           /* OpMemoryModel Physical64 OpenCL */
        4 << 16 | 15, 6, 1, 0x747570, /* OpEntryPoint Kernel %1 "put" */
        2 << 16 | 19, 2,              /* %2 = OpTypeVoid */
        4 << 16 | 21, 3, 32, 0,       /* %3 = OpTypeInt 32 0 */
        4 << 16 | 32, 4, 5, 3,        /* %4 = OpTypePointer CrossWorkgroup %3 */
        4 << 16 | 33, 5, 2, 4,        /* %5 = OpTypeFunction %2 %4 */
        4 << 16 | 43, 3, 6, MAGIC,    /* %6 = OpConstant %3 */
        5 << 16 | 54, 2, 1, 0, 5,     /* %1 = OpFunction %2 None %5 */
        3 << 16 | 55, 4, 7,           /* %7 = OpFunctionParameter %4 */
        2 << 16 | 248, 8,             /* %8 = OpLabel */
        3 << 16 | 62, 7, 6,           /* OpStore %7 %6 */
        1 << 16 | 253,                /* OpReturn */
        1 << 16 | 56,                 /* OpFunctionEnd */
    };
    /* clang-format on */
    cl_program loaded = MAKE(clCreateProgramWithIL, context, words, sizeof words);
    CHECK(clBuildProgram(loaded, 1, &device, NULL, NULL, NULL));
    part->kernel = kernel_for(part, loaded, "put");
}

/* ---- What no replay can do */

static void CL_CALLBACK do_nothing(void *unused)
{
    (void)unused;
}

static void call_foreign(struct part *part)
{
    cl_platform_id platform;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    cl_int (*set_content_size)(cl_mem, cl_mem) =
        clGetExtensionFunctionAddressForPlatform(platform, "clSetContentSizeBufferPoCL");
    CHECK(set_content_size(new_buffer(64, NULL), new_buffer(8, NULL)));
    CHECK(clEnqueueNativeKernel(queue, do_nothing, NULL, 0, 0, NULL, NULL, NO_EVENTS));
    write_by_fill(part);
}

static const struct route {
    const char *name;
    void (*set_up)(struct part *);
    void (*use)(struct part *);
} routes[] = {
    {"sub-buffer", set_up_sub_buffer, run_kernel},
    {"hidden", set_up_hidden, release_and_run},
    {"map", set_up_plain, write_by_map},
    {"rect", set_up_plain, write_by_rect},
    {"fill", set_up_plain, write_by_fill},
    {"host-pointer", set_up_host_pointer, store_with_no_call},
    {"arguments", set_up_arguments, run_kernel},
    {"image", set_up_image, run_kernel},
    {"image-write", set_up_empty_image, write_image},
    {"image-map", set_up_empty_image, map_image},
    {"image-fill", set_up_empty_image, fill_image},
    {"coarse-svm", set_up_coarse_svm, copy_within_svm},
    {"fine-svm", set_up_fine_svm, store_with_no_call},
    {"linked-svm", set_up_linked_svm, run_kernel},
    {"out-of-order", set_up_queue, order_by_events},
    {"old-event", set_up_old_event, wait_for_old_event},
    {"callback", set_up_wrong_index, mend_in_callback},
    {"thread", set_up_plain, work_on_thread},
    {"clone", set_up_clone, run_kernel},
    {"linked", set_up_linked, run_kernel},
    {"headers", set_up_headers, run_kernel},
    {"binary", set_up_binary, run_kernel},
    {"il", set_up_il, run_kernel},
    {"foreign", set_up_plain, call_foreign},
};

static const struct route *route_named(const char *name)
{
    for (size_t i = 0; i < COUNT(routes); i++) {
        if (strcmp(routes[i].name, name) == 0)
            return &routes[i];
    }
    fprintf(stderr, "no part is named %s\n", name);
    exit(2);
}

static void pass_time(long launches)
{
    struct part idle = {.out = new_buffer(sizeof MAGIC, NULL)};
    set_up_plain(&idle);
    for (long i = 1; i <= launches; i++) {
        run_kernel(&idle);
        if (i % 200 == 0)
            CHECK(clFinish(queue));
    }
}

int main(int argc, char **argv)
{
    static struct part parts[COUNT(routes)];
    cl_uint count = argc - 2;
    if (argc < 3 || count > COUNT(parts))
        return 2;

    open_device();
    program = build(source, "");
    for (cl_uint i = 0; i < count; i++) {
        parts[i].out = new_buffer(sizeof MAGIC, &(cl_uint){0});
        route_named(argv[2 + i])->set_up(&parts[i]);
    }
    pass_time(atol(argv[1]));

    cl_mem slots = new_buffer(count * sizeof MAGIC, NULL);
    for (cl_uint i = 0; i < count; i++) {
        route_named(argv[2 + i])->use(&parts[i]);
        CHECK(clEnqueueCopyBuffer(queue, parts[i].out, slots, 0, i * sizeof MAGIC, sizeof MAGIC,
                                  NO_EVENTS));
    }

    cl_kernel trap = new_kernel(program, "trap");
    SET(trap, 0, slots);
    SET(trap, 1, count);
    launch(trap, 1, 1);

    cl_uint arrived[COUNT(parts)];
    CHECK(clEnqueueReadBuffer(queue, slots, CL_TRUE, 0, count * sizeof MAGIC, arrived, NO_EVENTS));
    for (cl_uint i = 0; i < count; i++) {
        if (arrived[i] != MAGIC)
            printf("%s gave %#x\n", argv[2 + i], arrived[i]);
    }
    return 1;
}
