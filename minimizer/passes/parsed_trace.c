#include "minimizer/passes/parsed_trace.h"

#include "minimizer/layout/format.h"
#include "minimizer/passes/unused_code.h"

static const struct unit *find_unit(const struct parsed_trace *parsed, uint32_t program)
{
    FOR_EACH (unit, parsed->units) {
        if (unit->program == program)
            return unit;
    }
    return NULL;
}

static bool reads_alike(const struct unit *unit, const struct unit *other)
{
    return other && strcmp(unit->text, other->text) == 0 &&
           g_strcmp0(unit->options, other->options) == 0;
}

static void parse_or_copy(struct unit *unit, const struct unit *earlier, struct parser *parser)
{
    if (!reads_alike(unit, earlier)) {
        parser_parse(parser, unit);
        return;
    }

    unit->nodes = g_memdup2(earlier->nodes, earlier->node_count * sizeof *earlier->nodes);
    unit->node_count = earlier->node_count;
    unit->warnings = earlier->warnings;
}

struct parsed_trace *parsed_trace_new(struct trace *trace, const struct parsed_trace *earlier,
                                      struct parser *parser)
{
    struct parsed_trace *parsed = g_atomic_rc_box_new0(struct parsed_trace);
    parsed->trace = trace;
    parsed->model = model_new(trace);
    parsed->size = trace_size(trace);

    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        /* A device runs the binary that came with a source, whatever becomes of that. */
        if (model_made_with(parsed->model, *program, MEANS_BINARY)->bytes)
            continue;

        struct unit *unit = list_add(&parsed->units);
        *unit = unit_of_program(parsed->model, *program);
        parse_or_copy(unit, earlier ? find_unit(earlier, *program) : NULL, parser);

        g_autofree char *trimmed = unit->nodes ? without_unused_code(unit, trace) : NULL;
        unit->has_no_unused_code = !trimmed;
    }
    return parsed;
}

struct parsed_trace *parsed_trace_share(struct parsed_trace *parsed)
{
    return g_atomic_rc_box_acquire(parsed);
}

static void parsed_trace_clear(void *last_reference)
{
    struct parsed_trace *parsed = last_reference;
    FOR_EACH (unit, parsed->units)
        unit_clear(unit);
    g_free(parsed->units.items);
    model_free(parsed->model);
    trace_free(parsed->trace);
}

void parsed_trace_free(struct parsed_trace *parsed)
{
    g_atomic_rc_box_release_full(parsed, parsed_trace_clear);
}

const struct unit *parsed_trace_find_kernel(const struct parsed_trace *parsed, uint32_t kernel,
                                            const struct node **function)
{
    const struct object *object = trace_object(parsed->trace, kernel);
    if (!object || !object->name)
        return NULL;

    SCOPED(program_list) programs =
        model_units(parsed->model, model_object(parsed->model, kernel)->parent);
    FOR_EACH (program, programs) {
        const struct unit *unit = find_unit(parsed, *program);
        *function = unit ? unit_function(unit, object->name) : NULL;
        if (*function)
            return unit;
    }
    return NULL;
}

const struct unit *parsed_trace_find_launch(const struct parsed_trace *parsed, uint64_t number,
                                            const struct node **function)
{
    const struct call *call = trace_call(parsed->trace, number);
    uint32_t kernel = call ? call_value(call, MEANS_KERNEL)->object : 0;
    return parsed_trace_find_kernel(parsed, kernel, function);
}

static bool prepare_unit(const struct unit *before, const struct model *model,
                         struct trace *candidate, struct parser *parser)
{
    SCOPED(unit) unit = unit_of_program(model, before->program);
    if (reads_alike(&unit, before))
        return true;

    if (before->nodes && (!parser_parse(parser, &unit) || (unit.warnings & ~before->warnings)))
        return false;

    /* Unused code that is still there has been tried, and matters to the fault. */
    g_autofree char *trimmed =
        unit.nodes && before->has_no_unused_code ? without_unused_code(&unit, candidate) : NULL;
    g_autofree char *text = format_source(trimmed ? trimmed : unit.text);
    program_set_source(candidate, unit.program, text);
    return true;
}

bool parsed_trace_prepare(const struct parsed_trace *parsed, struct trace *candidate,
                          struct parser *parser)
{
    /* A model needs a trace that stays as it is. */
    AUTO(trace) proposed = trace_copy(candidate);
    AUTO(model) model = model_new(proposed);
    FOR_EACH (unit, parsed->units) {
        if (trace_object(candidate, unit->program) && !prepare_unit(unit, model, candidate, parser))
            return false;
    }
    return true;
}
