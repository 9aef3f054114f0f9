/* The specification's conditions: a call just inside each is innocent, and one just outside not. */
#include "api/opencl/table/calls.h"
#include "tests/unit/scene.h"

/* `part` is in the cause of the call's rejection; NULL where the call breaks nothing. */
static void check(struct scene *scene, struct call *call, int status, const char *part)
{
    scene_reject(scene, call, status);
    if (part)
        assert_cause(*scene, "invalid-call", "application", part);
    else
        assert_cause(*scene, "rejected-call", "unknown", "gave up");
}

static struct value image_of(struct scene *scene, uint64_t type, uint64_t channel_type)
{
    struct value description = SIZES(type, 8, 4, 2, 3, 0, 0, 0, 0);
    value_append(&description, NONE);
    return ADD(*scene, clCreateImage, scene->context, N(CL_MEM_READ_ONLY),
               SIZES(CL_RGBA, channel_type), description)
        ->result;
}

static struct call *read_buffer(struct scene *scene, struct value buffer, uint64_t offset,
                                uint64_t size)
{
    return ADD(*scene, clEnqueueReadBuffer, scene->queue, buffer, N(CL_TRUE), N(offset), N(size),
               scene_host_memory(scene, 0, size));
}

TEST(buffer_transfers)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value buffer = scene_buffer(&scene, 100);
    int code = CL_INVALID_VALUE;

    check(&scene, read_buffer(&scene, buffer, 40, 60), code, NULL);
    check(&scene, read_buffer(&scene, buffer, 40, 61), code, "offset 40 plus size 61 is 101");
    check(&scene, read_buffer(&scene, buffer, UINT64_MAX, 2), code, "has only 100 bytes");
    check(&scene, read_buffer(&scene, NONE, 0, 1), code, "buffer is null");
    check(&scene, ADD(scene, clEnqueueReadBuffer, scene.queue, buffer, N(1), N(0), N(1)), code,
          "pointer is null");

    check(&scene, ADD(scene, clEnqueueCopyBuffer, scene.queue, buffer, buffer, N(0), N(50), N(50)),
          code, NULL);
    check(&scene, ADD(scene, clEnqueueCopyBuffer, scene.queue, buffer, buffer, N(0), N(49), N(50)),
          code, "overlap those at offset 49");
}

static struct call *fill(struct scene *scene, uint64_t pattern_size, uint64_t size)
{
    return ADD(*scene, clEnqueueFillBuffer, scene->queue, scene_buffer(scene, 96),
               value_bytes("0123456789abcdef", pattern_size), N(pattern_size), N(0), N(size));
}

TEST(fills)
{
    SCOPED(scene) scene = scene_new(NULL);
    check(&scene, fill(&scene, 16, 96), CL_INVALID_VALUE, NULL);
    check(&scene, fill(&scene, 12, 96), CL_INVALID_VALUE, "pattern_size is 12");
    check(&scene, fill(&scene, 16, 90), CL_INVALID_VALUE, "size is 90; it must be a multiple");
}

static struct call *read_rectangle(struct scene *scene, uint64_t rows, uint64_t pitch)
{
    return ADD(*scene, clEnqueueReadBufferRect, scene->queue, scene_buffer(scene, 100), N(CL_TRUE),
               SIZES(2, 0, 0), SIZES(0, 0, 0), SIZES(8, rows, 1), N(pitch), N(0), N(0), N(0),
               scene_host_memory(scene, 0, 100));
}

TEST(rectangles)
{
    SCOPED(scene) scene = scene_new(NULL);
    check(&scene, read_rectangle(&scene, 10, 10), CL_INVALID_VALUE, NULL);
    check(&scene, read_rectangle(&scene, 11, 10), CL_INVALID_VALUE, "end at byte 110");
    check(&scene, read_rectangle(&scene, 10, 7), CL_INVALID_VALUE, "row_pitch is 7");
    check(&scene, read_rectangle(&scene, 0, 10), CL_INVALID_VALUE, "region[1] is 0");
}

static void check_write(uint64_t type, struct value region, uint64_t pitch, const char *part)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct call *write =
        ADD(scene, clEnqueueWriteImage, scene.queue, image_of(&scene, type, CL_FLOAT), N(CL_TRUE),
            SIZES(0, 0, 0), region, N(pitch), N(0), scene_host_memory(&scene, 0, 4096));
    check(&scene, write, CL_INVALID_VALUE, part);
}

