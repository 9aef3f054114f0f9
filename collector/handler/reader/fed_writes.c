#include "collector/handler/reader/fed_writes.h"

enum {
    MOST_UNFINISHED = 256
};

/* A read or a map that the host has not waited for. */
struct unfinished {
    const struct call *call;
    struct value memory; /* a pointer with no bytes */
    bool may_be_known;   /* the host may have learnt of its end in a way that no call shows */
};

struct search {
    struct reading *reading;
    LIST_OF(struct unfinished) reads;
};

/* Longer chains would take a walk of the trace for each upload, and leave it merely inexact. */
static bool follows(const struct model *model, const struct call *later, const struct call *earlier)
{
    uint32_t made = call_value(earlier, MEANS_NEW_EVENT)->object;
    FOR_EACH (event, call_value(later, MEANS_WAIT_LIST)->list) {
        if (made && event->object == made)
            return true;
    }
    return call_value(later, MEANS_QUEUE)->object == call_value(earlier, MEANS_QUEUE)->object &&
           model_waits_for_queue(model, later);
}

static bool overlaps(const struct value *a, const struct value *b)
{
    return a->object == b->object && a->number < b->number + b->size &&
           b->number < a->number + a->size;
}

/* A rectangle or an image may leave gaps between its rows. */
static bool fills(const struct unfinished *read, const struct value *source)
{
    return api_find_meaning(read->call->id, MEANS_SIZE) != API_NONE &&
           read->memory.number <= source->number &&
           source->number + source->size <= read->memory.number + read->memory.size;
}

static void forget_finished(struct search *search, uint64_t number)
{
    size_t kept = 0;
    FOR_EACH (read, search->reads) {
        if (!model_seen_complete(search->reading->model, read->call, number))
            search->reads.items[kept++] = *read;
    }
    search->reads.count = kept;
}

static void judge_upload(struct search *search, const struct call *upload, struct value *source)
{
    forget_finished(search, upload->began);
    FOR_EACH (read, search->reads) {
        if (!overlaps(&read->memory, source))
            continue;

        if (fills(read, source) && !read->may_be_known &&
            follows(search->reading->model, upload, read->call)) {
            g_clear_pointer(&source->bytes, g_bytes_unref);
            source->exactness = DATA_EXACT;
            source->is_fed = true;
            return;
        }
        source->exactness = MAX(source->exactness, DATA_INEXACT);
    }
}

static void note_read(struct search *search, const struct call *call)
{
    int position = api_find_role(call->id, ROLE_WRITE_POINTER);
    struct value memory = {0};
    if (position != API_NONE)
        memory = call->arguments[position];
    else if (call_has(call, EFFECT_MAP) && call->result.object)
        memory = value_pointer(call->result.object, 0, call_value(call, MEANS_SIZE)->number, NULL);
    if (memory.kind != VALUE_POINTER)
        return;

    if (search->reads.count == MOST_UNFINISHED)
        forget_finished(search, call->began);
    if (search->reads.count == MOST_UNFINISHED)
        list_remove(&search->reads, 0);
    *list_add(&search->reads) = (struct unfinished){.call = call, .memory = memory};
}

static void note_command(struct search *search, struct call *call)
{
    int position = api_find_role(call->id, ROLE_READ_POINTER);
    struct value *source = position == API_NONE ? NULL : &call->arguments[position];
    if (source && source->kind == VALUE_POINTER &&
        !reading_is_copied_from_svm(search->reading, call, source))
        judge_upload(search, call, source);
    note_read(search, call);
}

/* By a callback on an event, or by a function that the table lacks. */
static bool may_tell_of_ends(const struct call *call)
{
    return call_has(call, EFFECT_UNREPLAYABLE) ||
           (call_has(call, EFFECT_CONFIGURE) &&
            api_find_meaning(call->id, MEANS_EVENT) != API_NONE);
}

void fed_writes_find(struct reading *reading)
{
    struct search search = {.reading = reading};
    FOR_EACH (step, reading->steps) {
        struct call *call = step->call;
        if (!step->record || call->status != 0 || call->restores)
            continue;

        if (call_has(call, EFFECT_ENQUEUE))
            note_command(&search, call);
        for (size_t i = 0; i < search.reads.count && may_tell_of_ends(call); i++)
            search.reads.items[i].may_be_known = true;
    }
    g_free(search.reads.items);
}
