#include "export/listing/parameters.h"

#include "api/opencl/table/calls.h"
#include "core/model/program.h"
#include "export/quoting.h"

struct parameter_list {
    struct parameter *items;
    size_t count;
};

struct parameters {
    const struct trace *trace;
    GHashTable *by_name;   /* "PROGRAM NAME" to the lists, which it owns */
    GHashTable *by_kernel; /* a kernel's id to one of those */
};

static void parameter_list_free(void *pointer)
{
    struct parameter_list *list = pointer;
    FOR_EACH (parameter, *list)
        g_free(parameter->name);
    g_free(list->items);
    g_free(list);
}

static bool read_from_unit(const struct trace *trace, uint32_t unit, const char *name,
                           struct parameter_list *list)
{
    SCOPED(source) source = program_source(trace, unit);
    SCOPED(kernel_declaration) declaration = {0};
    if (!source.text || !kernel_declaration_find(source.text, name, &declaration))
        return false;

    g_autofree char *options = program_options(trace, unit);
    FOR_EACH (declared, declaration.parameters) {
        struct parameter *parameter = list_add(list);
        parameter->name = is_plain_name(declared->name) ? g_strdup(declared->name) : NULL;
        parameter->is_pointer = strpbrk(declared->type, "*[") != NULL;
        if (!number_type_find(declared->type, source.text, options, &parameter->type))
            parameter->type = (struct number_type){0};
    }
    return true;
}

static struct parameter_list *read_kernel(struct parameters *parameters, const struct call *maker)
{
    uint32_t program = maker->arguments[clCreateKernel_program].object;
    g_autofree char *name = value_text(&maker->arguments[clCreateKernel_name]);
    if (!name)
        return NULL;

    g_autofree char *key = g_strdup_printf("%u %s", program, name);
    struct parameter_list *list = g_hash_table_lookup(parameters->by_name, key);
    if (list)
        return list;

    list = g_new0(struct parameter_list, 1);
    SCOPED(program_list) units = program_units(parameters->trace, program);
    FOR_EACH (unit, units) {
        if (read_from_unit(parameters->trace, *unit, name, list))
            break;
    }
    g_hash_table_insert(parameters->by_name, g_steal_pointer(&key), list);
    return list;
}

static struct parameter_list *list_for(const struct parameters *parameters, const struct call *call)
{
    uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
    return g_hash_table_lookup(parameters->by_kernel, GUINT_TO_POINTER(kernel));
}

struct parameters *parameters_new(const struct trace *trace)
{
    struct parameters *parameters = g_new(struct parameters, 1);
    *parameters = (struct parameters){
        .trace = trace,
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parameter_list_free),
        .by_kernel = g_hash_table_new(NULL, NULL),
    };

    FOR_EACH (call, trace->calls) {
        gpointer made = GUINT_TO_POINTER((*call)->result.object);
        if (made && (*call)->id == CALL_clCreateKernel)
            g_hash_table_insert(parameters->by_kernel, made, read_kernel(parameters, *call));
        else if (made && (*call)->id == CALL_clCloneKernel)
            g_hash_table_insert(parameters->by_kernel, made, list_for(parameters, *call));
    }
    return parameters;
}

void parameters_free(struct parameters *parameters)
{
    g_hash_table_unref(parameters->by_kernel);
    g_hash_table_unref(parameters->by_name);
    g_free(parameters);
}

static bool sets_argument(const struct call *call)
{
    return call->id == CALL_clSetKernelArg || call->id == CALL_clSetKernelArgSVMPointer;
}

const struct parameter *parameter_set_by(const struct parameters *parameters,
                                         const struct call *call)
{
    const struct parameter_list *list = sets_argument(call) ? list_for(parameters, call) : NULL;
    uint64_t index = list ? call_argument(call, "index")->number : 0;
    return list && index < list->count ? &list->items[index] : NULL;
}

uint32_t object_set_by(const struct parameters *parameters, const struct call *call)
{
    if (!sets_argument(call))
        return 0;

    const struct parameter *parameter = parameter_set_by(parameters, call);
    bool is_number = parameter && parameter->type.name && !parameter->is_pointer;
    return is_number && call->id == CALL_clSetKernelArg ? 0 : call_argument(call, "value")->object;
}
