#include "export/listing/writer.h"

#include "core/trace/float_mode.h"
#include "export/listing/constants.h"
#include "export/listing/contents.h"
#include "export/listing/loop_numbers.h"
#include "export/listing/naming.h"
#include "export/listing/preparation.h"
#include "export/listing/results.h"

enum {
    CHUNK_SIZE = 4096
};

void program_text_clear(struct program_text *text)
{
    g_free(text->code);
    side_files_clear(&text->beside);
    *text = (struct program_text){0};
}

enum topic {
    TOPIC_CONTEXT,
    TOPIC_PROGRAM,
    TOPIC_MEMORY,
    TOPIC_LAUNCH,
};

static enum topic topic_of(const struct call *call, enum topic last)
{
    enum object_kind made = call_api(call)->result_kind;
    if (made == OBJECT_CONTEXT || made == OBJECT_QUEUE)
        return TOPIC_CONTEXT;
    if (made == OBJECT_PROGRAM || (made == OBJECT_KERNEL && last == TOPIC_PROGRAM))
        return TOPIC_PROGRAM;
    if (made == OBJECT_MEM || made == OBJECT_SVM)
        return TOPIC_MEMORY;
    if (made == OBJECT_KERNEL || call_has(call, EFFECT_LAUNCH) || call_binds_bytes(call))
        return TOPIC_LAUNCH;
    return last;
}

static void write_awaits(struct listing *listing, const struct call_place *place)
{
    FOR_EACH (index, place->awaited) {
        const struct call_place *earlier = &listing->routines.places[*index];
        bool briefly =
            listing->routine->callback || listing->routines.all.items[earlier->routine].callback;

        listing->language->await(listing, listing_counter(listing, earlier->milestone), briefly);
        listing_end_step(listing);
    }
}

static void write_changes_before(struct listing *listing, const struct call *call)
{
    const struct trace *trace = listing->trace;
    for (; listing->changes_written < trace->changes.count; listing->changes_written++) {
        const struct host_change *change = &trace->changes.items[listing->changes_written];
        if (change->from > call->began)
            return;
        if (change->from == 0)
            continue;

        listing->language->write_change(listing, change);
        if (change->kind == CHANGE_FLOAT_MODE)
            listing->routine->float_mode = change->float_mode;
        listing_end_step(listing);
    }
}

static void write_repeated_call(struct listing *listing, const struct call *call)
{
    listing->language->write_call(listing, call);

    if (call->repeats > 0 && listing->step->len > 0) {
        uint64_t rounds = MIN(call->repeats, UINT64_MAX - 1) + 1;
        g_autofree char *loop =
            loop_text(listing->language->loops, "again", rounds, listing->step->str);
        g_string_assign(listing->step, loop);
    }
    listing_end_step(listing);
}

static void write_call(struct listing *listing, const struct call *call,
                       const struct call_place *place)
{
    write_awaits(listing, place);
    write_changes_before(listing, call);
    contents_prepare(listing, call);

    if (call->id == CALL_hostExit)
        listing->routine->exits = true;
    else if (call->id != CALL_hostWrite)
        write_repeated_call(listing, call);
    results_check_after(listing, call);

    if (place->is_awaited) {
        listing->language->reach(listing, listing_counter(listing, place->milestone));
        listing_end_step(listing);
    }
}

static void write_calls(struct listing *listing)
{
    FOR_EACH (routine, listing->routines.all)
        routine->float_mode = trace_first_float_mode(listing->trace);

    enum topic last_topic = TOPIC_CONTEXT;
    for (size_t i = 0; i < listing->trace->calls.count && !listing->obstacle; i++) {
        const struct call *call = listing->trace->calls.items[i];
        const struct call_place *place = &listing->routines.places[i];

        enum topic topic = topic_of(call, last_topic);
        listing->pending.opens_paragraph |= topic != last_topic;
        last_topic = topic;

        listing->routine = &listing->routines.all.items[place->routine];
        write_call(listing, call, place);
        g_string_chunk_clear(listing->scratch);
    }

    FOR_EACH (routine, listing->routines.all) {
        steps_fold(&routine->steps, listing->language->loops, listing->texts);
        loop_numbers_write(listing, &routine->steps);
    }
}

static bool needs_libm(const struct trace *trace)
{
    FOR_EACH (change, trace->changes) {
        if (change->float_mode & (FLOAT_TRAPS | FLOAT_ROUNDING))
            return true;
    }
    return false;
}

static void listing_clear(struct listing *listing)
{
    constants_end(listing);
    step_drop_numbers(&listing->pending);
    g_string_free(listing->step, TRUE);
    g_string_chunk_free(listing->scratch);
    g_string_chunk_free(listing->texts);

    variables_clear(&listing->variables);
    routines_clear(&listing->routines);
    source_reader_free(listing->reader);
    model_free(listing->model);
    trace_free(listing->trace);
}

struct error *listing_write(const struct language *language, const struct trace *trace,
                            const struct fault *fault, const struct privacy *privacy,
                            struct program_text *text)
{
    SCOPED(listing) listing = {
        .language = language,
        .api = api_exports[trace_api(trace)],
        .trace = trace_prepare_for_listing(trace, fault, privacy),
        .fault = fault,
        .step = g_string_new(NULL),
        .scratch = g_string_chunk_new(CHUNK_SIZE),
        .texts = g_string_chunk_new(CHUNK_SIZE),
    };
    listing.model = model_new(listing.trace);
    listing.reader = source_reader_new(listing.model);
    listing.routines = routines_plan(listing.trace);
    listing.variables = variables_plan(listing.model, fault, &listing.routines, listing.reader);
    name_variables(&listing.variables);
    constants_begin(&listing);

    write_calls(&listing);
    TRY(listing.obstacle);

    GString *code = g_string_new(NULL);
    language->assemble(&listing, code);

    *text = (struct program_text){
        .code = g_string_free(code, FALSE),
        .has_threads = routines_count_threads(&listing.routines) > 0,
        .needs_libm = needs_libm(listing.trace),
        .beside = constants_take_files(&listing),
    };
    return NULL;
}
