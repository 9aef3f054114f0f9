#include "collector/handler/reader/restore.h"

#include "api/opencl/table/types.h"
#include "collector/handler/reader/handles.h"

enum {
    MOST_REFERENCES = 1 << 24
};

static const struct {
    call_id retain;
    call_id release;
} counters[] = {
    [OBJECT_DEVICE] = {CALL_clRetainDevice, CALL_clReleaseDevice},
    [OBJECT_CONTEXT] = {CALL_clRetainContext, CALL_clReleaseContext},
    [OBJECT_QUEUE] = {CALL_clRetainCommandQueue, CALL_clReleaseCommandQueue},
    [OBJECT_MEM] = {CALL_clRetainMemObject, CALL_clReleaseMemObject},
    [OBJECT_SAMPLER] = {CALL_clRetainSampler, CALL_clReleaseSampler},
    [OBJECT_PROGRAM] = {CALL_clRetainProgram, CALL_clReleaseProgram},
    [OBJECT_KERNEL] = {CALL_clRetainKernel, CALL_clReleaseKernel},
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
    int position = api_find_parameter(maker->id, "host_ptr");
    if (position == API_NONE)
        return;

    struct value *flags = &maker->arguments[api_find_parameter(maker->id, "flags")];
    struct value *pointer = &maker->arguments[position];
    struct gap gap = {.call = maker, .position = position};

    if ((flags->number & CL_MEM_USE_HOST_PTR) && pointer->kind == VALUE_POINTER) {
        const struct object *region = trace_object(reading->trace, pointer->object);
        gap.address = (region ? region->address : 0) + pointer->number;
    } else {
        flags->number |= CL_MEM_COPY_HOST_PTR;
        value_replace(pointer, reading_new_pointer(reading, contents.size));
    }
    fill(reading, gap, contents);
}

static void restore_svm(struct reading *reading, const struct journal_record *state,
                        uint32_t region, struct attached contents)
{
    struct journal_record now = {.began = UINT64_MAX};
    uint32_t queue = handles_match(reading, &now, state->words[OBJECT_WORD_QUEUE]);
    if (!queue)
        return;

    struct call *copy = reading_add(reading, CALL_clEnqueueSVMMemcpy, 0, 0);
    struct value *arguments = copy->arguments;
    arguments[clEnqueueSVMMemcpy_queue] = value_object(queue);
    arguments[clEnqueueSVMMemcpy_blocking] = value_number(CL_TRUE);
    arguments[clEnqueueSVMMemcpy_to] = value_pointer(region, 0, contents.size, NULL);
    arguments[clEnqueueSVMMemcpy_from] = reading_new_pointer(reading, contents.size);
    arguments[clEnqueueSVMMemcpy_size] = value_number(contents.size);

    struct gap gap = {copy, clEnqueueSVMMemcpy_from, state->words[OBJECT_WORD_HANDLE], 0, false};
    fill(reading, gap, contents);
}

static void free_svm(struct reading *reading, const struct call *maker, uint32_t region)
{
    struct call *call = reading_add(reading, CALL_clSVMFree, 0, 0);
    call->arguments[clSVMFree_context] = value_copy(call_value(maker, MEANS_CONTEXT));
    call->arguments[clSVMFree_pointer] = value_pointer(region, 0, 0, NULL);
    handles_close_region(reading, region);
}

static void restore_references(struct reading *reading, const struct call *maker, uint32_t object,
                               uint64_t references)
{
    enum object_kind kind = trace_object_kind(reading->trace, object);
    if (kind == OBJECT_SVM && references == 0 && maker)
        free_svm(reading, maker, object);
    if (kind < OBJECT_DEVICE || kind >= G_N_ELEMENTS(counters) || references == 1)
        return;

    struct call *call =
        reading_add(reading, references ? counters[kind].retain : counters[kind].release, 0, 0);
    call->arguments[0] = value_object(object);
    call->repeats = references ? MIN(references, MOST_REFERENCES) - 2 : 0;
}

void restore_states(struct reading *reading)
{
    g_autoptr(GHashTable) makers = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps)
        g_hash_table_insert(makers, GUINT_TO_POINTER(step->call->result.object), step->call);

    FOR_EACH (state, reading->records->states) {
        uint32_t object = object_of(reading, *state);
        struct call *maker = g_hash_table_lookup(makers, GUINT_TO_POINTER(object));
        struct attached contents = records_attached(reading->file, *state, ABOUT_RESULT);
        if (!object || !maker || !contents.present || contents.size > INT64_MAX / 2)
            continue;

        if (maker->id == CALL_clSVMAlloc)
            restore_svm(reading, *state, object, contents);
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
    if (!call->restores || call->id == CALL_clSVMAlloc || call->id == CALL_clSVMFree ||
        call_has(call, EFFECT_ENQUEUE | EFFECT_UNREPLAYABLE))
        return true;

    needs->makes_needed = false;
    call_visit_objects(call, check_made, needs);
    bool makes = call_api(call)->result == RESULT_OBJECT ||
                 api_find_role(call->id, ROLE_NEW_HANDLES) != API_NONE;
    if (makes || call_api(call)->parameter_count == 0)
        return needs->makes_needed;
    return g_hash_table_contains(needs->objects, GUINT_TO_POINTER(call->arguments[0].object));
}

static void drop_steps(struct reading *reading, GHashTable *kept_calls)
{
    size_t kept = 0;
    FOR_EACH (gap, reading->gaps) {
        if (!gap->call->restores || g_hash_table_contains(kept_calls, gap->call))
            reading->gaps.items[kept++] = *gap;
    }
    reading->gaps.count = kept;

    kept = 0;
    FOR_EACH (step, reading->steps) {
        if (!step->call->restores || g_hash_table_contains(kept_calls, step->call))
            reading->steps.items[kept++] = *step;
        else
            call_free(step->call);
    }
    reading->steps.count = kept;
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
    drop_steps(reading, kept);

    FOR_EACH (step, reading->steps) {
        if (step->call->restores && step->call->id == CALL_clCreatePipe)
            reading_note(reading, "A pipe was made before the trace starts. The packets that it "
                                  "held then are missing.");
    }
}