TEST(image_regions)
{
    check_write(CL_MEM_OBJECT_IMAGE2D, SIZES(8, 4, 1), 128, NULL);
    check_write(CL_MEM_OBJECT_IMAGE2D, SIZES(8, 4, 2), 0, "region[2] is 2; a 2D image needs 1");
    check_write(CL_MEM_OBJECT_IMAGE2D, SIZES(8, 5, 1), 0, "the image's height is only 4");
    check_write(CL_MEM_OBJECT_IMAGE2D, SIZES(8, 4, 1), 8, "a row of 8 pixels needs 128 bytes");
    check_write(CL_MEM_OBJECT_IMAGE3D, SIZES(8, 4, 2), 0, NULL);
    check_write(CL_MEM_OBJECT_IMAGE1D_ARRAY, SIZES(8, 3, 1), 0, NULL);
    check_write(CL_MEM_OBJECT_IMAGE1D_ARRAY, SIZES(8, 4, 1), 0, "array size is only 3");
}

static void check_slices(uint64_t type, uint64_t pitch, const char *part)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct call *write =
        ADD(scene, clEnqueueWriteImage, scene.queue, image_of(&scene, type, CL_FLOAT), N(CL_TRUE),
            SIZES(0, 0, 0), SIZES(8, 2, 1), N(0), N(pitch), scene_host_memory(&scene, 0, 4096));
    check(&scene, write, CL_INVALID_VALUE, part);
}

TEST(image_slices)
{
    check_slices(CL_MEM_OBJECT_IMAGE2D, 256, "a 2D image needs 0");
    check_slices(CL_MEM_OBJECT_IMAGE3D, 256, NULL);
    check_slices(CL_MEM_OBJECT_IMAGE3D, 128, "a slice needs 256 bytes");
    check_slices(CL_MEM_OBJECT_IMAGE1D_ARRAY, 128, NULL);
    check_slices(CL_MEM_OBJECT_IMAGE1D_ARRAY, 64, "a slice needs 128 bytes");
}

TEST(an_image_of_external_memory_has_a_pitch)
{
    enum {
        OPAQUE_DESCRIPTOR = 0x2060
    };
    for (int is_external = 0; is_external <= 1; is_external++) {
        SCOPED(scene) scene = scene_new(NULL);
        struct value description = SIZES(CL_MEM_OBJECT_IMAGE2D, 8, 4, 0, 0, 128, 0, 0, 0);
        value_append(&description, NONE);
        struct value properties = is_external ? SIZES(OPAQUE_DESCRIPTOR, 7, 0) : NONE;
        check(&scene,
              ADD(scene, clCreateImageWithProperties, scene.context, properties, N(0),
                  SIZES(CL_RGBA, CL_FLOAT), description),
              CL_INVALID_VALUE, is_external ? NULL : "without a host pointer it must be 0");
    }
}

TEST(image_copies)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value floats = image_of(&scene, CL_MEM_OBJECT_IMAGE2D, CL_FLOAT);
    struct value bytes = image_of(&scene, CL_MEM_OBJECT_IMAGE2D, CL_UNORM_INT8);

    check(&scene,
          ADD(scene, clEnqueueCopyImage, scene.queue, floats, bytes, SIZES(0, 0, 0), SIZES(0, 0, 0),
              SIZES(1, 1, 1)),
          CL_IMAGE_FORMAT_MISMATCH, "{CL_RGBA, CL_FLOAT} and {CL_RGBA, CL_UNORM_INT8}");
    check(&scene,
          ADD(scene, clEnqueueCopyImageToBuffer, scene.queue, bytes, scene_buffer(&scene, 127),
              SIZES(0, 0, 0), SIZES(8, 4, 1), N(0)),
          CL_INVALID_VALUE, "the region takes 128 bytes");
    check(&scene, read_buffer(&scene, bytes, 0, 1), CL_INVALID_MEM_OBJECT, "it needs a buffer");
}

static struct call *set_bytes(struct scene *scene, uint64_t index, size_t size)
{
    return ADD(*scene, clSetKernelArg, scene->kernel, N(index), N(size),
               value_bytes((char[16]){0}, size));
}

