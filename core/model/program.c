#include "core/model/program.h"

#include "api/opencl/table/calls.h"
#include "core/model/objects.h"

void call_set_source(struct call *maker, const char *text)
{
    int sources = api_find_meaning(maker->id, MEANS_SOURCES);
    value_clear(&maker->arguments[sources]);
    value_append(&maker->arguments[sources], value_string(text));

    int count = call_api(maker)->parameters[sources].length;
    int lengths = api_find_role(maker->id, ROLE_LENGTHS);
    if (count != API_NONE)
        value_replace(&maker->arguments[count], value_number(1));
    if (lengths != API_NONE)
        value_clear(&maker->arguments[lengths]);
}

void program_set_source(struct trace *trace, uint32_t program, const char *text)
{
    size_t index = 0;
    while (index < trace->calls.count && trace->calls.items[index]->result.object != program)
        index++;
    if (index == trace->calls.count ||
        api_find_meaning(trace->calls.items[index]->id, MEANS_SOURCES) == API_NONE)
        return;

    call_set_source(trace_edit_call(trace, index), text);
    for (size_t i = trace->headers.count; i-- > 0;) {
        if (trace->headers.items[i].program == program) {
            header_clear(&trace->headers.items[i]);
            list_remove(&trace->headers, i);
        }
    }
}

char *program_options(const struct trace *trace, uint32_t program)
{
    for (size_t i = trace->calls.count; program && i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_BUILD) &&
            (call->result.object == program || call_value(call, MEANS_PROGRAM)->object == program))
            return value_text(call_value(call, MEANS_OPTIONS));
    }
    return NULL;
}

void program_list_clear(struct program_list *programs)
{
    g_free(programs->items);
    *programs = (struct program_list){0};
}

struct program_list trace_source_programs(const struct trace *trace)
{
    struct program_list programs = {0};
    FOR_EACH (call, trace->calls) {
        if (api_find_meaning((*call)->id, MEANS_SOURCES) != API_NONE && (*call)->result.object)
            *list_add(&programs) = (*call)->result.object;
    }
    return programs;
}

struct program_list program_units(const struct trace *trace, uint32_t program)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_hash_table_add(wanted, GUINT_TO_POINTER(program));

    /* Backwards, as a link comes after the links that made its inputs. */
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call->id != CALL_clLinkProgram ||
            !g_hash_table_remove(wanted, GUINT_TO_POINTER(call->result.object)))
            continue;
        FOR_EACH (input, call->arguments[clLinkProgram_inputs].list)
            g_hash_table_add(wanted, GUINT_TO_POINTER(input->object));
    }

    struct program_list units = {0};
    FOR_EACH (object, trace->objects) {
        if (g_hash_table_contains(wanted, GUINT_TO_POINTER(object->id)))
            *list_add(&units) = object->id;
    }
    return units;
}

uint32_t kernel_program(const struct trace *trace, uint32_t kernel)
{
    /* Backwards, as a clone comes after its original. */
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call->id == CALL_clCloneKernel && call->result.object == kernel)
            kernel = call->arguments[clCloneKernel_kernel].object;

        bool creates = call->id == CALL_clCreateKernel || call->id == CALL_clCreateKernelsInProgram;
        if (creates && call_makes(call, kernel))
            return call_value(call, MEANS_PROGRAM)->object;
    }
    return 0;
}

char *model_options(const struct model *model, uint32_t program)
{
    const struct call *build = model_object(model, program)->build;
    return build ? value_text(call_value(build, MEANS_OPTIONS)) : NULL;
}

const struct value *model_made_with(const struct model *model, uint32_t object,
                                    enum api_meaning meaning)
{
    static const struct value none;
    const struct call *maker = model_object(model, object)->maker;
    return maker ? call_value(maker, meaning) : &none;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

struct program_list model_units(const struct model *model, uint32_t program)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    SCOPED(program_list) pending = {0};
    struct program_list units = {0};

    *list_add(&pending) = program;
    for (size_t i = 0; i < pending.count; i++) {
        uint32_t id = pending.items[i];
        if (!model_find_object(model, id) || !g_hash_table_add(seen, GUINT_TO_POINTER(id)))
            continue;

        const struct value *inputs = model_made_with(model, id, MEANS_UNITS);
        FOR_EACH (input, inputs->list)
            *list_add(&pending) = input->object;
        if (inputs->list.count == 0)
            *list_add(&units) = id;
    }

    if (units.count > 1)
        qsort(units.items, units.count, sizeof *units.items, compare_ids);
    return units;
}
