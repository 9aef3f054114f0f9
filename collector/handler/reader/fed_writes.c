#include "collector/handler/reader/fed_writes.h"

#include "api/opencl/table/calls.h"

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
    GHashTable *commands;     /* by their events */
    GHashTable *out_of_order; /* queues */
};

static uint32_t queue_of(const struct call *call)
{
    return call_value(call, MEANS_QUEUE)->object;
}

static bool follows_in_queue(const struct search *search, const struct call *later,
                             const struct call *earlier)
{
    return queue_of(later) == queue_of(earlier) && later->began >= earlier->began &&
           !g_hash_table_contains(search->out_of_order, GUINT_TO_POINTER(queue_of(later)));
}

static bool awaits_directly(const struct call *later, const struct call *earlier)
{
    FOR_EACH (event, call_value(later, MEANS_WAIT_LIST)->list) {
        if (event->object && event->object == call_argument(earlier, "event")->object)
            return true;
    }
    return false;
}

static bool follows(const struct search *search, const struct call *later,
                    const struct call *earlier)
{
    return later == earlier || follows_in_queue(search, later, earlier) ||
           awaits_directly(later, earlier);
}

/* ---- Uploads */

static bool overlaps(const struct value *a, const struct value *b)
{
    return a->object == b->object && a->number < b->number + b->size &&
           b->number < a->number + a->size;
}

/* A rectangle or an image may leave gaps between its rows. */
static bool fills(const struct unfinished *read, const struct value *source)
{
    return api_find_parameter(read->call->id, "size") != API_NONE &&
           read->memory.number <= source->number &&
           source->number + source->size <= read->memory.number + read->memory.size;
}

static void judge_upload(const struct search *search, const struct call *upload,
                         struct value *source)
{
    FOR_EACH (read, search->reads) {
        if (!overlaps(&read->memory, source))
            continue;

        if (fills(read, source) && !read->may_be_known && follows(search, upload, read->call)) {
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
    else if (call->id == CALL_clEnqueueMapBuffer)
        memory = value_pointer(call->result.object, 0, call_argument(call, "size")->number, NULL);
    if (memory.kind != VALUE_POINTER)
        return;

    if (search->reads.count == MOST_UNFINISHED)
        list_remove(&search->reads, 0);
    *list_add(&search->reads) = (struct unfinished){.call = call, .memory = memory};
}

/* ---- Waits */

/* `command` is a clFinish, or one that the host has seen complete. */
static void note_complete(struct search *search, const struct call *command)
{
    for (size_t i = search->reads.count; i-- > 0;) {
        struct unfinished *read = &search->reads.items[i];
        bool is_same_queue = queue_of(command) == queue_of(read->call);
        if (follows(search, command, read->call) || (is_same_queue && command->id == CALL_clFinish))
            list_remove(&search->reads, i);
        else if (command->began > read->call->began)
            read->may_be_known = true;
    }
}

static void note_complete_event(struct search *search, const struct value *event)
{
    const struct call *command =
        g_hash_table_lookup(search->commands, GUINT_TO_POINTER(event->object));
    if (command)
        note_complete(search, command);
}

static void note_wait(struct search *search, const struct call *call)
{
    if (call->id == CALL_hostPoll) {
        note_complete_event(search, &call->arguments[hostPoll_event]);
    } else if (call->id == CALL_clWaitForEvents) {
        FOR_EACH (event, call->arguments[clWaitForEvents_wait_list].list)
            note_complete_event(search, event);
    } else {
        note_complete(search, call);
    }
}

/* ---- All calls */

static void note_command(struct search *search, struct call *call)
{
    int position = api_find_role(call->id, ROLE_READ_POINTER);
    struct value *source = position == API_NONE ? NULL : &call->arguments[position];
    bool is_within_svm = source && call->id == CALL_clEnqueueSVMMemcpy &&
                         trace_object_kind(search->reading->trace, source->object) == OBJECT_SVM;
    if (source && source->kind == VALUE_POINTER && !is_within_svm)
        judge_upload(search, call, source);

    note_read(search, call);
    uint32_t event = call_argument(call, "event")->object;
    if (event)
        g_hash_table_insert(search->commands, GUINT_TO_POINTER(event), call);
}

static void note_call(struct search *search, struct call *call)
{
    if (call_api(call)->result_kind == OBJECT_QUEUE && call_makes_out_of_order_queue(call))
        g_hash_table_add(search->out_of_order, GUINT_TO_POINTER(call->result.object));
    if (call_has(call, EFFECT_ENQUEUE) && !call->restores)
        note_command(search, call);
    if (search->reads.count > 0 && call->ended && call_blocks(call))
        note_wait(search, call);

    for (size_t i = 0; call->id == CALL_clSetEventCallback && i < search->reads.count; i++)
        search->reads.items[i].may_be_known = true;
}

void fed_writes_find(struct reading *reading)
{
    g_autoptr(GHashTable) commands = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) out_of_order = g_hash_table_new(NULL, NULL);
    struct search search = {.reading = reading, .commands = commands, .out_of_order = out_of_order};

    FOR_EACH (step, reading->steps) {
        if (step->record && step->call->status == 0)
            note_call(&search, step->call);
    }
    g_free(search.reads.items);
}
