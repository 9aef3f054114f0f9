#include "core/trace/trace.h"

/* clang-format off */
SHAPE(object,
      FIELD(object, id),
      ENUM_FIELD(object, kind, object_kind_names),
      ADDRESS_FIELD(object, address),
      FIELD(object, size),
      FIELD(object, guarded),
      FIELD(object, name));

SHAPE(excerpt,
      FIELD(excerpt, program),
      FIELD(excerpt, first_line),
      FIELD(excerpt, count),
      FIELD(excerpt, path),
      FIELD(excerpt, line));

static const char *const change_names[] = {"setting", "float-mode", "fork", NULL};

SHAPE(host_change,
      ENUM_FIELD(host_change, kind, change_names),
      FIELD(host_change, from),
      FIELD(host_change, site),
      FIELD(host_change, float_mode),
      FIELD(host_change, name),
      FIELD(host_change, value));
/* clang-format on */

struct trace *trace_new(void)
{
    return g_new0(struct trace, 1);
}

static struct header header_copy(const struct header *header)
{
    return (struct header){
        .program = header->program,
        .includer = g_strdup(header->includer),
        .operand = g_strdup(header->operand),
        .path = g_strdup(header->path),
        .text = g_bytes_ref(header->text),
    };
}

void header_clear(struct header *header)
{
    g_free(header->includer);
    g_free(header->operand);
    g_free(header->path);
    g_bytes_unref(header->text);
    *header = (struct header){0};
}

struct trace *trace_copy(const struct trace *trace)
{
    struct trace *copy = trace_new();
    FOR_EACH (call, trace->calls)
        *list_add(&copy->calls) = call_share(*call);
    FOR_EACH (object, trace->objects)
        *list_add(&copy->objects) = object_copy(object);
    FOR_EACH (header, trace->headers)
        *list_add(&copy->headers) = header_copy(header);
    FOR_EACH (excerpt, trace->excerpts)
        *list_add(&copy->excerpts) = excerpt_copy(excerpt);
    FOR_EACH (site, trace->sites)
        *list_add(&copy->sites) = stack_copy(site);
    FOR_EACH (setting, trace->environment)
        *list_add(&copy->environment) = pair_copy(setting);
    FOR_EACH (change, trace->changes)
        *list_add(&copy->changes) = host_change_copy(change);
    copy->calls_before = trace->calls_before;
    return copy;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;

    FOR_EACH (call, trace->calls)
        call_free((struct call *)*call);
    FOR_EACH (object, trace->objects)
        object_clear(object);
    FOR_EACH (header, trace->headers)
        header_clear(header);
    FOR_EACH (excerpt, trace->excerpts)
        excerpt_clear(excerpt);
    FOR_EACH (site, trace->sites)
        stack_clear(site);
    FOR_EACH (setting, trace->environment)
        pair_clear(setting);
    FOR_EACH (change, trace->changes)
        host_change_clear(change);

    g_free(trace->calls.items);
    g_free(trace->objects.items);
    g_free(trace->headers.items);
    g_free(trace->excerpts.items);
    g_free(trace->sites.items);
    g_free(trace->environment.items);
    g_free(trace->changes.items);
    g_free(trace);
}

/* ---- Changing */

struct object *trace_add_object(struct trace *trace, enum object_kind kind)
{
    size_t count = trace->objects.count;
    uint32_t last_id = count ? trace->objects.items[count - 1].id : 0;

    struct object *object = list_add(&trace->objects);
    object->id = last_id + 1;
    object->kind = kind;
    return object;
}

void trace_add_call(struct trace *trace, struct call *call)
{
    if (call->began == 0) {
        const struct call *last =
            trace->calls.count ? trace->calls.items[trace->calls.count - 1] : NULL;
        call->began = last ? MAX(last->began, last->ended) + 1 : 1;
        call->ended = call->began + 1;
    }
    *list_add(&trace->calls) = call;
}

void trace_replace_call(struct trace *trace, size_t index, struct call *call)
{
    call_free((struct call *)trace->calls.items[index]);
    trace->calls.items[index] = call;
}

struct call *trace_edit_call(struct trace *trace, size_t index)
{
    struct call *copy = call_copy(trace->calls.items[index]);
    trace_replace_call(trace, index, copy);
    return copy;
}

