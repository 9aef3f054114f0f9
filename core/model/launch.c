#include "core/model/launch.h"

#include <inttypes.h>

/* ---- Bindings */

static struct history *setters_of(struct object_facts *kernel, uint32_t index)
{
    FOR_EACH (argument, kernel->arguments) {
        if (argument->index == index)
            return &argument->setters;
    }

    struct argument_history *added = list_add(&kernel->arguments);
    added->index = index;
    return &added->setters;
}

static void inherit_bindings(struct object_facts *clone, const struct object_facts *original)
{
    uint64_t number = clone->maker->began;
    FOR_EACH (argument, original->arguments)
        history_add(setters_of(clone, argument->index), number,
                    history_at(&argument->setters, number));
}

void model_index_bindings(struct model *model)
{
    FOR_EACH (item, model->trace->calls) {
        const struct call *call = *item;
        if (call->status != 0 || !call_has(call, EFFECT_BIND | EFFECT_CREATE))
            continue;

        struct object_facts *kernel =
            model_find_object(model, call_value(call, MEANS_KERNEL)->object);
        struct object_facts *clone = model_find_object(model, call->result.object);
        uint64_t index = call_value(call, MEANS_ARGUMENT_INDEX)->number;
        if (kernel && call_has(call, EFFECT_BIND) && index < MAX_ARGUMENTS)
            history_add(setters_of(kernel, index), call->began, call);
        else if (kernel && clone && clone != kernel && clone->maker == call)
            inherit_bindings(clone, kernel);
    }
}

/* ---- Launches */

/* It has as many dimensions as are used. */
static void read_groups(const struct call *call, struct launch *launch)
{
    launch->dimensions = 1;
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        launch->local[i] = value_item(call_value(call, MEANS_GROUP), i)->number;
        launch->global[i] =
            value_item(call_value(call, MEANS_GROUP_COUNT), i)->number * launch->local[i];
        if (launch->global[i] != 1)
            launch->dimensions = i + 1;
    }
    for (int i = launch->dimensions; i < MAX_DIMENSIONS; i++)
        launch->global[i] = launch->local[i] = 0;
}

static void read_ranges(const struct call *call, struct launch *launch)
{
    if (api_find_meaning(call->id, MEANS_GROUP_COUNT) != API_NONE)
        return read_groups(call, launch);
    if (api_find_meaning(call->id, MEANS_RANGE) == API_NONE) {
        launch->dimensions = 1;
        launch->global[0] = 1;
        launch->local[0] = 1;
        return;
    }

    launch->dimensions = (int)MIN(call_value(call, MEANS_DIMENSIONS)->number, MAX_DIMENSIONS);
    for (int i = 0; i < launch->dimensions; i++) {
        launch->offset[i] = value_item(call_value(call, MEANS_RANGE_OFFSET), i)->number;
        launch->global[i] = value_item(call_value(call, MEANS_RANGE), i)->number;
        launch->local[i] = value_item(call_value(call, MEANS_GROUP), i)->number;
    }
}

static void read_argument(const struct call *setter, struct launch *launch)
{
    static const struct value none;
    uint64_t index = setter ? call_value(setter, MEANS_ARGUMENT_INDEX)->number : MAX_ARGUMENTS;
    if (index >= MAX_ARGUMENTS)
        return;

    while (launch->arguments.count <= index)
        list_add(&launch->arguments)->value = &none;
    launch->arguments.items[index] = (struct launch_argument){
        .is_set = true,
        .value = call_value(setter, MEANS_ARGUMENT),
        .size = call_value(setter, MEANS_SIZE)->number,
        .setter = setter,
    };
}

bool model_launch(const struct model *model, const struct call *call, struct launch *launch)
{
    uint32_t id = call ? call_value(call, MEANS_KERNEL)->object : 0;
    const struct object_facts *kernel = model_find_object(model, id);
    if (!call || !kernel)
        return false;

    *launch = (struct launch){
        .call = call,
        .kernel = id,
        .name = call_kernel_name(model->trace, call) ?: "?",
        .program = kernel->parent,
    };
    if (call_has(call, EFFECT_LAUNCH))
        read_ranges(call, launch);

    FOR_EACH (value, call_value(call, MEANS_ARGUMENTS)->list) {
        uint64_t size = value->kind == VALUE_BYTES ? value_byte_count(value) : sizeof(uint64_t);
        *list_add(&launch->arguments) = (struct launch_argument){true, value, size, call};
    }
    FOR_EACH (argument, kernel->arguments)
        read_argument(history_at(&argument->setters, call->began), launch);
    if (call_has(call, EFFECT_BIND))
        read_argument(call, launch);
    return true;
}

const char *call_kernel_name(const struct trace *trace, const struct call *call)
{
    const struct object *kernel = trace_object(trace, call_value(call, MEANS_KERNEL)->object);
    return kernel ? kernel->name : NULL;
}

void launch_clear(struct launch *launch)
{
    g_free(launch->arguments.items);
    *launch = (struct launch){0};
}

/* ---- As text */

static void append_range(GString *text, const char *label, const uint64_t *sizes, int dimensions)
{
    g_string_append(text, label);
    for (int i = 0; i < dimensions; i++)
        g_string_append_printf(text, "%s%" PRIu64, i ? "x" : "", sizes[i]);
}

char *launch_range_text(const struct launch *launch)
{
    GString *text = g_string_new(NULL);
    if (api_find_meaning(launch->call->id, MEANS_GROUP_COUNT) != API_NONE) {
        uint64_t groups[MAX_DIMENSIONS] = {0};
        for (int i = 0; i < launch->dimensions; i++)
            groups[i] = launch->local[i] ? launch->global[i] / launch->local[i] : 0;
        append_range(text, "grid ", groups, launch->dimensions);
        append_range(text, ", block ", launch->local, launch->dimensions);
        return g_string_free(text, FALSE);
    }

    append_range(text, "global ", launch->global, launch->dimensions);
    if (launch->local[0])
        append_range(text, ", local ", launch->local, launch->dimensions);
    else
        g_string_append(text, ", local chosen by the driver");
    if (launch->offset[0] || launch->offset[1] || launch->offset[2])
        append_range(text, ", offset ", launch->offset, launch->dimensions);
    return g_string_free(text, FALSE);
}
