#include "runner/script/builder.h"

struct script_object *builder_object(const struct script_builder *builder, uint32_t id)
{
    /* Most traces number their objects without gaps. */
    size_t index = (size_t)id - 1;
    if (index < builder->objects.count && builder->objects.items[index].object->id == id)
        return &builder->objects.items[index];

    const struct object *object = id ? trace_object(builder->trace, id) : NULL;
    return object ? &builder->objects.items[object - builder->trace->objects.items] : NULL;
}

void builder_finish_queue(struct script_builder *builder, const struct script_object *queue)
{
    builder->origin.finishes = queue->object->id;
    ADD_HELPER(builder, device_replay(builder->device)->finish_queue, operand_slot(queue->slot))
        ->may_hang = builder->origin.began == UINT64_MAX && builder->options->expects_hang;
    builder->origin.finishes = 0;
}

char *builder_build_options(const struct script_builder *builder)
{
    const struct replay_options *options = builder->options;
    const struct api_replay *api = device_replay(builder->device);
    const char *words[4] = {0};
    size_t count = 0;
    if (options->debug_info)
        words[count++] = api->debug_info_option;
    if (options->unoptimized)
        words[count++] = api->unoptimized_option;
    words[count] = options->build_options;
    return words[0] ? g_strjoinv(" ", (char **)words) : NULL;
}

void script_builder_clear(struct script_builder *builder)
{
    g_clear_pointer(&builder->model, model_free);
    g_clear_pointer(&builder->trace, trace_free);
    script_clear(&builder->script);
    g_free(builder->objects.items);
    g_free(builder->reads.items);
    g_free(builder->snapshots.items);
    id_list_clear(&builder->busy_queues);
    string_list_clear(&builder->left_out);
    g_free(builder->lacking);
    g_clear_pointer(&builder->shared_memory, g_tree_unref);
}
