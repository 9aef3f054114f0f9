#include "core/model/launch.h"

#include <inttypes.h>

#include "api/opencl/table/calls.h"
#include "core/model/program.h"
#include "core/trace/call_text.h"
#include "source/text/declarations.h"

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

static void read_ranges(const struct call *call, struct launch *launch)
{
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
    if (!kernel)
        return false;

    *launch = (struct launch){
        .call = call,
        .kernel = id,
        .name = call_kernel_name(model->trace, call) ?: "?",
        .program = kernel->parent,
    };
    if (call_has(call, EFFECT_LAUNCH))
        read_ranges(call, launch);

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

static void read_declaration(const struct trace *trace, struct launch *launch)
{
    launch->program = kernel_program(trace, launch->kernel);

    SCOPED(program_list) units = program_units(trace, launch->program);
    FOR_EACH (unit, units) {
        SCOPED(source) source = program_source(trace, *unit);
        SCOPED(kernel_declaration) declaration = {0};
        if (!kernel_declaration_find(source.text, launch->name, &declaration))
            continue;

        launch->program = *unit;
        FOR_EACH (parameter, declaration.parameters) {
            struct launch_argument *argument = list_add(&launch->arguments);
            argument->name = g_strdup(parameter->name);
            argument->type = g_strdup(parameter->type);
        }
        return;
    }
}

static void note_setter(struct launch *launch, const struct call *setter)
{
    uint64_t index = call_argument(setter, "index")->number;
    if (index >= MAX_ARGUMENTS)
        return;

    while (launch->arguments.count <= index)
        list_add(&launch->arguments);
    if (!launch->arguments.items[index].setter)
        launch->arguments.items[index].setter = setter;
}

/* Backwards from the call itself, and on into the kernel that this one is a clone of. */
static void find_setters(const struct trace *trace, struct launch *launch)
{
    uint32_t kernel = launch->kernel;
    for (size_t i = trace_call_index(trace, launch->call->began + 1); i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        bool sets = call->id == CALL_clSetKernelArg || call->id == CALL_clSetKernelArgSVMPointer;
        bool counts = call->status == 0 || call == launch->call;

        if (sets && counts && call->arguments[clSetKernelArg_kernel].object == kernel)
            note_setter(launch, call);
        else if (call->id == CALL_clCloneKernel && call->result.object == kernel)
            kernel = call->arguments[clCloneKernel_kernel].object;
    }
}

bool launch_describe(const struct trace *trace, const struct call *call, struct launch *launch)
{
    const struct object *kernel =
        call ? trace_object(trace, call_value(call, MEANS_KERNEL)->object) : NULL;
    if (!kernel)
        return false;

    *launch = (struct launch){.call = call, .kernel = kernel->id};
    launch->name = kernel->name ? kernel->name : "?";
    if (call_has(call, EFFECT_LAUNCH))
        read_ranges(call, launch);
    read_declaration(trace, launch);
    find_setters(trace, launch);
    return true;
}

void launch_clear(struct launch *launch)
{
    FOR_EACH (argument, launch->arguments) {
        g_free(argument->name);
        g_free(argument->type);
    }
    g_free(launch->arguments.items);
    *launch = (struct launch){0};
}

uint32_t launch_argument_object(const struct launch_argument *argument)
{
    if (!argument->setter)
        return 0;

    /* A number may happen to equal a handle: the parameter's type decides. */
    struct number_type number;
    if (argument->type && !strchr(argument->type, '*') &&
        number_type_find(argument->type, NULL, NULL, &number))
        return 0;
    return call_argument(argument->setter, "value")->object;
}

/* ---- As text */

static char *object_argument_text(const struct trace *trace, const struct launch *launch,
                                  const struct value *value)
{
    const struct object *object = trace_object(trace, value->object);
    g_autofree char *name = object_text(trace, value->object);

    GString *text = g_string_new(name);
    if (value->kind == VALUE_POINTER && value->number)
        g_string_append_printf(text, " + %" PRIu64, value->number);
    if (object && object->size)
        g_string_append_printf(text, ", %" PRIu64 " bytes", object->size);
    if (trace_last_release(trace, value->object, launch->call->began))
        g_string_append(text, ", released");
    return g_string_free(text, FALSE);
}

static char *numbers_text(const struct number_type *type, const char *data)
{
    if (type->width == 1)
        return number_text(type, data);

    GString *text = g_string_new("(");
    for (int i = 0; i < type->width; i++) {
        g_autofree char *element = number_text(type, data + i * type->size);
        g_string_append_printf(text, "%s%s", i ? ", " : "", element);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static bool find_number_type(const struct trace *trace, const struct launch *launch,
                             const char *type, struct number_type *found)
{
    if (!type || strchr(type, '*'))
        return false;

    SCOPED(source) source = program_source(trace, launch->program);
    g_autofree char *options = program_options(trace, launch->program);
    return number_type_find(type, source.text, options, found);
}

static char *bytes_argument_text(const struct trace *trace, const struct launch *launch,
                                 const struct launch_argument *argument)
{
    const struct value *value = call_argument(argument->setter, "value");
    if (value->exactness == DATA_MISSING)
        return g_strdup("not recorded");

    size_t size = value_byte_count(value);
    const char *data = size ? g_bytes_get_data(value->bytes, NULL) : "";

    struct number_type type;
    if (find_number_type(trace, launch, argument->type, &type) &&
        size == type.size * (type.width == 3 ? 4 : type.width))
        return numbers_text(&type, data);

    uint64_t handle = 0;
    if (argument->type && strchr(argument->type, '*') && size == sizeof handle) {
        memcpy(&handle, data, sizeof handle);
        return handle ? g_strdup_printf("%#" PRIx64 ", not a memory object", handle)
                      : g_strdup("NULL");
    }
    return call_argument_text(trace, argument->setter, clSetKernelArg_value);
}

char *launch_argument_text(const struct trace *trace, const struct launch *launch, size_t index)
{
    const struct launch_argument *argument = &launch->arguments.items[index];
    const struct call *setter = argument->setter;
    if (!setter)
        return g_strdup("not set");

    const struct value *value = call_argument(setter, "value");
    if (launch_argument_object(argument))
        return object_argument_text(trace, launch, value);
    if (value->kind == VALUE_BYTES)
        return bytes_argument_text(trace, launch, argument);

    uint64_t size = call_argument(setter, "size")->number;
    bool is_local =
        argument->type ? strstr(argument->type, "local") != NULL : size != sizeof(void *);
    if (value->kind == VALUE_NULL && size > 0 && is_local)
        return g_strdup_printf("%" PRIu64 " bytes of local memory", size);
    return call_argument_text(trace, setter, api_find_parameter(setter->id, "value"));
}

static void append_range(GString *text, const char *label, const uint64_t *sizes, int dimensions)
{
    g_string_append(text, label);
    for (int i = 0; i < dimensions; i++)
        g_string_append_printf(text, "%s%" PRIu64, i ? "x" : "", sizes[i]);
}

char *launch_range_text(const struct launch *launch)
{
    GString *text = g_string_new(NULL);
    append_range(text, "global ", launch->global, launch->dimensions);
    if (launch->local[0])
        append_range(text, ", local ", launch->local, launch->dimensions);
    else
        g_string_append(text, ", local chosen by the driver");
    if (launch->offset[0] || launch->offset[1] || launch->offset[2])
        append_range(text, ", offset ", launch->offset, launch->dimensions);
    return g_string_free(text, FALSE);
}
