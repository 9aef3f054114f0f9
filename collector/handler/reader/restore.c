#include "collector/handler/reader/restore.h"

#include "collector/handler/reader/decoder.h"
#include "collector/handler/reader/handles.h"
#include "collector/handler/reader/uploads.h"
#include "core/trace/api_model.h"

enum {
    MOST_REFERENCES = 1 << 24
};

static uint32_t object_of(const struct reading *reading, const struct journal_record *state)
{
    return handles_made_at(reading, state->words[OBJECT_WORD_HANDLE], state->began);
}

static void fill(struct reading *reading, struct gap gap, struct attached contents)
{
    struct value *pointer = &gap.call->arguments[gap.position];
    g_clear_pointer(&pointer->bytes, g_bytes_unref);
    pointer->size = contents.size;

    if (contents.bytes && reading->records->checkpoint_is_sealed) {
        pointer->bytes = contents_copy(contents.bytes, contents.size);
        pointer->exactness = contents.inexact ? DATA_INEXACT : DATA_EXACT;
    } else {
        pointer->exactness = DATA_MISSING;
        *list_add(&reading->gaps) = gap;
    }
}

/* The contents go into the call that makes it, which works whatever access the host has. */
static void restore_memory(struct reading *reading, struct call *maker, struct attached contents)
{
    struct gap gap = {.call = maker, .position = api_find_meaning(maker->id, MEANS_FROM)};
    if (gap.position == API_NONE)
        return;

    const struct value *host = call_api_model(maker)->new_memory(maker).host;
    if (host) {
        gap.address = reading_address(reading, host);
    } else {
        decoder_of(maker->id)->copy_from_host(maker);
        value_replace(&maker->arguments[gap.position], reading_new_pointer(reading, contents.size));
    }
    fill(reading, gap, contents);
}

static void restore_svm(struct reading *reading, const struct journal_record *state,
                        const struct call *maker, struct attached contents)
{
    struct journal_record now = {.began = UINT64_MAX};
    uint32_t queue = handles_match(reading, &now, state->words[OBJECT_WORD_QUEUE]);
    if (!queue)
        return;

    struct call *copy =
        upload_add(reading, maker, queue, reading_new_pointer(reading, contents.size), 0, 0);
    *argument_of(copy, MEANS_BLOCKING) = value_number(true);

    struct gap gap = {.call = copy,
                      .position = api_find_meaning(copy->id, MEANS_FROM),
                      .address = state->words[OBJECT_WORD_HANDLE]};
    fill(reading, gap, contents);
}

/* Adds the call of the maker's API that has just that effect on a first argument of that kind. */
static struct call *add_by_effect(struct reading *reading, const struct call *maker,
                                  enum api_effect effect, enum object_kind kind)
{
    for (call_id id = FIRST_API_CALL; id < api_call_count; id++) {
        const struct api_call *row = &api_calls[id];
        if (row->api == call_api(maker)->api && row->effects == effect &&
            (kind == OBJECT_NONE || row->parameters[0].kind == kind))
            return reading_add(reading, id, 0, 0);
    }
    return NULL;
}

static void free_svm(struct reading *reading, const struct call *maker, uint32_t region)
{
    struct call *call = add_by_effect(reading, maker, EFFECT_FREE, OBJECT_NONE);
    if (api_find_meaning(call->id, MEANS_CONTEXT) != API_NONE)
        *argument_of(call, MEANS_CONTEXT) = value_copy(call_value(maker, MEANS_CONTEXT));
    *argument_of(call, MEANS_MEMORY) = value_pointer(region, 0, 0, NULL);
    handles_close_region(reading, region);
}

static void restore_references(struct reading *reading, const struct call *maker, uint32_t object,
                               uint64_t references)
{
    enum object_kind kind = trace_object_kind(reading->trace, object);
    if (!maker || references == 1)
        return;
    if (kind == OBJECT_SVM && references == 0)
        return free_svm(reading, maker, object);

    struct call *call =
        add_by_effect(reading, maker, references ? EFFECT_RETAIN : EFFECT_RELEASE, kind);
    if (call) {
        call->arguments[0] = value_object(object);
        call->repeats = references ? MIN(references, MOST_REFERENCES) - 2 : 0;
    }
}

