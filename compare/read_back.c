#include "compare/read_back.h"

/* A VALUE_NULL where it is no read, or its bytes were not kept. */
static const struct value *bytes_read(const struct call *call)
{
    return call_has(call, EFFECT_MAP) ? &call->result : call_value(call, MEANS_TO);
}

static bool has_read_back(const struct call *call)
{
    return call->status == 0 && call_has(call, EFFECT_TRANSFER | EFFECT_MAP) &&
           bytes_read(call)->bytes;
}

/* What a call that cannot be replayed did to memory is in the application's results alone. */
bool trace_has_read_back(const struct trace *trace)
{
    bool has_any = false;
    FOR_EACH (call, trace->calls) {
        if (call_has(*call, EFFECT_UNREPLAYABLE))
            return false;
        has_any |= has_read_back(*call);
    }
    return has_any;
}

struct search {
    struct batch *batch;
    size_t party;
    GHashTable *writers; /* from an allocation to the launch whose results it still holds */
    struct exactness_flow *flow;
    struct source_reader *reader; /* of tokens, as it is asked about every kernel */
};

static void overlay(struct compared_launch *launch, size_t party, const struct access *access,
                    GBytes *read)
{
    struct results *results = &launch->results[party];
    results->extent = EXTENT_READ_BACK;
    if (!contents_of(&results->after, access->whole)) {
        GBytes *replayed = contents_of(&launch->results[REFERENCE].after, access->whole);
        *list_add(&results->after) = (struct contents){access->whole, g_bytes_ref(replayed)};
    }

    FOR_EACH (contents, results->after) {
        size_t size = 0;
        const char *old = g_bytes_get_data(contents->bytes, &size);
        if (contents->object != access->whole || access->offset > size ||
            access->size > size - access->offset ||
            memcmp(old + access->offset, g_bytes_get_data(read, NULL), access->size) == 0)
            continue;

        char *copy = g_memdup2(old, size);
        memcpy(copy + access->offset, g_bytes_get_data(read, NULL), access->size);
        g_bytes_unref(contents->bytes);
        contents->bytes = g_bytes_new_take(copy, size);
    }
}

/* A rectangle, or part of an image, is not as long as the stretch that the model gives for it. */
static void note_transfer(struct search *search, const struct call *call)
{
    SCOPED(access_list) accesses = model_accesses(search->batch->session->model, call);
    FOR_EACH (access, accesses) {
        void *key = GUINT_TO_POINTER(access->whole);
        struct compared_launch *writer = g_hash_table_lookup(search->writers, key);
        if (writer && access->reads && has_read_back(call) &&
            value_byte_count(bytes_read(call)) == access->size)
            overlay(writer, search->party, access, bytes_read(call)->bytes);
        if (access->writes)
            g_hash_table_remove(search->writers, key);
    }
}

static bool is_only_read(const struct search *search, const struct compared_launch *launch,
                         uint32_t whole)
{
    const struct source_function *kernel =
        kernel_function(search->reader, launch->launch.kernel, NULL);
    SCOPED(access_list) accesses =
        model_accesses(search->batch->session->model, launch->launch.call);
    FOR_EACH (access, accesses) {
        const struct source_parameter *parameter = function_parameter(kernel, access->argument);
        if (access->whole == whole && !(parameter && parameter->type.is_const))
            return false;
    }
    return g_bytes_equal(contents_of(&launch->before, whole),
                         contents_of(&launch->results[REFERENCE].after, whole));
}

static void note_launch(struct search *search, struct compared_launch *launch)
{
    const struct call *call = launch->launch.call;
    SCOPED(id_list) lost = exactness_flow_lost_inputs(search->flow, call);
    bool is_known = launch->results[REFERENCE].extent != EXTENT_NONE && call->repeats == 0 &&
                    lost.count == 0 && call_exactness(call) == DATA_EXACT;

    FOR_EACH (id, launch->outputs) {
        void *key = GUINT_TO_POINTER(*id);
        if (!is_known)
            g_hash_table_remove(search->writers, key);
        else if (!is_only_read(search, launch, *id))
            g_hash_table_insert(search->writers, key, launch);
    }
}

void batch_add_read_back(struct batch *batch, size_t party)
{
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    AUTO(exactness_flow) flow = exactness_flow_new(batch->session->model);
    AUTO(source_reader) reader = source_reader_new(batch->session->model);
    struct search search = {batch, party, writers, flow, reader};

    size_t next = 0;
    FOR_EACH (call, batch->session->trace->calls) {
        if (next < batch->launches.count && batch->launches.items[next].launch.call == *call)
            note_launch(&search, &batch->launches.items[next++]);
        else if (g_hash_table_size(writers) > 0)
            note_transfer(&search, *call);
        exactness_flow_add(flow, *call);
    }
}
