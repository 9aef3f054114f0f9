#include "collector/recorder/calls/tracking.h"

#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/capture.h"
#include "collector/recorder/journal/layouts.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/storage.h"

static bool is_tracked(enum object_kind kind)
{
    return kind >= OBJECT_CONTEXT && kind < OBJECT_EVENT;
}

static const struct api_parameter *parameter_of(const struct journal_record *record, int position)
{
    return &api_calls[record->call].parameters[position];
}

static struct live_object *first_argument(const struct journal_record *record)
{
    return objects_find_live(record->words[0], parameter_of(record, 0)->kind);
}

bool tracking_handles_are_live(const struct journal_record *record)
{
    for (int i = 0; i < record->word_count; i++) {
        const struct api_parameter *parameter = parameter_of(record, i);
        if (parameter->role == ROLE_HANDLE && is_tracked(parameter->kind) &&
            !objects_find_live(record->words[i], parameter->kind))
            return false;
    }
    return true;
}

/* ---- Ending */

static void release(struct live_object *object)
{
    if (object)
        object_release(object);
}

static void close_mapping(const struct journal_record *record)
{
    struct live_object *mapping =
        objects_find_live(record_word(record, MEANS_MEMORY), OBJECT_MAPPING);
    if (mapping) {
        mapping->mapping.memory->memory.whole->memory.open_mappings--;
        object_release(mapping);
    }
}

static void free_regions(const struct journal_record *record)
{
    /* Given a callback, the driver frees nothing and leaves that to it. */
    int callback = layouts[record->call].callback;
    if (callback != API_NONE && record->words[callback])
        return;

    int position = api_find_meaning(record->call, MEANS_MEMORY);
    size_t size = sizeof(uint64_t);
    const uint64_t *pointers = parameter_of(record, position)->role == ROLE_POINTERS
                                   ? record_bytes(record, position, &size)
                                   : &record->words[position];
    for (size_t i = 0; i < size / sizeof *pointers; i++)
        release(objects_find_live(pointers[i], OBJECT_SVM));
}

void tracking_before(const struct journal_record *record)
{
    if (record_has(record, EFFECT_RELEASE))
        release(first_argument(record));
    else if (record_has(record, EFFECT_FREE))
        free_regions(record);
}

/* ---- Making */

static void hold_other(struct saved_call *saved, const struct live_object *owner, uint64_t handle,
                       enum object_kind kind)
{
    struct live_object *other = objects_find(handle, kind);
    if (other != owner)
        saved_call_hold(saved, other);
}

static struct saved_call *remember(struct live_object *object, const struct journal_record *record,
                                   struct block **details)
{
    struct saved_call *saved = object ? saved_call_new(record, details) : NULL;
    if (!saved)
        return NULL;

    for (int i = 0; i < record->word_count; i++) {
        const struct api_parameter *parameter = parameter_of(record, i);
        size_t size = 0;
        const uint64_t *handles =
            parameter->role == ROLE_HANDLES ? record_bytes(record, i, &size) : NULL;

        if (parameter->role == ROLE_HANDLE)
            hold_other(saved, object, record->words[i], parameter->kind);
        for (size_t j = 0; j < size / sizeof *handles; j++)
            hold_other(saved, object, handles[j], parameter->kind);
    }

    saved->next = object->calls;
    object->calls = saved;
    return saved;
}

static struct live_object *make(const struct journal_record *record, uint64_t handle,
                                enum object_kind kind, struct block **details)
{
    struct live_object *object = objects_add(handle, kind, record->began);
    if (object && !remember(object, record, details)) {
        object_let_go(object);
        return NULL;
    }

    if (object) {
        object->api = api_calls[record->call].api;
        object->context = record_word(record, MEANS_CONTEXT);
    }
    return object;
}

void tracking_keep_foreign_call(const struct journal_record *record)
{
    uint64_t name = record->words[hostForeignCall_name];
    if (objects_find(name, OBJECT_HOST))
        return;

    /* What it returned may be gone by the time of a checkpoint. */
    struct live_object *mark = make(record, name, OBJECT_HOST, NULL);
    if (mark)
        mark->calls->record.result = 0;
}

static void make_memory(struct pending_record *pending, const uint64_t *words,
                        enum object_kind kind)
{
    const struct journal_record *record = pending->record;
    struct live_object made = {
        .kind = kind,
        .memory = {
            .size = record_word(record, MEANS_SIZE),
            .whole = objects_find(record_word(record, MEANS_PARENT), OBJECT_MEM),
            .host = kind == OBJECT_SVM ? (void *)record->result : NULL,
        }};
    capture_of(record)->describe(pending, words, &made);

    struct live_object *object = make(record, record->result, kind, &pending->details);
    if (!object)
        return;

    struct live_object *parent = made.memory.whole;
    object->owner = pending->owner;
    object->memory = made.memory;
    object->memory.whole = parent ? parent->memory.whole : object;
    saved_call_hold(object->calls, parent);

