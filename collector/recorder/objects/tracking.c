#include "collector/recorder/objects/tracking.h"

#include "api/opencl/table/calls.h"
#include "collector/recorder/attachments/extents.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/checkpoints/storage.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/queues.h"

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

struct live_object *tracking_mapping_of(call_id id, const uint64_t *words)
{
    if (id == CALL_clEnqueueUnmapMemObject)
        return objects_find_live(words[clEnqueueUnmapMemObject_pointer], OBJECT_MAPPING);
    if (id == CALL_clEnqueueSVMUnmap)
        return objects_find_live(words[clEnqueueSVMUnmap_pointer], OBJECT_MAPPING);
    return NULL;
}

static void release(struct live_object *object)
{
    if (object)
        object_release(object);
}

static void close_mapping(const struct journal_record *record)
{
    struct live_object *mapping = tracking_mapping_of(record->call, record->words);
    if (mapping) {
        mapping->mapping.memory->memory.whole->memory.open_mappings--;
        object_release(mapping);
    }
}

void tracking_before(const struct journal_record *record)
{
    if (api_calls[record->call].effects & EFFECT_RELEASE) {
        release(first_argument(record));
    } else if (record->call == CALL_clSVMFree) {
        release(objects_find_live(record->words[clSVMFree_pointer], OBJECT_SVM));
    } else if (record->call == CALL_clEnqueueSVMFree && !record->words[clEnqueueSVMFree_notify]) {
        /* Given a callback, the driver frees nothing and leaves that to it. */
        size_t size;
        const uint64_t *pointers = record_bytes(record, clEnqueueSVMFree_pointers, &size);
        for (size_t i = 0; i < size / sizeof *pointers; i++)
            release(objects_find_live(pointers[i], OBJECT_SVM));
    }
}

/* ---- Making */

static uint64_t image_buffer(const struct journal_record *record)
{
    size_t size = 0;
    int position = api_find_role(record->call, ROLE_IMAGE_DESC);
    const cl_image_desc *desc = position == API_NONE ? NULL : record_bytes(record, position, &size);
    return desc ? (uint64_t)desc->buffer : 0;
}

static void hold_other(struct deed *deed, const struct live_object *owner, uint64_t handle,
                       enum object_kind kind)
{
    struct live_object *other = objects_find(handle, kind);
    if (other != owner)
        deed_hold(deed, other);
}

static struct deed *remember(struct live_object *object, const struct journal_record *record,
                             struct block **details)
{
    struct deed *deed = object ? deed_new(record, details) : NULL;
    if (!deed)
        return NULL;

    for (int i = 0; i < record->word_count; i++) {
        const struct api_parameter *parameter = parameter_of(record, i);
        size_t size = 0;
        const uint64_t *handles =
            parameter->role == ROLE_HANDLES ? record_bytes(record, i, &size) : NULL;

        if (parameter->role == ROLE_HANDLE)
            hold_other(deed, object, record->words[i], parameter->kind);
        for (size_t j = 0; j < size / sizeof *handles; j++)
            hold_other(deed, object, handles[j], parameter->kind);
    }

    deed->next = object->deeds;
    object->deeds = deed;
    return deed;
}

static struct live_object *make(const struct journal_record *record, uint64_t handle,
                                enum object_kind kind, struct block **details)
{
    struct live_object *object = objects_add(handle, kind, record->began);
    if (object && !remember(object, record, details)) {
        object_let_go(object);
        return NULL;
    }

    if (object)
        object->context = record_word(record, "context");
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
        mark->deeds->record.result = 0;
}

static void describe_memory(struct live_object *object, struct draft *draft)
{
    const struct journal_record *record = draft->record;
    struct memory_state *memory = &object->memory;

    memory->flags = record_word(record, "flags");
    memory->image = extent_image_layout(record);
    memory->size = memory->image.type ? extent_of_new_image(record) : record_word(record, "size");

    uint64_t source = record_word(record, "buffer") | image_buffer(record);
    struct live_object *parent = objects_find(source, OBJECT_MEM);
    memory->whole = parent ? parent->memory.whole : object;
    if (parent)
        deed_hold(object->deeds, parent);

    if (object->kind == OBJECT_SVM)
        memory->host = (void *)object->handle;
    else if (!parent && (memory->flags & CL_MEM_USE_HOST_PTR))
        memory->host = (void *)record_word(record, "host_ptr");

    if (memory->host)
        host_writes_follow(object);
    else if (draft->skipped)
        storage_want(object);
}

