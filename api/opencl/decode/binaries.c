#include "api/opencl/decode/binaries.h"

#include "api/opencl/decode/library_caches.h"
#include "api/opencl/table/calls.h"
#include "collector/handler/reader/decode.h"
#include "source/includes/includes.h"
#include "source/includes/source_cache.h"

static struct slice slice_of_value(const struct value *value)
{
    struct slice slice = {0};
    if (value->kind == VALUE_BYTES && value->bytes)
        slice.bytes = g_bytes_get_data(value->bytes, &slice.size);
    return slice;
}

static bool find_origin(const struct reading *reading, struct slice binary, struct slice options,
                        struct pack *origin)
{
    SCOPED_PACK source = {0};
    if (binary.size == 0)
        return false;
    if (source_cache_get(binary, origin))
        return true;
    if (!library_cache_source(reading, binary, &source))
        return false;

    pack_add(origin, source.bytes, source.size);
    pack_add(origin, options.bytes, options.size);
    includes_gather(pack_slice(&source), options, (struct slice){0}, origin);
    return true;
}

static struct call *with_source(const struct call *maker, struct slice source)
{
    struct call *call = call_new(CALL_clCreateProgramWithSource);
    *call = *maker;
    call->id = CALL_clCreateProgramWithSource;

    struct value *arguments = call->arguments;
    arguments[clCreateProgramWithSource_context] = *call_value(maker, MEANS_CONTEXT);
    arguments[clCreateProgramWithSource_count] = value_number(1);
    value_append(&arguments[clCreateProgramWithSource_sources],
                 value_bytes(source.bytes, source.size));
    arguments[clCreateProgramWithSource_status] = *call_argument(maker, "status");
    return call;
}

/* Where the fault came while the binary was loaded or built, the binary is what matters. */
static bool restore_source(struct reading *reading, struct step *maker, struct call *build)
{
    const struct value *binaries = &maker->call->arguments[clCreateProgramWithBinary_binaries];
    if (!build || !call_succeeded(build))
        return false;

    struct value *options = &build->arguments[clBuildProgram_options];
    SCOPED_PACK origin = {0};
    if (!find_origin(reading, slice_of_value(value_item(binaries, 0)), slice_of_value(options),
                     &origin))
        return false;

    struct slice rest = pack_slice(&origin);
    struct slice source;
    struct slice first_options;
    if (!pack_next(&rest, &source) || !pack_next(&rest, &first_options))
        return false;

    struct call *replacement = with_source(maker->call, source);
    call_free(maker->call);
    maker->call = replacement;
    value_replace(options, value_bytes(first_options.bytes, first_options.size));
    decode_headers(reading->trace, replacement->result.object, rest);
    return true;
}

void binaries_find_sources(struct reading *reading)
{
    g_autofree char *advice = library_cache_advice(reading);
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);
    for (size_t i = reading->steps.count; i-- > 0;) {
        struct step *step = &reading->steps.items[i];
        struct call *call = step->call;
        if (call->id == CALL_clBuildProgram)
            g_hash_table_insert(builds, GUINT_TO_POINTER(call->arguments[0].object), call);
        if (call->id != CALL_clCreateProgramWithBinary)
            continue;

        struct call *build = g_hash_table_lookup(builds, GUINT_TO_POINTER(call->result.object));
        if (call->result.object && restore_source(reading, step, build))
            reading_note(reading, "The application built a program from a cached binary; the "
                                  "trace has the source that the binary was made from.");
        else
            reading_note(reading,
                         "A program was made from a binary, and the trace has no source "
                         "for it: the report is tied to this driver. %s",
                         advice);
    }
}
