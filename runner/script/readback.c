#include "runner/script/readback.h"

#include "api/opencl/table/types.h"

#define CONTENTS_LIMIT ((uint64_t)2 << 30)

static struct operand put_image_region(struct staging *staging, const struct call *maker)
{
    const struct value *desc = call_argument(maker, "desc");
    uint64_t region[3] = {
        call_argument(maker, "width")->number + value_item(desc, IMAGE_WIDTH)->number,
        call_argument(maker, "height")->number + value_item(desc, IMAGE_HEIGHT)->number,
        call_argument(maker, "depth")->number + value_item(desc, IMAGE_DEPTH)->number,
    };

    uint64_t type = value_item(desc, IMAGE_TYPE)->number;
    uint64_t layers = value_item(desc, IMAGE_ARRAY_SIZE)->number;
    if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        region[1] = 1;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        region[1] = layers;
    if (type != CL_MEM_OBJECT_IMAGE3D && maker->id != CALL_clCreateImage3D)
        region[2] = type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? layers : 1;
    return script_put(&staging->script, region, sizeof region, 0);
}

/* Operands that are left off are null. */
static void read_memory(struct staging *staging, const struct staged_object *memory,
                        struct operand queue, struct operand target)
{
    struct operand handle = operand_slot(memory->slot);
    struct operand blocking = operand_number(CL_TRUE);
    struct operand size = operand_number(memory->size);
    struct operand zero = operand_number(0);

    if (memory->object->kind == OBJECT_SVM) {
        STAGE_HELP(staging, CALL_clEnqueueSVMMemcpy, queue, blocking, target, handle, size);
    } else if (memory->image) {
        struct operand origin = script_put(&staging->script, NULL, 0, 3 * sizeof(size_t));
        struct operand region = put_image_region(staging, memory->image);
        STAGE_HELP(staging, CALL_clEnqueueReadImage, queue, handle, blocking, origin, region, zero,
                   zero, target);
    } else {
        STAGE_HELP(staging, CALL_clEnqueueReadBuffer, queue, handle, blocking, zero, size, target);
    }
}

void readback_stage(struct staging *staging)
{
    struct script_header *header = &staging->script.header;
    uint32_t queue = header->slot_count++;
    const struct staged_object *queue_context = NULL;

    FOR_EACH (memory, staging->objects) {
        enum object_kind kind = memory->object->kind;
        const struct staged_object *context = staging_object(staging, memory->context);
        if ((kind != OBJECT_MEM && kind != OBJECT_SVM) || !memory->references || !context ||
            memory->size == 0 || memory->size > CONTENTS_LIMIT - header->contents_size)
            continue;

        if (context != queue_context)
            STAGE_HELP(staging, CALL_clCreateCommandQueue, operand_slot(context->slot),
                       operand_slot(SLOT_DEVICE))
                ->result_slot = queue;
        queue_context = context;

        struct operand target = {.kind = OPERAND_CONTENTS, .number = header->contents_size};
        read_memory(staging, memory, operand_slot(queue), target);
        *list_add(&staging->reads) = (struct staged_read){
            memory->object->id, staging->script.steps.count - 1, target.number, memory->size};
        header->contents_size += memory->size;
    }
}
