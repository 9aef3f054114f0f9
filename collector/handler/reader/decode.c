#include "collector/handler/reader/decode.h"

#include "collector/handler/reader/arguments.h"
#include "collector/handler/reader/handles.h"
#include "collector/handler/reader/results.h"

static char *text_of(struct slice slice)
{
    return slice.bytes ? g_strndup(slice.bytes, slice.size) : NULL;
}

void decode_headers(struct trace *trace, uint32_t program, struct slice pack)
{
    for (size_t i = trace->headers.count; i-- > 0;) {
        if (trace->headers.items[i].program == program) {
            header_clear(&trace->headers.items[i]);
            list_remove(&trace->headers, i);
        }
    }

    struct slice includer, operand, path, text;
    while (program && pack_next(&pack, &includer) && pack_next(&pack, &operand) &&
           pack_next(&pack, &path) && pack_next(&pack, &text) && operand.bytes && path.bytes) {
        *list_add(&trace->headers) =
            (struct header){program, text_of(includer), text_of(operand), text_of(path),
                            g_bytes_new(text.bytes, text.size)};
    }
}

/* ---- What a call makes */

static uint64_t result_size(const struct reading *reading, const struct journal_record *record,
                            const struct call *call)
{
    struct attached attached = records_attached(reading->file, record, ABOUT_RESULT);
    if (attached.present)
        return attached.size;
    if (call_api(call)->result_kind == OBJECT_MEM)
        return decoder_of(call->id)->memory_size(call);
    return call_value(call, MEANS_SIZE)->number;
}

static void make_result(struct reading *reading, const struct journal_record *record,
                        struct call *call)
{
    uint32_t id = handles_make(reading, record, call_api(call)->result_kind, record->result);
    struct object *object = trace_object(reading->trace, id);
    object->size = result_size(reading, record, call);
    call->result = value_object(id);

    if (object->kind == OBJECT_KERNEL)
        object->name = value_text(call_value(call, MEANS_NAME))
                           ?: g_strdup(call_kernel_name(reading->trace, call));
}

static struct value make_outputs(struct reading *reading, const struct journal_record *record,
                                 const struct api_parameter *parameter, struct slice handles)
{
    struct slice names =
        attached_slice(records_attached(reading->file, record, ABOUT_KERNEL_NAMES));
    const uint64_t *addresses = (const uint64_t *)handles.bytes;
    if (parameter->role == ROLE_NEW_HANDLE)
        return value_object(handles_make(reading, record, parameter->kind, addresses[0]));

    struct value list = {.kind = VALUE_LIST};
    for (size_t i = 0; i < handles.size / sizeof *addresses; i++) {
        uint32_t id = handles_make(reading, record, parameter->kind, addresses[i]);
        struct object *object = trace_object(reading->trace, id);
        struct slice name;
        if (!object->name && pack_next(&names, &name))
            object->name = text_of(name);
        value_append(&list, value_object(id));
    }
    return list;
}

static void make_objects(struct reading *reading, const struct journal_record *record,
                         struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(call)->parameters[i];
        if (!record->words[i])
            continue;

        if (parameter->role == ROLE_CALLBACK) {
            call->arguments[i] =
                call->restores ? (struct value){0}
                               : value_object(handles_make(reading, record, OBJECT_CALLBACK, 0));
        } else if (parameter->role == ROLE_NEW_HANDLE && call->restores) {
            call->arguments[i] = (struct value){0};
        } else if (parameter->role == ROLE_NEW_HANDLE || parameter->role == ROLE_NEW_HANDLES) {
            struct slice handles = attached_slice(records_attached(reading->file, record, i));
            if (handles.size >= sizeof(uint64_t))
                call->arguments[i] = make_outputs(reading, record, parameter, handles);
        }
    }

    if (call->id == CALL_hostForeignCall)
        handles_note_foreign(reading, call, record->result);
    else if (call_api(call)->result == RESULT_OBJECT && record->result)
        make_result(reading, record, call);
}

/* The build's own device, or else the last that the application found. */
static bool takes_extra_options(const struct reading *reading, const struct call *build)
{
    const struct journal *journal = reading->file->journal;
    const struct journal_device *device = reading_device(reading, build);
    uint32_t count = journal->device_count;
    return (device ?: &journal->devices[CLAMP(count, 1, JOURNAL_DEVICES) - 1])->takes_extra_options;
}

/* As options they reach every driver in a replay, where the variable would reach one. */
static void add_extra_options(struct reading *reading, const struct journal_record *record,
                              struct call *build)
{
    struct slice pack =
        attached_slice(records_attached(reading->file, record, ABOUT_EXTRA_OPTIONS));
    struct slice name, text;
    if (!pack_next(&pack, &name) || !pack_next(&pack, &text) || !name.bytes || !text.bytes)
        return;

    struct value *options = argument_of(build, MEANS_OPTIONS);
    if (options->kind == VALUE_WILD || !takes_extra_options(reading, build))
        return;

    /* Drivers have crashed on null options, so that fault keeps them. */
    if (options->kind == VALUE_NULL && !record->ended)
        return;

    g_autofree char *variable = text_of(name);
    g_autofree char *extra = text_of(text);
    g_autofree char *own = value_text(options);
    g_autofree char *all = own && *own ? g_strjoin(" ", own, extra, NULL) : g_strdup(extra);
    value_replace(options, value_string(all));
    reading_note(reading, "The build options include those of %s.", variable);
}