/* The checkpoint's calls, by the objects that they make. */
static GHashTable *find_makers(const struct reading *reading)
{
    GHashTable *makers = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps) {
        struct call *call = step->call;
        int position = api_find_role(call->id, ROLE_NEW_HANDLES);
        if (call->result.object)
            g_hash_table_insert(makers, GUINT_TO_POINTER(call->result.object), call);
        for (size_t i = 0; position != API_NONE && i < call->arguments[position].list.count; i++)
            g_hash_table_insert(
                makers, GUINT_TO_POINTER(value_item(&call->arguments[position], i)->object), call);
    }
    return makers;
}

void restore_states(struct reading *reading)
{
    g_autoptr(GHashTable) makers = find_makers(reading);
    FOR_EACH (state, reading->records->states) {
        uint32_t object = object_of(reading, *state);
        struct call *maker = g_hash_table_lookup(makers, GUINT_TO_POINTER(object));
        struct attached contents = records_attached(reading->file, *state, ABOUT_RESULT);
        if (!object || !maker || !contents.present || contents.size > INT64_MAX / 2)
            continue;

        if (call_api(maker)->result_kind == OBJECT_SVM)
            restore_svm(reading, *state, maker, contents);
        else
            restore_memory(reading, maker, contents);
    }

    /* The states come by kind, with those that others depend on first. */
    for (size_t i = reading->records->states.count; i-- > 0;) {
        const struct journal_record *state = reading->records->states.items[i];
        uint32_t object = object_of(reading, state);
        restore_references(reading, g_hash_table_lookup(makers, GUINT_TO_POINTER(object)), object,
                           state->words[OBJECT_WORD_REFERENCES]);
    }
}

/* ---- Pruning */

struct needs {
    GHashTable *objects;
    bool makes_needed;
};

static void need(const struct mention *mention, void *needs)
{
    g_hash_table_add(((struct needs *)needs)->objects, GUINT_TO_POINTER(mention->object));
}

static void check_made(const struct mention *mention, void *context)
{
    struct needs *needs = context;
    needs->makes_needed |=
        mention->made && g_hash_table_contains(needs->objects, GUINT_TO_POINTER(mention->object));
}

static bool is_needed(const struct call *call, struct needs *needs)
{
    /* A kernel may reach any SVM region through a pointer in another. */
    if (!call->restores || call_api(call)->result_kind == OBJECT_SVM ||
        call_has(call, EFFECT_FREE | EFFECT_ENQUEUE | EFFECT_UNREPLAYABLE))
        return true;

    /* There no call names its context, but each uses one. */
    if (call_api(call)->result_kind == OBJECT_CONTEXT &&
        call_api_model(call)->has_one_address_space)
        return true;

    needs->makes_needed = false;
    call_visit_objects(call, check_made, needs);
    bool makes = call_api(call)->result == RESULT_OBJECT ||
                 api_find_role(call->id, ROLE_NEW_HANDLES) != API_NONE;
    if (makes || call_api(call)->parameter_count == 0)
        return needs->makes_needed;
    return g_hash_table_contains(needs->objects, GUINT_TO_POINTER(call->arguments[0].object));
}

void restore_prune(struct reading *reading)
{
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    struct needs needs = {.objects = objects};

    size_t restores = 0;
    FOR_EACH (step, reading->steps) {
        restores += step->call->restores;
        if (!step->call->restores && restores > 0)
            call_visit_objects(step->call, need, &needs);
    }

    /* A release comes last, and is known to be needed only once its object is. */
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = restores; i-- > 0;) {
            struct call *call = reading->steps.items[i].call;
            if (is_needed(call, &needs) && g_hash_table_add(kept, call)) {
                call_visit_objects(call, need, &needs);
                grew = true;
            }
        }
    }

    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps) {
        if (step->call->restores && !g_hash_table_contains(kept, step->call))
            g_hash_table_add(dropped, step->call);
    }
    reading_drop_calls(reading, dropped);

    FOR_EACH (step, reading->steps) {
        const struct call *call = step->call;
        if (call->restores && call_api(call)->result_kind == OBJECT_MEM &&
            call_api_model(call)->new_memory(call).form == FORM_PIPE)
            reading_note(reading, "A pipe was made before the trace starts. The packets that it "
                                  "held then are missing.");
    }
}
