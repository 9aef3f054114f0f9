#include "api/opencl/replay/arguments.h"

#include "api/opencl/table/binaries_query.h"
#include "api/opencl/table/types.h"
#include "runner/script/operands.h"

static struct operand put_image_format(struct script_builder *builder, const struct value *items)
{
    cl_image_format format = {
        value_item(items, IMAGE_CHANNEL_ORDER)->number,
        value_item(items, IMAGE_CHANNEL_TYPE)->number,
    };
    return script_put(&builder->script, &format, sizeof format, 0);
}

static struct operand put_image_desc(struct script_builder *builder, const struct value *items)
{
    cl_image_desc desc = {
        .image_type = value_item(items, IMAGE_TYPE)->number,
        .image_width = value_item(items, IMAGE_WIDTH)->number,
        .image_height = value_item(items, IMAGE_HEIGHT)->number,
        .image_depth = value_item(items, IMAGE_DEPTH)->number,
        .image_array_size = value_item(items, IMAGE_ARRAY_SIZE)->number,
        .image_row_pitch = value_item(items, IMAGE_ROW_PITCH)->number,
        .image_slice_pitch = value_item(items, IMAGE_SLICE_PITCH)->number,
        .num_mip_levels = value_item(items, IMAGE_MIP_LEVELS)->number,
        .num_samples = value_item(items, IMAGE_SAMPLES)->number,
    };
    struct operand copy = script_put(&builder->script, &desc, sizeof desc, 0);
    struct operand buffer = operands_word(builder, value_item(items, IMAGE_BUFFER));
    ADD_HELPER(builder, ACTION_STORE, operand_plus(copy, offsetof(cl_image_desc, buffer)), buffer);
    return copy;
}

static struct operand put_answer(struct script_builder *builder, const struct call *call,
                                 int position)
{
    struct operand answer = operands_put_output(builder, call, position);
    struct operand room = operand_number(0);
    int length = call_api(call)->parameters[position].length;
    uint64_t count = length == API_NONE ? 0 : call->arguments[length].number / sizeof(void *);

    SCOPED(value) entries = binaries_query_entries(&call->arguments[position]);
    for (size_t i = 0; i < MIN(entries.list.count, count); i++) {
        const struct value *entry = &entries.list.items[i];
        if (entry->kind == VALUE_OUTPUT && room.kind == OPERAND_NUMBER)
            room = script_put(&builder->script, NULL, 0, BINARY_ROOM);
        ADD_HELPER(builder, ACTION_STORE, operand_plus(answer, i * sizeof(void *)),
                   entry->kind == VALUE_OUTPUT ? room : operand_number(entry->number));
    }
    return answer;
}

bool arguments_put(struct script_builder *builder, const struct call *call, int position,
                   struct operand *operand)
{
    switch (call_api(call)->parameters[position].role) {
    case ROLE_IMAGE_FORMAT:
        *operand = put_image_format(builder, &call->arguments[position]);
        return true;
    case ROLE_IMAGE_DESC:
        *operand = put_image_desc(builder, &call->arguments[position]);
        return true;
    case ROLE_OUTPUT:
        *operand = put_answer(builder, call, position);
        return true;
    default:
        return false;
    }
}
