#include "export/listing/variables.h"

#include "core/trace/api_model.h"
#include "export/listing/api_export.h"
#include "export/listing/elements.h"

#define LARGEST_REGION ((uint64_t)1 << 40) /* compilers warn of sizes that no machine has */

enum {
    LONG_TRACE = 120,
    SMALLEST_PAGE = 4096,
    WIDEST_VECTOR = 128,
};

bool trace_is_long(const struct trace *trace)
{
    return trace->calls.count > LONG_TRACE;
}

struct variable *variable_of(const struct variables *variables, uint32_t object)
{
    const struct object *found = trace_object(variables->trace, object);
    if (!found || found->kind == OBJECT_NONE || found->kind == OBJECT_CALLBACK)
        return NULL;
    return &variables->items[found - variables->trace->objects.items];
}

bool variable_is_region(const struct variable *variable)
{
    return variable->facts->form == FORM_REGION;
}

unsigned variable_page_offset(const struct variable *region)
{
    return region->object->address % SMALLEST_PAGE;
}

unsigned variable_weak_alignment(const struct variable *region)
{
    unsigned offset = variable_page_offset(region) % WIDEST_VECTOR;
    return region->is_adopted && !region->object->guarded ? offset & -offset : 0;
}

bool variable_is_chosen(const struct variable *variable)
{
    return variable->object->kind == OBJECT_PLATFORM || variable->is_root_device;
}

/* ---- Scopes */

struct visit {
    struct variables *variables;
    size_t index;
    size_t routine;
};

static void note_mention(const struct mention *mention, void *context)
{
    const struct visit *visit = context;
    struct variable *variable = variable_of(visit->variables, mention->object);
    if (!variable)
        return;

    if (variable->mentions++ == 0) {
        variable->first = visit->index;
        variable->routine = visit->routine;
    }
    variable->last = visit->index;
    variable->crosses_routines |= variable->routine != visit->routine;
    variable->uses += !mention->made;
}

/* Only a plain result or event can be declared where it is made. */
static bool is_made_in_place(const struct variable *variable, const struct trace *trace)
{
    const struct call *maker = variable->facts->maker;
    if (!maker)
        return variable->object->kind == OBJECT_HOST;

    return maker == trace->calls.items[variable->first] && maker->repeats == 0 &&
           !call_uses(maker, variable->object->id) &&
           api_find_role(maker->id, ROLE_NEW_HANDLES) == API_NONE;
}

static void choose_scope(struct variable *variable, const struct trace *trace,
                         const struct routines *routines)
{
    if (variable_is_chosen(variable))
        variable->is_shared = routines->all.count > 1;
    else
        variable->is_shared = variable->crosses_routines || !is_made_in_place(variable, trace);
    variable->is_shared |= trace_is_long(trace);
}

/* ---- What kernels take them for */

static void label_variable(struct variable *variable, const struct source_parameter *parameter)
{
    if (parameter && variable && !variable->label &&
        (!variable->parameter || parameter_plain_name(parameter))) {
        variable->label = parameter_plain_name(parameter);
        variable->parameter = parameter;
        if (!type_number(&parameter->type, &variable->type))
            variable->type = (struct number_type){0};
    }
}

static void label_argument(struct variables *variables, struct source_reader *reader,
                           const struct call *call)
{
    label_variable(variable_of(variables, object_bound_by(reader, call)),
                   parameter_bound_by(reader, call));

    const struct value *arguments = call_value(call, MEANS_ARGUMENTS);
    for (size_t i = 0; i < arguments->list.count; i++) {
        const struct source_function *function =
            kernel_function(reader, call_value(call, MEANS_KERNEL)->object, NULL);
        label_variable(variable_of(variables, value_item(arguments, i)->object),
                       function_parameter(function, i));
    }
}

/* The kernel at fault has the first say. */
static void label_arguments(struct variables *variables, const struct fault *fault,
                            struct source_reader *reader)
{
    FOR_EACH (call, variables->trace->calls) {
        const char *kernel = call_kernel_name(variables->trace, *call);
        if (kernel && g_strcmp0(kernel, fault->kernel) == 0)
            label_argument(variables, reader, *call);
    }
    FOR_EACH (call, variables->trace->calls)
        label_argument(variables, reader, *call);
}

static void inherit_label(struct variables *variables, uint32_t region, uint32_t buffer)
{
    struct variable *heir = variable_of(variables, region);
    const struct variable *labelled = variable_of(variables, buffer);
    if (heir && labelled && !heir->label && (labelled->parameter || !heir->parameter)) {
        heir->label = labelled->label;
        heir->type = labelled->type;
        heir->parameter = labelled->parameter;
    }
}

static void label_regions(struct variables *variables, const struct call *call)
{
    const struct value *from = call_value(call, MEANS_FROM);
    const struct value *to =
        call_has(call, EFFECT_CREATE) ? &call->result : call_value(call, MEANS_TO);
    bool fills_svm = trace_object_kind(variables->trace, to->object) == OBJECT_SVM;
    if (from->kind == VALUE_POINTER && (to->kind == VALUE_OBJECT || fills_svm))
        inherit_label(variables, from->object, to->object);
    else if (from->kind == VALUE_OBJECT && to->kind == VALUE_POINTER)
        inherit_label(variables, to->object, from->object);
    else if (call_has(call, EFFECT_MAP))
        inherit_label(variables, call->result.object, call_value(call, MEANS_MEMORY)->object);
}

