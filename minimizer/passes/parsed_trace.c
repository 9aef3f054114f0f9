#include "minimizer/passes/parsed_trace.h"

#include "core/model/program.h"
#include "minimizer/layout/format.h"
#include "minimizer/passes/unused_code.h"

static struct unit read_unit(const struct trace *trace, uint32_t program)
{
    SCOPED(source) source = program_source(trace, program);
    g_autofree char *options = program_options(trace, program);
    return unit_make(program, source.text ? source.text : "", options);
}

static const struct unit *find_unit(const struct draft *draft, uint32_t program)
{
    FOR_EACH (unit, draft->units) {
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

struct draft *draft_new(struct trace *trace, const struct draft *earlier, struct parser *parser)
{
    struct draft *draft = g_atomic_rc_box_new0(struct draft);
    draft->trace = trace;
    draft->size = trace_size(trace);

    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        struct unit *unit = list_add(&draft->units);
        *unit = read_unit(trace, *program);
        parse_or_copy(unit, earlier ? find_unit(earlier, *program) : NULL, parser);

        g_autofree char *swept = unit->nodes ? sweep_unit(unit, trace) : NULL;
        unit->is_swept = !swept;
    }
    return draft;
}

struct draft *draft_share(struct draft *draft)
{
    return g_atomic_rc_box_acquire(draft);
}

static void draft_clear(void *last_reference)
{
    struct draft *draft = last_reference;
    FOR_EACH (unit, draft->units)
        unit_clear(unit);
    g_free(draft->units.items);
    trace_free(draft->trace);
}

void draft_free(struct draft *draft)
{
    g_atomic_rc_box_release_full(draft, draft_clear);
}

const struct unit *draft_find_kernel(const struct draft *draft, uint32_t kernel,
                                     const struct node **function)
{
    const struct object *object = trace_object(draft->trace, kernel);
    if (!object || !object->name)
        return NULL;

    SCOPED(program_list) programs =
        program_units(draft->trace, kernel_program(draft->trace, kernel));
    FOR_EACH (program, programs) {
        const struct unit *unit = find_unit(draft, *program);
        *function = unit ? unit_function(unit, object->name) : NULL;
        if (*function)
            return unit;
    }
    return NULL;
}

static bool polish_unit(const struct unit *before, struct trace *candidate, struct parser *parser)
{
    SCOPED(unit) unit = read_unit(candidate, before->program);
    if (reads_alike(&unit, before))
        return true;

    if (before->nodes && (!parser_parse(parser, &unit) || (unit.warnings & ~before->warnings)))
        return false;

    /* Unused code that is still there has been tried, and matters to the fault. */
    g_autofree char *swept = unit.nodes && before->is_swept ? sweep_unit(&unit, candidate) : NULL;
    g_autofree char *text = format_source(swept ? swept : unit.text);
    program_set_source(candidate, unit.program, text);
    return true;
}

bool draft_polish(const struct draft *draft, struct trace *candidate, struct parser *parser)
{
    FOR_EACH (unit, draft->units) {
        if (trace_object(candidate, unit->program) && !polish_unit(unit, candidate, parser))
            return false;
    }
    return true;
}