static void close_regions(struct reading *reading, const struct journal_record *record,
                          const struct call *call)
{
    const struct value *memory = call_value(call, MEANS_MEMORY);
    if (call_has(call, EFFECT_UNMAP) &&
        trace_object_kind(reading->trace, memory->object) != OBJECT_MAPPING)
        return;

    /* Given a callback, the driver frees nothing. */
    int callback = api_find_role(call->id, ROLE_CALLBACK);
    if (callback != API_NONE && record->words[callback])
        return;

    handles_close_region(reading, memory->object);
    FOR_EACH (pointer, memory->list)
        handles_close_region(reading, pointer->object);
}

static void note_effects(struct reading *reading, const struct journal_record *record,
                         const struct call *call)
{
    if (call->status == 0 && call_has(call, EFFECT_UNMAP | EFFECT_FREE))
        close_regions(reading, record, call);
    if (call_has(call, EFFECT_BUILD))
        decode_headers(reading->trace,
                       call_value(call, MEANS_PROGRAM)->object ?: call->result.object,
                       attached_slice(records_attached(reading->file, record, ABOUT_HEADERS)));
}

/* ---- Events that the trace cannot make */

static bool only_awaits_events(const struct call *call)
{
    return call_has(call, EFFECT_WAIT | EFFECT_MARK | EFFECT_BARRIER) &&
           api_find_meaning(call->id, MEANS_NEW_EVENT) == API_NONE;
}

/* False where nothing is left of the call. */
static bool drop_expired_events(struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(call)->parameters[i];
        struct value *value = &call->arguments[i];
        if (parameter->role == ROLE_HANDLE && value->kind == VALUE_OUTPUT)
            return false;
        if (parameter->role != ROLE_HANDLES || parameter->kind != OBJECT_EVENT)
            continue;

        size_t count = value->list.count;
        for (size_t item = count; item-- > 0;) {
            if (value->list.items[item].kind == VALUE_OUTPUT || call->restores)
                list_remove(&value->list, item);
        }
        if (value->list.count == count)
            continue;

        call->arguments[parameter->length].number = value->list.count;
        if (value->list.count == 0) {
            value_clear(value);
            return !only_awaits_events(call);
        }
    }
    return true;
}

/* ---- Whole records */

static struct call *decode_call(struct reading *reading, const struct journal_record *record,
                                bool restores)
{
    struct call *call = call_new(record->call);
    call->began = restores ? 0 : MAX(record->began * TICK_SPACING, TICK_SPACING);
    call->ended = restores ? 1 : record->ended * TICK_SPACING;
    call->thread = record->thread;
    call->callback = restores ? 0 : handles_callback(reading, record->callback);
    call->status = record->status;
    call->restores = restores;

    for (int i = 0; i < call_api(call)->parameter_count; i++)
        call->arguments[i] = argument_decode(reading, record, call, i);
    if (call_has(call, EFFECT_BUILD))
        add_extra_options(reading, record, call);
    make_objects(reading, record, call);
    note_effects(reading, record, call);
    return call;
}

/* Spares the decoding of long runs of one launch. Watched ones mark how far the queue got. */
static bool repeats_last_launch(const struct reading *reading, const struct journal_record *record)
{
    const size_t start = offsetof(struct journal_record, status);
    const struct journal_record *last =
        reading->steps.count ? reading->steps.items[reading->steps.count - 1].record : NULL;

    return last && record_has(record, EFFECT_LAUNCH) && record->size == last->size &&
           record->ended && last->ended && !(record->flags & RECORD_WATCHED) &&
           !record_word(record, MEANS_NEW_EVENT) &&
           memcmp((const char *)record + start, (const char *)last + start, record->size - start) ==
               0;
}

static void note_storage(struct reading *reading, const struct journal_record *record)
{
    uint32_t buffer = handles_match(reading, record, record->words[STORAGE_WORD_HANDLE]);
    g_hash_table_insert(reading->storage, GUINT_TO_POINTER(buffer),
                        (void *)record->words[STORAGE_WORD_ADDRESS]);
}

/* Once the platforms and devices that it gave are known. */
static bool is_mere_query(const struct call *call)
{
    return call_has(call, EFFECT_QUERY) && api_find_role(call->id, ROLE_NEW_HANDLES) != API_NONE &&
           call_succeeded(call);
}

static GHashTable *read_completions(const struct journal *journal)
{
    GHashTable *completions = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < JOURNAL_COMPLETIONS; i++)
        g_hash_table_add(completions, (void *)journal->completions[i]);
    return completions;
}

/* A step that is dropped must leave no gap behind. */
static void discard(struct reading *reading, struct call *call)
{
    while (reading->gaps.count > 0 && reading->gaps.items[reading->gaps.count - 1].call == call)
        reading->gaps.count--;
    call_free(call);
}

static bool is_of_other_api(const struct reading *reading, const struct journal_record *record)
{
    return record->call < api_call_count && !record_has(record, EFFECT_HOST) &&
           api_calls[record->call].api != reading->api;
}

void decode_records(struct reading *reading, const struct record_list *records, bool restores)
{
    g_autoptr(GHashTable) completions = read_completions(reading->file->journal);

    FOR_EACH (item, *records) {
        const struct journal_record *record = *item;
        if (is_of_other_api(reading, record))
            continue;

        if (record->call == RECORD_STORAGE) {
            note_storage(reading, record);
        } else if (record->call == CALL_hostWrite && (record->flags & RECORD_RESULTS)) {
            results_decode(reading, record);
        } else if (repeats_last_launch(reading, record)) {
            struct call *last = reading->steps.items[reading->steps.count - 1].call;
            last->repeats++;
            last->ended = record->ended * TICK_SPACING;
        } else {
            struct call *call = decode_call(reading, record, restores);
            if (drop_expired_events(call) && !is_mere_query(call))
                *list_add(&reading->steps) = (struct step){
                    .call = call,
                    .record = record,
                    .completed = g_hash_table_contains(completions, (void *)record->began),
                };
            else
                discard(reading, call);
        }
    }
}
