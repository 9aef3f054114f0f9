#include "api/opencl/replay/readback.h"

#include "api/opencl/table/types.h"

static struct operand put_image_region(struct script_builder *builder, const struct call *maker)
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
    return script_put(&builder->script, region, sizeof region, 0);
}

/* The application's queues may be gone, or stuck. */
static struct operand own_queue(struct script_builder *builder, uint32_t context)
{
    if (context != builder->read_context) {
        builder->read_context = context;
        builder->read_queue = builder->script.header.slot_count++;
        struct step *step = ADD_HELPER(builder, CALL_clCreateCommandQueue,
                                       operand_slot(builder_object(builder, context)->slot),
                                       operand_slot(SLOT_DEVICE));
        step->result_slot = builder->read_queue;
    }
    return operand_slot(builder->read_queue);
}

/* Operands that are left off are null. */
void readback_add(struct script_builder *builder, const struct script_object *memory,
                  const struct operand *target)
{
    const struct object_facts *facts = model_object(builder->model, memory->object->id);
    struct operand queue = own_queue(builder, facts->context);
    struct operand handle = operand_slot(memory->slot);
    struct operand blocking = operand_number(CL_TRUE);
    struct operand size = operand_number(memory->size);
    struct operand zero = operand_number(0);

    if (memory->object->kind == OBJECT_SVM) {
        ADD_HELPER(builder, CALL_clEnqueueSVMMemcpy, queue, blocking, *target, handle, size);
    } else if (facts->form == FORM_IMAGE) {
        struct operand origin = script_put(&builder->script, NULL, 0, 3 * sizeof(size_t));
        struct operand region = put_image_region(builder, facts->maker);
        ADD_HELPER(builder, CALL_clEnqueueReadImage, queue, handle, blocking, origin, region, zero,
                   zero, *target);
    } else {
        ADD_HELPER(builder, CALL_clEnqueueReadBuffer, queue, handle, blocking, zero, size, *target);
    }
}