/* A buffer that no kernel is given holds the data of those that are cut or copied from it. */
static void label_sources(struct variables *variables, const struct call *call)
{
    const struct value *from = call_value(call, MEANS_FROM);
    const struct value *to = call_value(call, MEANS_TO);
    const struct variable *made = variable_of(variables, call->result.object);
    if (from->kind == VALUE_OBJECT && to->kind == VALUE_OBJECT)
        inherit_label(variables, from->object, to->object);
    else if (made && made->object->kind == OBJECT_MEM && made->facts->form == FORM_BUFFER)
        inherit_label(variables, call_value(call, MEANS_PARENT)->object, made->object->id);
}

/* ---- Regions */

/* Narrows the region's type until every access to it is one of whole elements. */
static void note_access(struct variables *variables, const struct value *value)
{
    FOR_EACH (item, value->list)
        note_access(variables, item);

    struct variable *region = variable_of(variables, value->object);
    if (value->kind != VALUE_POINTER || !region || !variable_is_region(region))
        return;

    uint64_t size = MAX(MIN(value->size, LARGEST_REGION), value_byte_count(value));
    region->size = MAX(region->size, MIN(value->number, LARGEST_REGION) + size);

    if ((value->number | value->size | region->size) % region->type.size != 0)
        region->type = unsigned_type(1);
    region->type = type_suiting(region->type, value->bytes);
    region->has_contents |= !bytes_are_zeros(value->bytes);
}

static void note_accesses(struct variables *variables, const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        note_access(variables, &call->arguments[i]);

        struct variable *region = variable_of(variables, call->arguments[i].object);
        if (region && region->object->kind == OBJECT_HOST &&
            api_exports[call_api(call)->api]->shares_pointers(call))
            region->is_given_as_svm = true;
    }

    bool makes_memory = call_api(call)->result_kind == OBJECT_MEM;
    const struct value *host = makes_memory ? call_api_model(call)->new_memory(call).host : NULL;
    struct variable *given = host ? variable_of(variables, host->object) : NULL;
    if (given)
        given->is_adopted = true;

    struct variable *freed = variable_of(variables, call_value(call, MEANS_MEMORY)->object);
    if (freed && call->id == CALL_hostFree)
        freed->is_freed = true;
}

/* By the first bytes that it is given. */
static void guess_types(struct variables *variables, const struct call *call)
{
    int position = api_find_role(call->id, ROLE_READ_POINTER);
    const struct value *pointer = position == API_NONE ? NULL : &call->arguments[position];
    struct variable *region = pointer ? variable_of(variables, pointer->object) : NULL;
    if (region && !region->type.name)
        region->type = type_guessed(pointer->bytes);
}

static void plan_regions(struct variables *variables)
{
    for (size_t i = variables->trace->calls.count; i-- > 0;)
        label_sources(variables, variables->trace->calls.items[i]);
    FOR_EACH (call, variables->trace->calls)
        label_regions(variables, *call);
    FOR_EACH (call, variables->trace->calls)
        guess_types(variables, *call);

    FOR_EACH (variable, *variables) {
        /* Its address may lie in data that no call shows as a pointer. */
        if (variable->object->kind == OBJECT_SVM) {
            variable->uses += api_models[trace_api(variables->trace)]->has_one_address_space;
            *list_add(&variables->svm) = variable;
        }

        variable->size = MIN(variable->object->size, LARGEST_REGION);
        variable->type =
            type_suiting(variable->type.name ? variable->type : unsigned_type(4), NULL);
        if (variable->size % variable->type.size != 0)
            variable->type = unsigned_type(1);
    }

    FOR_EACH (call, variables->trace->calls)
        note_accesses(variables, *call);
}

struct variables variables_plan(const struct model *model, const struct fault *fault,
                                const struct routines *routines, struct source_reader *reader)
{
    const struct trace *trace = model->trace;
    struct variables variables = {.trace = trace};
    FOR_EACH (object, trace->objects) {
        *list_add(&variables) = (struct variable){
            .object = object,
            .facts = model_object(model, object->id),
            .is_root_device = model_is_root_device(model, object->id),
        };
    }

    for (size_t i = 0; i < trace->calls.count; i++) {
        struct visit visit = {&variables, i, routines->places[i].routine};
        call_visit_objects(trace->calls.items[i], note_mention, &visit);
    }
    FOR_EACH (variable, variables)
        choose_scope(variable, trace, routines);

    label_arguments(&variables, fault, reader);
    plan_regions(&variables);
    return variables;
}

void variables_clear(struct variables *variables)
{
    FOR_EACH (variable, *variables)
        g_free(variable->name);
    g_free(variables->items);
    g_free(variables->svm.items);
}