void trace_keep_calls(struct trace *trace, const bool *keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->calls.count; i++) {
        if (keep[i])
            trace->calls.items[kept++] = trace->calls.items[i];
        else
            call_free((struct call *)trace->calls.items[i]);
    }
    trace->calls.count = kept;
}

static void note_mention(const struct mention *mention, void *used)
{
    g_hash_table_add(used, GUINT_TO_POINTER(mention->object));
}

void trace_drop_unused(struct trace *trace)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (call, trace->calls) {
        call_visit_objects(*call, note_mention, used);
        g_hash_table_add(used, GUINT_TO_POINTER((*call)->callback));
    }

    size_t kept = 0;
    FOR_EACH (object, trace->objects) {
        if (g_hash_table_contains(used, GUINT_TO_POINTER(object->id)))
            trace->objects.items[kept++] = *object;
        else
            object_clear(object);
    }
    trace->objects.count = kept;

    kept = 0;
    FOR_EACH (header, trace->headers) {
        if (trace_object(trace, header->program))
            trace->headers.items[kept++] = *header;
        else
            header_clear(header);
    }
    trace->headers.count = kept;

    trace_drop_excerpts(trace, 0);
}

void trace_drop_excerpts(struct trace *trace, uint32_t program)
{
    size_t kept = 0;
    FOR_EACH (excerpt, trace->excerpts) {
        if (excerpt->program != program && trace_object(trace, excerpt->program))
            trace->excerpts.items[kept++] = *excerpt;
        else
            excerpt_clear(excerpt);
    }
    trace->excerpts.count = kept;
}

void trace_drop_changes(struct trace *trace, enum host_change_kind kind)
{
    size_t kept = 0;
    FOR_EACH (change, trace->changes) {
        if (change->kind != kind)
            trace->changes.items[kept++] = *change;
        else
            host_change_clear(change);
    }
    trace->changes.count = kept;
}

/* ---- Looking up */

const struct host_change *trace_fork(const struct trace *trace)
{
    for (size_t i = trace->changes.count; i-- > 0;) {
        if (trace->changes.items[i].kind == CHANGE_FORK)
            return &trace->changes.items[i];
    }
    return NULL;
}

uint32_t trace_first_float_mode(const struct trace *trace)
{
    FOR_EACH (change, trace->changes) {
        if (change->kind == CHANGE_FLOAT_MODE && change->from == 0)
            return change->float_mode;
    }
    return 0;
}

static int compare_id(const void *key, const void *item)
{
    uint32_t wanted = *(const uint32_t *)key;
    uint32_t id = ((const struct object *)item)->id;
    return (wanted > id) - (wanted < id);
}

struct object *trace_object(const struct trace *trace, uint32_t id)
{
    if (id == 0 || trace->objects.count == 0)
        return NULL;

    /* Most traces number their objects without gaps. */
    if (id <= trace->objects.count && trace->objects.items[id - 1].id == id)
        return &trace->objects.items[id - 1];
    return bsearch(&id, trace->objects.items, trace->objects.count, sizeof(struct object),
                   compare_id);
}

enum object_kind trace_object_kind(const struct trace *trace, uint32_t id)
{
    const struct object *object = trace_object(trace, id);
    return object ? object->kind : OBJECT_NONE;
}

size_t trace_call_index(const struct trace *trace, uint64_t number)
{
    size_t low = 0;
    size_t high = trace->calls.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (trace->calls.items[middle]->began < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct call *trace_call(const struct trace *trace, uint64_t number)
{
    size_t index = trace_call_index(trace, number);
    if (index == trace->calls.count || trace->calls.items[index]->began != number)
        return NULL;
    return trace->calls.items[index];
}

const struct stack *trace_site(const struct trace *trace, const struct call *call)
{
    if (!call || call->site == 0 || call->site > trace->sites.count)
        return NULL;
    return &trace->sites.items[call->site - 1];
}

enum api_id trace_api(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if (!call_has(*call, EFFECT_HOST))
            return call_api(*call)->api;
    }
    return 0;
}

uint64_t trace_count_calls(const struct trace *trace)
{
    uint64_t count = 0;
    FOR_EACH (call, trace->calls) {
        if (!call_has(*call, EFFECT_QUERY | EFFECT_HOST))
            count += 1 + (*call)->repeats;
    }
    return count;
}
