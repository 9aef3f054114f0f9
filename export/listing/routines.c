#include "export/listing/routines.h"

enum {
    MOST_THREADS = 64,    /* further ones share a function */
    MOST_CONCURRENT = 64, /* calls that one call can await */
};

static const char *const callback_names[] = {
    [CALLBACK_CONTEXT_ERROR] = "on_context_error",
    [CALLBACK_CONTEXT] = "on_context_destroyed",
    [CALLBACK_MEM] = "on_memory_destroyed",
    [CALLBACK_PROGRAM] = "on_program",
    [CALLBACK_EVENT] = "on_event",
    [CALLBACK_SVM_FREE] = "on_svm_free",
    [CALLBACK_NATIVE_KERNEL] = "native_kernel",
};

const char *callback_name(enum api_callback callback)
{
    return callback_names[callback];
}

/* ---- Who makes each call */

struct assignment {
    const struct trace *trace;
    struct routines *routines;
    GHashTable *registrations;    /* a callback's id to the place of its call in the trace */
    size_t threads[MOST_THREADS]; /* the routine of each; 0 until it has one */
    unsigned thread_count;
};

static size_t add_routine(struct routines *routines, struct routine routine)
{
    routine.assigned = g_hash_table_new(g_str_hash, g_str_equal);
    *list_add(&routines->all) = routine;
    return routines->all.count - 1;
}

static size_t routine_of_thread(struct assignment *assignment, uint32_t thread)
{
    if (thread == assignment->trace->calls.items[0]->thread)
        return 0;

    size_t *routine = &assignment->threads[thread % MOST_THREADS];
    if (*routine == 0) {
        char *name = g_strdup_printf("thread%u", ++assignment->thread_count);
        *routine = add_routine(assignment->routines, (struct routine){.name = name});
    }
    return *routine;
}

static size_t routine_of_call(struct assignment *assignment, const struct call *call)
{
    gpointer callback = GUINT_TO_POINTER(call->callback);
    const struct call **registration = g_hash_table_lookup(assignment->registrations, callback);
    if (!registration)
        return routine_of_thread(assignment, call->thread);

    GHashTable *known = assignment->routines->by_callback;
    if (!g_hash_table_contains(known, callback)) {
        int position = api_find_role((*registration)->id, ROLE_CALLBACK);
        enum api_callback shape = call_api(*registration)->parameters[position].callback;

        struct routine routine = {
            .name = g_strdup_printf("%s%u", callback_name(shape), g_hash_table_size(known) + 1),
            .callback = shape,
            .registered_at = registration - assignment->trace->calls.items,
        };
        g_hash_table_insert(known, callback,
                            GSIZE_TO_POINTER(add_routine(assignment->routines, routine)));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(known, callback));
}

static void assign_calls(const struct trace *trace, struct routines *routines)
{
    g_autoptr(GHashTable) registrations = g_hash_table_new(NULL, NULL);
    struct assignment assignment = {
        .trace = trace, .routines = routines, .registrations = registrations};

    FOR_EACH (call, trace->calls) {
        routines->places[call - trace->calls.items].routine = routine_of_call(&assignment, *call);

        int position = api_find_role((*call)->id, ROLE_CALLBACK);
        uint32_t callback = position == API_NONE ? 0 : (*call)->arguments[position].object;
        if (callback && !g_hash_table_contains(registrations, GUINT_TO_POINTER(callback)))
            g_hash_table_insert(registrations, GUINT_TO_POINTER(callback), call);
    }
}

/* ---- What each call waits for */

/*
 * A call must follow all that ended before it began. Most of those are followed already by another
 * that has ended, so only the rest, the frontier, need to be awaited.
 */
struct frontier {
    size_t calls[MOST_CONCURRENT];
    size_t count;
};

static void frontier_add(struct frontier *frontier, const struct trace *trace, size_t ended)
{
    size_t kept = 0;
    for (size_t i = frontier->count == MOST_CONCURRENT; i < frontier->count; i++) {
        if (trace->calls.items[frontier->calls[i]]->ended > trace->calls.items[ended]->began)
            frontier->calls[kept++] = frontier->calls[i];
    }
    frontier->calls[kept] = ended;
    frontier->count = kept + 1;
}

