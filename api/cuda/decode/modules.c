#include "api/cuda/decode/modules.h"

#include "api/cuda/binary/fatbin.h"
#include "api/cuda/binary/image.h"
#include "api/cuda/decode/line_files.h"
#include "api/cuda/model/names.h"
#include "api/cuda/table/calls.h"
#include "collector/handler/reader/decode.h"
#include "source/includes/source_cache.h"
#include "stack/scopes.h"

enum {
    LARGEST_IMAGE = 1 << 30
};

/* ---- What is needed */

static bool only_prepares(const struct call *call)
{
    return call_succeeded(call) &&
           (call->id == CALL_cuModuleLoadData || call->id == CALL_cuModuleUnload ||
            call->id == CALL_cuModuleGetFunction || call->id == CALL_cuModuleGetGlobal ||
            call->id == CALL_cuFuncSetAttribute);
}

static void need(const struct mention *mention, void *needed)
{
    g_hash_table_add(needed, GUINT_TO_POINTER(mention->object));
}

static bool is_needed(GHashTable *needed, const struct call *call)
{
    return !only_prepares(call) ||
           g_hash_table_contains(
               needed, GUINT_TO_POINTER(call->result.object ?: call->arguments[0].object));
}

/* A checkpoint fills every global that was asked for, which alone is no reason to keep its module.
 */
static void find_needs(const struct reading *reading, GHashTable *needed)
{
    FOR_EACH (step, reading->steps) {
        if (!only_prepares(step->call) && !step->call->restores)
            call_visit_objects(step->call, need, needed);
    }
    FOR_EACH (step, reading->steps) {
        if (only_prepares(step->call) && is_needed(needed, step->call))
            call_visit_objects(step->call, need, needed);
    }
    FOR_EACH (step, reading->steps) {
        const struct call *call = step->call;
        if (call->id == CALL_cuModuleGetGlobal &&
            g_hash_table_contains(needed,
                                  GUINT_TO_POINTER(call_value(call, MEANS_PROGRAM)->object)))
            call_visit_objects(call, need, needed);
    }
}

static void drop_unneeded(struct reading *reading)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    find_needs(reading, needed);

    FOR_EACH (step, reading->steps) {
        struct call *call = step->call;
        uint32_t memory =
            call_value(call, MEANS_TO)->object ?: call_value(call, MEANS_MEMORY)->object;
        if (is_needed(needed, call) && !g_hash_table_contains(gone, GUINT_TO_POINTER(memory)))
            continue;

        g_hash_table_add(dropped, call);
        if (call->id == CALL_cuModuleGetGlobal)
            g_hash_table_add(gone, GUINT_TO_POINTER(call->result.object));
    }
    reading_drop_calls(reading, dropped);
}

/* ---- Code and source */

static GBytes *read_placed_image(const struct reading *reading, GBytes *placed)
{
    struct image_place place;
    memcpy(&place, g_bytes_get_data(placed, NULL), sizeof place);
    g_autofree char *image = place.size <= LARGEST_IMAGE ? g_try_malloc(place.size) : NULL;

    struct fatbin_header header;
    if (!image || place.size < sizeof header ||
        !reading_read_file_backed(reading, place.address, image, place.size))
        return NULL;

    /* The library may have been unloaded since. */
    memcpy(&header, image, sizeof header);
    bool is_it = header.magic == FATBIN_MAGIC && header.header_size + header.size == place.size;
    return is_it ? g_bytes_new_take(g_steal_pointer(&image), place.size) : NULL;
}

static unsigned architecture_of(const struct reading *reading)
{
    g_autofree char *version = JOURNAL_TEXT(reading_api_device(reading)->version);
    return version && g_str_has_prefix(version, "sm_")
               ? g_ascii_strtoull(version + strlen("sm_"), NULL, 10)
               : 0;
}

static void complete_image(struct reading *reading, struct call *load)
{
    struct value *image = &load->arguments[cuModuleLoadData_image];
    bool is_placed = value_byte_count(image) == sizeof(struct image_place);
    g_autoptr(GBytes) whole =
        is_placed ? read_placed_image(reading, image->bytes) : g_bytes_ref(image->bytes);
    if (!whole) {
        value_clear(image);
        reading_note(reading, "The code of a module could not be read, as its file is gone.");
        return;
    }

    /* Where it failed to load, what it lacks is the point. */
    unsigned architecture = architecture_of(reading);
    g_bytes_unref(image->bytes);
    image->bytes = architecture && call_succeeded(load)
                       ? image_for_architecture(whole, architecture)
                       : g_bytes_ref(whole);
}

static void restore_source(struct reading *reading, struct call *load, struct slice image)
{
    SCOPED_PACK origin = {0};
    if (!source_cache_get(image, &origin))
        return;

    struct slice rest = pack_slice(&origin);
    struct slice source;
    struct slice options;
    struct slice ptx;
    if (!pack_next(&rest, &source) || !pack_next(&rest, &options) || !pack_next(&rest, &ptx))
        return;

    if (ptx.bytes && !image_has_ptx(image.bytes, image.size))
        value_replace(&load->arguments[cuModuleLoadData_ptx], value_bytes(ptx.bytes, ptx.size));

    g_autofree char *text = g_strndup(source.bytes, source.size);
    call_set_source(load, text);
    value_replace(&load->arguments[cuModuleLoadData_options],
                  value_bytes(options.bytes, options.size));
    decode_headers(reading->trace, load->result.object, rest);
}

static void complete_module(struct reading *reading, struct call *load)
{
    const struct value *image = &load->arguments[cuModuleLoadData_image];
    if (value_byte_count(image) > 0)
        complete_image(reading, load);
    if (value_byte_count(image) == 0 || reading->request->core)
        return;

    restore_source(reading, load,
                   (struct slice){g_bytes_get_data(image->bytes, NULL), value_byte_count(image)});
    if (load->arguments[cuModuleLoadData_source].kind == VALUE_NULL && load->result.object)
        line_files_add(reading, load);
}

static void name_plainly(struct object *kernel)
{
    g_autofree char *mangled = kernel->name;
    g_autofree char *name = demangle(mangled ?: "");
    kernel->name = cuda_plain_name(name);
}

void modules_complete(struct reading *reading)
{
    drop_unneeded(reading);
    FOR_EACH (step, reading->steps) {
        if (step->call->id == CALL_cuModuleLoadData)
            complete_module(reading, step->call);
        if (step->call->id == CALL_cuModuleGetFunction && step->call->result.object)
            name_plainly(trace_object(reading->trace, step->call->result.object));
    }
}