TEST(arguments)
{
    SCOPED(scene) scene = scene_new("typedef float real;\n kernel void work(float3 at, real scale, "
                                    "local int *tile, write_only image2d_t out) {}");
    int code = CL_INVALID_ARG_SIZE;

    check(&scene, set_bytes(&scene, 0, 16), code, NULL);
    check(&scene, set_bytes(&scene, 0, 12), code, "size of 12; its type, float3, needs 16");
    check(&scene, set_bytes(&scene, 1, 8), code, "its type, real, needs 4");
    check(&scene, set_bytes(&scene, 2, 8), CL_INVALID_ARG_VALUE, "takes a size and a null value");
    check(&scene, set_bytes(&scene, 4, 4), CL_INVALID_ARG_INDEX, "work has only 4 parameters");
    check(&scene, scene_bind(&scene, 3, image_of(&scene, CL_MEM_OBJECT_IMAGE2D, CL_FLOAT)),
          CL_INVALID_ARG_VALUE, "was made with CL_MEM_READ_ONLY");
}

TEST(no_local_memory_is_wrong_only_where_it_is_refused)
{
    SCOPED(scene) scene = scene_new("kernel void work(local int *tile) {}");
    ADD(scene, clSetKernelArg, scene.kernel, N(0), N(0));
    check(&scene, scene_launch(&scene, 8, 8), CL_OUT_OF_RESOURCES, NULL);
    check(&scene, ADD(scene, clSetKernelArg, scene.kernel, N(0), N(0)), CL_INVALID_ARG_SIZE,
          "is given a size of 0");
}

TEST(a_required_size_that_a_macro_hides)
{
    SCOPED(scene) scene = scene_new("kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1)))\n"
                                    "void work(void) {}");
    check(&scene, scene_launch(&scene, 64, 8), CL_INVALID_WORK_GROUP_SIZE, NULL);
}

TEST(launches)
{
    SCOPED(scene) scene = scene_new("kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
                                    "void work(int count) {}");
    scene.report->device.max_work_group_size = 256;
    int code = CL_INVALID_WORK_GROUP_SIZE;

    check(&scene, scene_launch(&scene, 64, 8), CL_INVALID_KERNEL_ARGS,
          "(`count`) of work was never");
    set_bytes(&scene, 0, 4);
    check(&scene, scene_launch(&scene, 64, 8), code, NULL);
    check(&scene, scene_launch(&scene, 60, 8), code, "global[0] is 60; it must be a multiple of");
    check(&scene, scene_launch(&scene, 64, 16), code, "requires a local size of (8, 1, 1)");
    check(&scene, scene_launch(&scene, 512, 512), code, "512 work-items; the device allows 256");
}

TEST(contexts_and_flags)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value other =
        ADD(scene, clCreateContext, NONE, N(1), value_list_of(scene.device))->result;
    struct value foreign = ADD(scene, clCreateBuffer, other, N(0), N(8))->result;
    check(&scene, read_buffer(&scene, foreign, 0, 8), CL_INVALID_CONTEXT, "need the same context");

    struct value closed =
        ADD(scene, clCreateBuffer, scene.context, N(CL_MEM_HOST_WRITE_ONLY), N(8))->result;
    check(&scene, read_buffer(&scene, closed, 0, 8), CL_INVALID_OPERATION,
          "CL_MEM_HOST_WRITE_ONLY");
    struct value part = ADD(scene, clCreateSubBuffer, closed, N(0), N(0), SIZES(0, 4))->result;
    check(&scene, read_buffer(&scene, part, 0, 4), CL_INVALID_OPERATION, "CL_MEM_HOST_WRITE_ONLY");
    check(&scene, ADD(scene, clCreateBuffer, scene.context, N(CL_MEM_COPY_HOST_PTR), N(8)),
          CL_INVALID_HOST_PTR, "host_ptr is null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffer_transfers),
        cmocka_unit_test(fills),
        cmocka_unit_test(rectangles),
        cmocka_unit_test(image_regions),
        cmocka_unit_test(image_slices),
        cmocka_unit_test(an_image_of_external_memory_has_a_pitch),
        cmocka_unit_test(image_copies),
        cmocka_unit_test(arguments),
        cmocka_unit_test(no_local_memory_is_wrong_only_where_it_is_refused),
        cmocka_unit_test(a_required_size_that_a_macro_hides),
        cmocka_unit_test(launches),
        cmocka_unit_test(contexts_and_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