static int compare_ends(const void *a, const void *b, void *trace)
{
    const struct call **calls = ((const struct trace *)trace)->calls.items;
    uint64_t first = calls[*(const size_t *)a]->ended;
    uint64_t second = calls[*(const size_t *)b]->ended;
    return (first > second) - (first < second);
}

static GArray *calls_by_end(const struct trace *trace)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < trace->calls.count; i++) {
        if (trace->calls.items[i]->ended > trace->calls.items[i]->began)
            g_array_append_val(indices, i);
    }
    g_array_sort_with_data(indices, compare_ends, (void *)trace);
    return indices;
}

/* What ended before `settled` was awaited by an earlier call of the same routine. */
static void await_frontier(struct routines *routines, const struct trace *trace, size_t index,
                           const struct frontier *frontier, uint64_t settled)
{
    struct call_place *place = &routines->places[index];
    const struct routine *routine = &routines->all.items[place->routine];

    for (size_t i = 0; i < frontier->count; i++) {
        size_t earlier = frontier->calls[i];
        bool is_implied = routines->places[earlier].routine == place->routine ||
                          trace->calls.items[earlier]->ended < settled ||
                          (routine->callback && earlier <= routine->registered_at);
        if (is_implied || earlier >= index)
            continue;

        *list_add(&place->awaited) = earlier;
        routines->places[earlier].is_awaited = true;
    }
}

static void order_calls(const struct trace *trace, struct routines *routines)
{
    g_autoptr(GArray) by_end = calls_by_end(trace);
    g_autofree uint64_t *settled = g_new0(uint64_t, routines->all.count);
    struct frontier frontier = {0};
    size_t next = 0;

    for (size_t i = 0; i < trace->calls.count; i++) {
        uint64_t began = trace->calls.items[i]->began;
        for (; next < by_end->len; next++) {
            size_t earlier = g_array_index(by_end, size_t, next);
            if (trace->calls.items[earlier]->ended >= began)
                break;
            frontier_add(&frontier, trace, earlier);
        }

        size_t routine = routines->places[i].routine;
        await_frontier(routines, trace, i, &frontier, settled[routine]);
        settled[routine] = began;
    }

    for (size_t i = 0; i < trace->calls.count; i++) {
        if (routines->places[i].is_awaited)
            routines->places[i].milestone = routines->milestones++;
    }
}

struct routines routines_plan(const struct trace *trace)
{
    struct routines routines = {
        .places = g_new0(struct call_place, trace->calls.count),
        .call_count = trace->calls.count,
        .by_callback = g_hash_table_new(NULL, NULL),
    };
    add_routine(&routines, (struct routine){.name = g_strdup("main")});

    assign_calls(trace, &routines);
    if (routines.all.count > 1)
        order_calls(trace, &routines);
    return routines;
}

void routines_clear(struct routines *routines)
{
    FOR_EACH (routine, routines->all) {
        g_free(routine->name);
        steps_clear(&routine->steps);
        g_hash_table_unref(routine->assigned);
    }
    for (size_t i = 0; i < routines->call_count; i++)
        g_free(routines->places[i].awaited.items);

    g_free(routines->all.items);
    g_free(routines->places);
    g_hash_table_unref(routines->by_callback);
}

bool routine_is_thread(const struct routines *routines, const struct routine *routine)
{
    return routine != routines->all.items && !routine->callback;
}

size_t routines_count_threads(const struct routines *routines)
{
    return routines->all.count - 1 - g_hash_table_size(routines->by_callback);
}

const struct routine *routine_of_callback(const struct routines *routines, uint32_t callback)
{
    size_t index =
        GPOINTER_TO_SIZE(g_hash_table_lookup(routines->by_callback, GUINT_TO_POINTER(callback)));
    return index ? &routines->all.items[index] : NULL;
}
