#include "runner/script/successors.h"

#include <unistd.h>

#include "core/edit/calls.h"

struct use {
    uint32_t queue;
    uint64_t number; /* of the last command */
    bool is_untracked;
};

struct succession {
    const struct model *model;
    GHashTable *roomy;
    GHashTable *uses;     /* by the buffer */
    GHashTable *finished; /* by the queue: the number of the call after which it was last idle */
    GHashTable
        *released; /* by the count of pages, and room: a GQueue of buffers, the oldest first */
    GHashTable *predecessors;
};

static bool may_share(const struct succession *succession, uint32_t buffer)
{
    const struct object_facts *facts = model_object(succession->model, buffer);
    return facts->maker && call_makes_buffer(facts->maker) && !facts->host && !facts->stale_use;
}

static GQueue *released_like(struct succession *succession, uint32_t buffer)
{
    uint64_t size = model_object(succession->model, buffer)->size;
    bool is_roomy = g_hash_table_contains(succession->roomy, GUINT_TO_POINTER(buffer));
    void *pages = GSIZE_TO_POINTER((size - 1) / getpagesize() * 2 + is_roomy);
    if (!g_hash_table_contains(succession->released, pages))
        g_hash_table_insert(succession->released, pages, g_queue_new());
    return g_hash_table_lookup(succession->released, pages);
}

static void note_command(struct succession *succession, const struct call *call)
{
    uint32_t queue = call_value(call, MEANS_QUEUE)->object;
    SCOPED(access_list) accesses = model_accesses(succession->model, call);
    FOR_EACH (access, accesses) {
        struct use *use = g_hash_table_lookup(succession->uses, GUINT_TO_POINTER(access->whole));
        if (!use)
            continue;

        /* An unmap names no buffer here, so a mapped one is never known to be idle. */
        use->is_untracked |= (use->queue && use->queue != queue) || call_has(call, EFFECT_MAP);
        use->queue = queue;
        use->number = call->began;
    }

    bool is_awaited = call_has(call, EFFECT_LAUNCH) && !call->callback &&
                      !model_has_unset_events(succession->model, call->began);
    if (is_awaited || (call_blocks(call) && model_waits_for_queue(succession->model, call)))
        g_hash_table_insert(succession->finished, GUINT_TO_POINTER(queue),
                            GSIZE_TO_POINTER(call->began));
}

static void note_release(struct succession *succession, const struct call *call)
{
    uint32_t buffer = call->arguments[0].object;
    const struct use *use = g_hash_table_lookup(succession->uses, GUINT_TO_POINTER(buffer));
    if (use && !use->is_untracked && model_object(succession->model, buffer)->end == call &&
        !model_is_kept_alive(succession->model, buffer, call->began + 1))
        g_queue_push_tail(released_like(succession, buffer), GUINT_TO_POINTER(buffer));
}

static void note_buffer(struct succession *succession, const struct call *maker)
{
    void *buffer = GUINT_TO_POINTER(maker->result.object);
    g_hash_table_insert(succession->uses, buffer, g_new0(struct use, 1));

    /* One that is made with zeros counts on new pages for them. */
    GQueue *released = released_like(succession, maker->result.object);
    const struct use *use = g_hash_table_lookup(succession->uses, g_queue_peek_head(released));
    if (!use || (call_upload(maker)->kind == VALUE_POINTER && !call_upload(maker)->bytes))
        return;

    void *finished = g_hash_table_lookup(succession->finished, GUINT_TO_POINTER(use->queue));
    if (GPOINTER_TO_SIZE(finished) >= use->number)
        g_hash_table_insert(succession->predecessors, buffer, g_queue_pop_head(released));
}

GHashTable *find_predecessors(const struct model *model, GHashTable *roomy)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) released =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
    struct succession succession = {model,    roomy,    uses,
                                    finished, released, g_hash_table_new(NULL, NULL)};

    FOR_EACH (item, model->trace->calls) {
        const struct call *call = *item;
        if (call->status != 0)
            continue;

        if (call_value(call, MEANS_QUEUE)->object && call_has(call, EFFECT_ENQUEUE | EFFECT_WAIT))
            note_command(&succession, call);
        else if (call_has(call, EFFECT_RELEASE))
            note_release(&succession, call);
        else if (call_has(call, EFFECT_CREATE) && may_share(&succession, call->result.object))
            note_buffer(&succession, call);
    }
    return succession.predecessors;
}
