#include "runner/script/writer.h"

#include "core/base/files.h"

enum {
    ALIGNMENT = 16,
    BLOB_SIZE = 4096, /* from this size on, bytes are worth looking up */
    PENDING_LIMIT = 256 << 10,
};

#define SCRIPT_LIMIT ((uint64_t)8 << 30)

static void write_out(struct script *script, const void *data, size_t size)
{
    if (!script->error && script->written + size > SCRIPT_LIMIT)
        script->error = error_new(ERROR_TOO_LARGE, "the trace is too large to replay");
    if (!script->error)
        script->error = descriptor_write_all(script->descriptor, data, size);
    script->written += size;
}

static void flush(struct script *script)
{
    write_out(script, script->pending->data, script->pending->len);
    g_byte_array_set_size(script->pending, 0);
}

static void append(struct script *script, const void *data, size_t size)
{
    if (script->pending->len + size > PENDING_LIMIT)
        flush(script);
    if (size > PENDING_LIMIT)
        write_out(script, data, size);
    else if (size > 0)
        g_byte_array_append(script->pending, data, size);
}

struct script script_begin(int descriptor)
{
    struct script script = {
        .header = {.slot_count = FIRST_OBJECT_SLOT, .callbacks.count = 1},
        .descriptor = descriptor,
        .pending = g_byte_array_new(),
        .blobs = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_bytes_unref, NULL),
    };
    if (ftruncate(descriptor, 0) != 0 || lseek(descriptor, 0, SEEK_SET) != 0)
        script.error = error_from_errno("cannot empty the file");

    script_put(&script, NULL, 0, sizeof script.header);
    return script;
}

void script_clear(struct script *script)
{
    g_free(script->steps.items);
    g_free(script->origins.items);
    g_clear_pointer(&script->pending, g_byte_array_unref);
    g_clear_pointer(&script->blobs, g_hash_table_unref);
    g_clear_pointer(&script->error, error_free);
}

struct operand script_put(struct script *script, const void *data, size_t size, size_t least_size)
{
    static const char zeros[BLOB_SIZE];
    uint64_t offset = script->written + script->pending->len;
    append(script, data, size);

    size_t padded = (MAX(size, least_size) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    for (size_t done = size; done < padded && !script->error; done += sizeof zeros)
        append(script, zeros, MIN(sizeof zeros, padded - done));
    return (struct operand){.kind = OPERAND_DATA, .number = offset};
}

struct operand script_put_bytes(struct script *script, GBytes *bytes, size_t least_size)
{
    size_t size = 0;
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size < BLOB_SIZE || size < least_size)
        return script_put(script, data, size, least_size);

    uint64_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(script->blobs, bytes));
    if (!offset) {
        offset = script_put(script, data, size, 0).number;
        g_hash_table_insert(script->blobs, g_bytes_ref(bytes), GSIZE_TO_POINTER(offset));
    }
    return (struct operand){.kind = OPERAND_DATA, .number = offset};
}

uint32_t script_add_callback(struct script *script)
{
    return script->header.callbacks.count++;
}

struct step *script_add_step(struct script *script, const struct step_origin *origin, int action,
                             const struct operand *operands, int count)
{
    *list_add(&script->origins) = *origin;

    struct step *step = list_add(&script->steps);
    step->action = action;
    step->operand_count = count;
    step->in_callback = origin->callback != 0;
    step->next = NO_STEP;
    step->operands = script_put(script, operands, count * sizeof *operands, 0).number;
    return step;
}

struct error *script_end(struct script *script)
{
    script->header.step_count = script->steps.count;
    script->header.steps =
        script_put(script, script->steps.items, script->steps.count * sizeof(struct step), 0)
            .number;
    flush(script);

    if (!script->error && pwrite(script->descriptor, &script->header, sizeof script->header, 0) < 0)
        script->error = error_from_errno("cannot write");
    return error_wrap(g_steal_pointer(&script->error), "cannot prepare the replay");
}
