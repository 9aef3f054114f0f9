#include "diagnosis/loops/endless_loop.h"

#include <inttypes.h>

#include "diagnosis/access/provenance.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/loops/counted_loops.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"
#include "source/text/typed_values.h"

enum {
    FIRST_LIMIT = 1 << 20, /* in turns */
    SLOW_LIMIT = 1 << 10,  /* for where so many take too long */
    PATIENCE = 16,         /* times its limit, in which a loop may still end */
    FEWEST_TURNS = 64,
    CHECKER_TURNS = 1 << 10,
    MOST_TRIES = 5,
    LIMIT_SECONDS = 6, /* for one call, which may have to compile a kernel */
    SAMPLE_SECONDS = 20,
    SHOWN_VALUES = 8,
    LONGEST_LOOP = 400, /* in characters */
};

struct search {
    struct diagnosis_context *context;
    struct loops loops;

    /* Of the loop that last came to its limit. */
    struct loop *loop;
    struct deciding_values values;
    struct trace *watched;
    struct sample sample;
    struct loop_state state; /* with no turns where the values could not be read */
};

static void search_clear(struct search *search)
{
    loops_clear(&search->loops);
    deciding_values_clear(&search->values);
    trace_free(search->watched);
}

/* The programs of the launches that the host never saw complete. */
static struct program_list unfinished_programs(const struct diagnosis_context *context)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct program_list programs = {0};
    FOR_EACH (call, context->trace->calls) {
        uint32_t kernel = call_value(*call, MEANS_KERNEL)->object;
        const char *name = context->fault->kernel;
        if (!call_has(*call, EFFECT_LAUNCH) ||
            model_seen_complete(context->model, *call, UINT64_MAX) ||
            (name && g_strcmp0(name, call_kernel_name(context->trace, *call)) != 0))
            continue;

        uint32_t program = 0;
        kernel_function(context->reader, kernel, &program);
        if (model_made_with(context->model, program, MEANS_SOURCES)->kind == VALUE_LIST &&
            g_hash_table_add(seen, GUINT_TO_POINTER(program)))
            *list_add(&programs) = program;
    }
    return programs;
}

/* ---- Which loop, and which work-item */

static bool take_work_item(struct search *search, const struct replay_result *result, uint64_t item)
{
    struct diagnosis_context *context = search->context;
    const struct call *call = trace_call(context->trace, result->fault.call_number);
    if (!call || !call_has(call, EFFECT_LAUNCH))
        return false;

    context_set_call(context, call);
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        uint64_t size = i < context->launch.dimensions ? MAX(context->launch.global[i], 1) : 1;
        search->sample.work_item[i] = context->launch.offset[i] + item % size;
        item /= size;
    }
    return context->launch.program == search->loop->unit->program;
}

/* Gives false with `is_slow` where time ran out first. */
static bool run_to_limit(struct search *search, bool *is_slow)
{
    struct diagnosis_context *context = search->context;
    announce(context, "counting the turns of loops on %s", context->device->name);
    AUTO(trace) limited = trace_with_loop_limits(context, &search->loops);
    struct replay_options options = plain_options(context);
    options.finish_from = 1;
    options.guard_buffers = options.skip_stack = true;
    options.hang_timeout = LIMIT_SECONDS;

    SCOPED(replay_result) result = {0};
    if (!try_warm_replay(context, limited, context->device, &options, &result))
        return false;

    uint64_t item = 0;
    *is_slow = result.ending == ENDING_FAULT && result.fault.kind == FAULT_HANG;
    search->loop = loop_at_limit(&search->loops, &result, &item);
    return search->loop && take_work_item(search, &result, item);
}

/* ---- Its values */

static struct observation observe_loop(const struct sample *sample,
                                       const struct replay_result *result,
                                       const uint64_t *work_item)
{
    struct loop_state state = {0};
    bool is_stuck = loop_state_read(result, work_item, &state);
    if (is_stuck && sample->sought)
        *(struct loop_state *)sample->sought = state;
    return (struct observation){is_stuck || result->ending == ENDING_FINISHED, is_stuck, 0};
}

/* Whether the replay tells either way. */
static bool watch_loop(struct search *search, bool leaves_function)
{
    /* Where memory has a say, the same values may come back in a loop that does end. */
    uint64_t limit = search->loop->limit;
    struct loop_exit way_out = {search->values.are_all ? FEWEST_TURNS : limit, limit * PATIENCE,
                                leaves_function};
    trace_free(search->watched);
    search->watched =
        trace_with_loop_watched(search->context, search->loop, &search->values, way_out);

    struct sample *sample = &search->sample;
    sample->trace = search->watched;
    sample->sought = &search->state;
    sample->time_limit = SAMPLE_SECONDS;
    sample->unchanged = (struct observation){0};
    sample_start(sample);
    sample->sought = NULL;
    return sample->unchanged.is_valid;
}

/* A work-item that ends by itself may be kept in the loop by what the others write. */
static bool is_stuck_among_others(struct search *search)
{
    struct diagnosis_context *context = search->context;
    struct replay_options options = plain_options(context);
    options.finish_from = 1;
    options.skip_stack = true;
    options.hang_timeout = LIMIT_SECONDS;

    SCOPED(replay_result) result = {0};
    return !search->values.are_all &&
           try_warm_replay(context, search->watched, context->device, &options, &result) &&
           loop_first_work_item(&result, search->sample.work_item) &&
           loop_state_read(&result, search->sample.work_item, &search->state);
}