static void open_mapping(struct draft *draft, const uint64_t *words)
{
    struct journal_record *record = draft->record;
    bool of_svm = record->call == CALL_clEnqueueSVMMap;
    uint64_t address = of_svm ? words[clEnqueueSVMMap_pointer] : record->result;
    struct live_object *memory = of_svm
                                     ? objects_find_svm(address)
                                     : objects_find(words[clEnqueueMapBuffer_buffer], OBJECT_MEM);
    if (!memory)
        return;

    struct mapping_state state = {
        .memory = memory,
        .size = record_word(record, "size"),
        .written = record_word(record, "flags") != CL_MAP_READ,
    };

    size_t size;
    const size_t *region = record_bytes(record, clEnqueueMapImage_region, &size);
    if (record->call == CALL_clEnqueueMapImage && region) {
        const size_t *slice_pitch = (const size_t *)words[clEnqueueMapImage_slice_pitch];
        const size_t *row_pitch = (const size_t *)words[clEnqueueMapImage_row_pitch];
        state.row_pitch = row_pitch ? *row_pitch : 0;
        state.slice_pitch = slice_pitch ? *slice_pitch : 0;
        state.size =
            extent_of_image(&memory->memory.image, region, state.row_pitch, state.slice_pitch);
        record_attach_data(record, ABOUT_RESULT, (struct journal_data){.size = state.size});
    }

    struct live_object *mapping = make(record, address, OBJECT_MAPPING, &draft->details);
    if (mapping) {
        mapping->mapping = state;
        deed_hold(mapping->deeds, memory);
        memory->memory.whole->memory.open_mappings++;
    }
}

static void make_result(struct draft *draft, enum object_kind kind)
{
    struct journal_record *record = draft->record;
    if (kind == OBJECT_MEM && api_find_role(record->call, ROLE_IMAGE_FORMAT) != API_NONE) {
        size_t size = extent_of_new_image(record);
        record_attach_data(record, ABOUT_RESULT, (struct journal_data){.size = size});
    }

    struct live_object *object = make(record, record->result, kind, &draft->details);
    if (!object)
        return;

    if (kind == OBJECT_MEM || kind == OBJECT_SVM)
        describe_memory(object, draft);
    else if (kind == OBJECT_QUEUE)
        queues_describe(object, record);
    else if (record->call == CALL_clCloneKernel)
        bindings_clone(first_argument(record), object, record->ended);
}

/* The objects share one record, so its details go to what they all hold, if anything. */
static void make_several(struct draft *draft, int position)
{
    const struct journal_record *record = draft->record;
    size_t size;
    const uint64_t *handles = record_bytes(record, position, &size);
    for (size_t i = 0; i < size / sizeof *handles; i++)
        make(record, handles[i], parameter_of(record, position)->kind, NULL);

    struct live_object *parent = first_argument(record);
    if (parent)
        arena_move_blocks(&draft->details, &parent->deeds->details);
}

/* A later call of the same kind, with the same second argument, undoes an earlier one. */
static void remember_setting(struct draft *draft)
{
    const struct journal_record *record = draft->record;
    struct live_object *object = first_argument(record);
    if (!remember(object, record, &draft->details))
        return;

    bool is_build = api_calls[record->call].effects & EFFECT_BUILD;
    for (struct deed **link = &object->deeds->next; *link; link = &(*link)->next) {
        struct deed *earlier = *link;
        if (earlier->record.call == record->call &&
            (is_build || earlier->record.words[1] == record->words[1])) {
            *link = earlier->next;
            deed_free(earlier);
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

static void want_storage_of_target(const struct journal_record *record)
{
    if (record->call == CALL_clEnqueueWriteBuffer)
        storage_want(objects_find(record->words[clEnqueueWriteBuffer_buffer], OBJECT_MEM));
}

void tracking_after(struct draft *draft, const uint64_t *words)
{
    const struct journal_record *record = draft->record;
    const struct api_call *api = &api_calls[record->call];
    if (api->effects & EFFECT_RETAIN)
        note_retain(record);
    if (draft->skipped)
        want_storage_of_target(record);

    switch (record->call) {
    case CALL_clSetKernelArgSVMPointer:
        bindings_set(draft);
        return;
    case CALL_clBuildProgram:
    case CALL_clCompileProgram:
    case CALL_clSetProgramSpecializationConstant:
    case CALL_clSetKernelExecInfo:
    case CALL_clSetCommandQueueProperty:
        return remember_setting(draft);
    case CALL_clCreateKernelsInProgram:
        return make_several(draft, clCreateKernelsInProgram_kernels);
    case CALL_clCreateSubDevices:
        return make_several(draft, clCreateSubDevices_devices);
    case CALL_clEnqueueMapBuffer:
    case CALL_clEnqueueMapImage:
    case CALL_clEnqueueSVMMap:
        return open_mapping(draft, words);
    case CALL_clEnqueueUnmapMemObject:
    case CALL_clEnqueueSVMUnmap:
        return close_mapping(record);
    case CALL_clCreateUserEvent:
        return queues_count_user_events(1);
    case CALL_clSetUserEventStatus:
        return queues_count_user_events(-1);
    default:
        if (api->result == RESULT_OBJECT && record->result)
            make_result(draft, api->result_kind);
    }
}
