#include "core/model/model.h"

struct model *model_new(const struct trace *trace)
{
    struct model *model = g_new(struct model, 1);
    *model = (struct model){
        .trace = trace,
        .object_count = trace->objects.count,
        .objects = g_new0(struct object_facts, trace->objects.count),
        .calls = g_new0(struct call_facts, trace->calls.count),
    };

    model_index_objects(model);
    model_index_bindings(model);
    model_index_order(model);
    return model;
}

void model_free(struct model *model)
{
    for (size_t i = 0; i < model->object_count; i++) {
        struct object_facts *facts = &model->objects[i];
        FOR_EACH (argument, facts->arguments)
            g_free(argument->setters.items);
        g_free(facts->arguments.items);
        g_free(facts->ends.items);
        g_free(facts->disorder.items);
    }

    g_free(model->objects);
    g_free(model->calls);
    g_free(model);
}
