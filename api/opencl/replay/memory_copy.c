#include "api/opencl/replay/memory_copy.h"

#include "api/opencl/results/images.h"
#include "api/opencl/table/types.h"

static struct operand put_image_region(struct script_builder *builder, const struct call *maker)
{
    uint64_t region[3];
    image_whole_region(maker, region);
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
void memory_copy_add(struct script_builder *builder, const struct script_object *memory,
                     const struct script_object *given_queue, enum copy_direction direction,
                     const struct operand *host)
{
    const struct object_facts *facts = model_object(builder->model, memory->object->id);
    struct operand queue =
        given_queue ? operand_slot(given_queue->slot) : own_queue(builder, facts->context);
    struct operand handle = operand_slot(memory->slot);
    struct operand blocking = operand_number(CL_TRUE);
    struct operand size = operand_number(memory->size);
    struct operand zero = operand_number(0);
    bool reads = direction == COPY_TO_HOST;

    if (memory->object->kind == OBJECT_SVM) {
        bool is_usm = facts->maker && is_usm_call(facts->maker->id);
        ADD_HELPER(builder, is_usm ? CALL_clEnqueueMemcpyINTEL : CALL_clEnqueueSVMMemcpy, queue,
                   blocking, reads ? *host : handle, reads ? handle : *host, size);
    } else if (facts->form == FORM_IMAGE) {
        struct operand origin = script_put(&builder->script, NULL, 0, 3 * sizeof(size_t));
        struct operand region = put_image_region(builder, facts->maker);
        ADD_HELPER(builder, reads ? CALL_clEnqueueReadImage : CALL_clEnqueueWriteImage, queue,
                   handle, blocking, origin, region, zero, zero, *host);
    } else {
        ADD_HELPER(builder, reads ? CALL_clEnqueueReadBuffer : CALL_clEnqueueWriteBuffer, queue,
                   handle, blocking, zero, size, *host);
    }
}
