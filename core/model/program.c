#include "core/model/program.h"

#include "core/base/definitions.h"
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
    trace_drop_excerpts(trace, program);
    for (size_t i = trace->headers.count; i-- > 0;) {
        if (trace->headers.items[i].program == program) {
            header_clear(&trace->headers.items[i]);
            list_remove(&trace->headers, i);
        }
    }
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
        if (call_takes_source(*call) && (*call)->result.object)
            *list_add(&programs) = (*call)->result.object;
    }
    return programs;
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

uint32_t model_defining_unit(const struct model *model, uint32_t program, const char *function)
{
    if (model_made_with(model, program, MEANS_UNITS)->list.count == 0)
        return program;

    SCOPED(program_list) units = model_units(model, program);
    FOR_EACH (unit, units) {
        SCOPED(source) source = program_source(model->trace, *unit);
        if (definition_line(source.text, function))
            return *unit;
    }
    return program;
}
