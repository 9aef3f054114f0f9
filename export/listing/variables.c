#include "export/listing/variables.h"

#include "api/opencl/table/types.h"
#include "export/listing/elements.h"
#include "export/listing/naming.h"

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
    enum object_kind kind = variable->object->kind;
    return kind == OBJECT_HOST || kind == OBJECT_MAPPING || kind == OBJECT_SVM;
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
    enum object_kind kind = variable->object->kind;
    bool is_part = variable->maker && variable->maker->id == CALL_clCreateSubDevices;
    return kind == OBJECT_PLATFORM || (kind == OBJECT_DEVICE && !is_part);
}

/* ---- Lives and scopes */

struct visit {
    struct variables *variables;
    const struct call *call;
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

    if (mention->made && !variable->maker) {
        variable->maker = visit->call;
        variable->references = 1;
    }
}

static void count_references(struct variables *variables, const struct call *call)
{
    if (!call_has(call, EFFECT_RETAIN | EFFECT_RELEASE) || call->status != 0)
        return;

    struct variable *variable = variable_of(variables, call->arguments[0].object);
    if (!variable || !variable->maker || variable_is_chosen(variable) || variable->last_release)
        return;

    int64_t times = 1 + (int64_t)MIN(call->repeats, UINT32_MAX);
    variable->references += call_has(call, EFFECT_RETAIN) ? times : -times;
    if (variable->references <= 0)
        variable->last_release = call;
}

/* Only a plain result or event can be declared where it is made. */
static bool is_made_in_place(const struct variable *variable, const struct trace *trace)
{
    const struct call *maker = variable->maker;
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

static void label_argument(struct variables *variables, const struct parameters *parameters,
                           const struct call *call)
{
    const struct parameter *parameter = parameter_set_by(parameters, call);
    struct variable *variable = variable_of(variables, object_set_by(parameters, call));
    if (parameter && variable && !variable->label) {
        variable->label = parameter->name;
        variable->type = parameter->type;
    }
}

/* The kernel at fault has the first say. */
static void label_arguments(struct variables *variables, const struct fault *fault,
                            const struct parameters *parameters)
{
    FOR_EACH (call, variables->trace->calls) {
        const struct object *kernel =
            trace_object(variables->trace, call_value(*call, MEANS_KERNEL)->object);
        if (kernel && g_strcmp0(kernel->name, fault->kernel) == 0)
            label_argument(variables, parameters, *call);
    }
    FOR_EACH (call, variables->trace->calls)
        label_argument(variables, parameters, *call);
}

static void inherit_label(struct variables *variables, uint32_t region, uint32_t buffer)
{
    struct variable *heir = variable_of(variables, region);
    const struct variable *labelled = variable_of(variables, buffer);
    if (heir && labelled && !heir->label) {
        heir->label = labelled->label;
        heir->type = labelled->type;
    }
}

static void label_regions(struct variables *variables, const struct call *call)
{
    uint32_t memory =
        MAX(call_argument(call, "buffer")->object, call_argument(call, "image")->object);
    inherit_label(variables, call_argument(call, "host_ptr")->object, call->result.object);
    inherit_label(variables, call_argument(call, "pointer")->object, memory);
    if (call_api(call)->result_kind == OBJECT_MAPPING)
        inherit_label(variables, call->result.object, memory);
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
        if (region && region->object->kind == OBJECT_HOST && strstr(call_api(call)->name, "SVM"))
            region->is_given_as_svm = true;
    }

    struct variable *given = variable_of(variables, call_argument(call, "host_ptr")->object);
    if (given && (call_argument(call, "flags")->number & CL_MEM_USE_HOST_PTR))
        given->is_adopted = true;

    struct variable *freed = variable_of(variables, call_argument(call, "pointer")->object);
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
    FOR_EACH (call, variables->trace->calls)
        label_regions(variables, *call);
    FOR_EACH (call, variables->trace->calls)
        guess_types(variables, *call);

    FOR_EACH (variable, *variables) {
        if (variable->object->kind == OBJECT_SVM)
            *list_add(&variables->svm) = variable;

        variable->size = MIN(variable->object->size, LARGEST_REGION);
        variable->type =
            type_suiting(variable->type.name ? variable->type : unsigned_type(4), NULL);
        if (variable->size % variable->type.size != 0)
            variable->type = unsigned_type(1);
    }

    FOR_EACH (call, variables->trace->calls)
        note_accesses(variables, *call);
}

struct variables variables_plan(const struct trace *trace, const struct fault *fault,
                                const struct routines *routines,
                                const struct parameters *parameters)
{
    struct variables variables = {.trace = trace};
    FOR_EACH (object, trace->objects)
        list_add(&variables)->object = object;

    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        struct visit visit = {&variables, call, i, routines->places[i].routine};
        call_visit_objects(call, note_mention, &visit);
        count_references(&variables, call);
    }
    FOR_EACH (variable, variables)
        choose_scope(variable, trace, routines);

    label_arguments(&variables, fault, parameters);
    plan_regions(&variables);
    name_variables(&variables);
    return variables;
}

void variables_clear(struct variables *variables)
{
    FOR_EACH (variable, *variables)
        g_free(variable->name);
    g_free(variables->items);
    g_free(variables->svm.items);
}