    if (object->memory.host)
        host_writes_follow(object);
    else if (pending->skipped)
        storage_want(object);
}

/* A map of SVM is given the address, where others return it. */
static void open_mapping(struct pending_record *pending, const uint64_t *words)
{
    const struct journal_record *record = pending->record;
    bool of_svm = api_calls[record->call].result != RESULT_OBJECT;
    uint64_t given = record_word(record, MEANS_MEMORY);
    struct live_object *memory = of_svm ? objects_find_svm(given) : objects_find(given, OBJECT_MEM);
    if (!memory)
        return;

    struct live_object made = {
        .kind = OBJECT_MAPPING,
        .mapping = {.memory = memory, .size = record_word(record, MEANS_SIZE)}};
    capture_of(record)->describe(pending, words, &made);

    struct live_object *mapping =
        make(record, of_svm ? given : record->result, OBJECT_MAPPING, &pending->details);
    if (mapping) {
        mapping->mapping = made.mapping;
        saved_call_hold(mapping->calls, memory);
        memory->memory.whole->memory.open_mappings++;
    }
}

static void make_result(struct pending_record *pending, const uint64_t *words)
{
    const struct journal_record *record = pending->record;
    enum object_kind kind = api_calls[record->call].result_kind;
    if (kind == OBJECT_EVENT)
        return queues_count_user_events(1);
    if (kind == OBJECT_MEM || kind == OBJECT_SVM)
        return make_memory(pending, words, kind);

    struct live_object *object = make(record, record->result, kind, &pending->details);
    if (object)
        object->owner = pending->owner;
    if (object && kind == OBJECT_QUEUE)
        capture_of(record)->describe(pending, words, object);
    else if (object && layouts[record->call].kernel != API_NONE)
        bindings_clone(first_argument(record), object, record->ended);
}

/* The objects share one record, so its details go to what they all hold, if anything. */
static void make_several(struct pending_record *pending, int position)
{
    const struct journal_record *record = pending->record;
    size_t size;
    const uint64_t *handles = record_bytes(record, position, &size);
    for (size_t i = 0; i < size / sizeof *handles; i++)
        make(record, handles[i], parameter_of(record, position)->kind, NULL);

    struct live_object *parent = first_argument(record);
    if (parent)
        arena_move_blocks(&pending->details, &parent->calls->details);
}

/* A later call of the same kind, with the same second argument, undoes an earlier one. */
static void remember_setting(struct pending_record *pending)
{
    const struct journal_record *record = pending->record;
    struct live_object *object = first_argument(record);
    if (!remember(object, record, &pending->details))
        return;

    bool is_build = record_has(record, EFFECT_BUILD);
    for (struct saved_call **link = &object->calls->next; *link; link = &(*link)->next) {
        struct saved_call *earlier = *link;
        if (earlier->record.call == record->call &&
            (is_build || earlier->record.words[1] == record->words[1])) {
            *link = earlier->next;
            saved_call_free(earlier);
            return;
        }
    }
}

/*
 * A released context or program lives on in what was made from it, and a query gives it back. Other
 * kinds stay released, since the recorder gives commands of its own on those that it thinks live.
 */
static void note_retain(const struct journal_record *record)
{
    enum object_kind kind = parameter_of(record, 0)->kind;
    struct live_object *object = objects_find(record->words[0], kind);
    if (object && (object->references > 0 || kind == OBJECT_CONTEXT || kind == OBJECT_PROGRAM))
        object_retain(object);
}

/* A number after the object says which setting it is; other such calls are hints. */
static bool changes_setting(const struct journal_record *record)
{
    return record_has(record, EFFECT_CONFIGURE) && !record_has(record, EFFECT_ENQUEUE) &&
           record->word_count > 1 && parameter_of(record, 1)->role == ROLE_NUMBER;
}

void tracking_after(struct pending_record *pending, const uint64_t *words)
{
    const struct journal_record *record = pending->record;
    int new_handles = layouts[record->call].new_handles;

    if (record_has(record, EFFECT_RETAIN))
        note_retain(record);
    else if (record_has(record, EFFECT_TRANSFER) && pending->skipped)
        storage_want(objects_find(record_word(record, MEANS_TO), OBJECT_MEM));
    else if (record_has(record, EFFECT_MAP))
        open_mapping(pending, words);
    else if (record_has(record, EFFECT_UNMAP))
        close_mapping(record);
    else if (record_has(record, EFFECT_SIGNAL))
        queues_count_user_events(-1);
    else if (record_has(record, EFFECT_CREATE) && new_handles != API_NONE)
        make_several(pending, new_handles);
    else if (record_has(record, EFFECT_CREATE) && record->result)
        make_result(pending, words);
    else if (record_has(record, EFFECT_BUILD) || changes_setting(record))
        remember_setting(pending);
}