/* False where the loop ends after all. */
static bool read_values(struct search *search)
{
    struct diagnosis_context *context = search->context;
    deciding_values_clear(&search->values);
    search->values = deciding_values_of(search->loop->unit, search->loop->node);
    announce(context, "reading the values in the loop at %s",
             line_phrase(context, search->loop->line));

    /* No work-item may return before a barrier. */
    bool needs_group = launch_needs_group(context);
    bool is_told = watch_loop(search, !needs_group) || watch_loop(search, needs_group);
    return !is_told || search->sample.unchanged.is_bad || is_stuck_among_others(search);
}

static bool find_loop(struct search *search)
{
    bool has_hurried = false;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        bool is_slow = false;
        if (run_to_limit(search, &is_slow)) {
            if (read_values(search))
                return true;
            search->loop->limit =
                MIN(search->loop->limit * PATIENCE, UINT32_MAX / 2 / PATIENCE + 1);
        } else if (is_slow && !has_hurried) {
            has_hurried = true;
            FOR_EACH (loop, search->loops)
                loop->limit = loop->limit == FIRST_LIMIT ? SLOW_LIMIT : loop->limit;
        } else {
            break;
        }
    }
    return false;
}

/* ---- Whose doing it is */

static bool is_programs_own(const struct search *search)
{
    struct diagnosis_context *context = search->context;
    if (!search->state.period || search->values.has_volatile)
        return false;
    if (another_driver_faults(context))
        return true;
    if (!search->values.are_all)
        return false;

    struct sample second = search->sample;
    second.device = search->state.turns <= CHECKER_TURNS ? context->checker : NULL;
    second.unchanged = (struct observation){0};
    if (second.device != context->device && sample_start(&second)) {
        add_evidence(context, "On %s the loop has no end either.", second.device->name);
        return true;
    }
    if (second.unchanged.is_valid) {
        add_evidence(context, "On %s that work-item leaves the loop.", second.device->name);
        return false;
    }

    FOR_EACH (row, context->replays->rows) {
        if (row->outcome == OUTCOME_PASSED)
            return false;
    }
    return !launch_needs_group(context);
}

/* ---- In words */

static const char *value_phrase(const struct search *search, const struct deciding_value *value)
{
    const struct number_form *form = &value->number;
    struct number_type type = {NULL, form->size, 1, form->is_float, form->is_signed};
    const uint64_t *bits = &search->state.bits[(value - search->values.items) * MOST_COMPONENTS];
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < form->width; i++) {
        g_autofree char *number = number_literal(&type, &bits[i]);
        g_string_append_printf(text, "%s%s", i ? ", " : "", number);
    }
    return phrase(search->context, form->width > 1 ? "`%s` = (%s)" : "`%s` = %s", value->text,
                  text->str);
}

static const char *course_phrase(const struct search *search)
{
    struct diagnosis_context *context = search->context;
    const struct loop_state *state = &search->state;
    if (!state->turns)
        return "stays in the loop";

    SCOPED(string_list) values = {0};
    FOR_EACH (value, search->values) {
        if (value->number.size && values.count < SHOWN_VALUES)
            string_list_add(&values, "%s", value_phrase(search, value));
    }
    const char *list = values.count ? keep(context, string_list_in_prose(&values)) : NULL;
    if (!list || !state->period)
        return phrase(context, "is still in the loop after %" PRIu64 " turns%s%s", state->turns,
                      list ? ", with " : "", list ?: "");

    const char *verb = search->values.are_all ? "never leaves the loop" : "does not leave the loop";
    if (state->period == 1)
        return phrase(context, "%s, as every turn starts with %s", verb, list);
    return phrase(context, "%s, which comes back every %" PRIu64 " turns to %s", verb,
                  state->period, list);
}

static void cite_loop(const struct search *search)
{
    struct diagnosis_context *context = search->context;
    const struct loop *loop = search->loop;
    cite_line(context, loop->line);
    cite_work_item(context, search->sample.work_item);

    g_autofree char *written = unit_slice(loop->unit, loop->node->begin, loop->node->end);
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(blanks, written, -1, 0, " ", 0, NULL);
    if (text && strlen(text) <= LONGEST_LOOP)
        add_evidence(context, "The loop, as it is compiled: %s", text);
    cite_call(context, "Launched by", context->call);
}

static const char *origin_phrase(const struct search *search)
{
    if (!search->state.turns)
        return NULL;
    return search->sample.unchanged.is_bad
               ? deciding_input_phrase(&search->sample)
               : "what other work-items write, as by itself it leaves the loop";
}

struct endless_loop find_endless_loop(struct diagnosis_context *context)
{
    if (!context->row || !device_is_processor(context->device) ||
        device_is_checker(context->device))
        return (struct endless_loop){0};

    SCOPED(program_list) programs = unfinished_programs(context);
    if (programs.count == 0)
        return (struct endless_loop){0};

    const struct call *at_fault = context->call;
    SCOPED(search) search = {
        context, loops_of(context, &programs, FIRST_LIMIT),
        .sample = {context, .device = context->device, .observe = observe_loop}};
    if (search.loops.count == 0 || !find_loop(&search)) {
        context_set_call(context, at_fault);
        return (struct endless_loop){0};
    }

    cite_loop(&search);
    const char *origin = origin_phrase(&search);
    return (struct endless_loop){
        phrase(context, "in kernel %s at %s, %s %s%s%s", context->launch.name,
               line_phrase(context, search.loop->line),
               work_item_phrase(context, search.sample.work_item), course_phrase(&search),
               origin ? "; it depends on " : "", origin ?: ""),
        is_programs_own(&search)};
}
