#include "collector/handler/reader/reading.h"

#include <errno.h>
#include <sys/uio.h>

static int compare_began(const void *a, const void *b, void *unused)
{
    (void)unused;
    uint64_t first = ((const struct step *)a)->call->began;
    uint64_t second = ((const struct step *)b)->call->began;
    return (first > second) - (first < second);
}

void reading_sort(struct reading *reading)
{
    g_qsort_with_data(reading->steps.items, reading->steps.count, sizeof(struct step),
                      compare_began, NULL);
}

void reading_drop_index(struct reading *reading)
{
    g_clear_pointer(&reading->model, model_free);
    g_free(reading->view.calls.items);
    g_free(reading->view.objects.items);
    reading->view = (struct trace){0};
}

void reading_index(struct reading *reading)
{
    reading_drop_index(reading);
    reading_sort(reading);
    FOR_EACH (step, reading->steps)
        *list_add(&reading->view.calls) = step->call;
    FOR_EACH (object, reading->trace->objects)
        *list_add(&reading->view.objects) = *object;
    reading->model = model_new(&reading->view);
}

struct call *reading_add(struct reading *reading, call_id id, uint64_t began, uint32_t thread)
{
    struct call *call = call_new(id);
    call->began = began;
    call->ended = began + 1;
    call->thread = thread;
    call->restores = began == 0;

    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (call_api(call)->parameters[i].role == ROLE_NUMBER)
            call->arguments[i] = value_number(0);
    }
    list_add(&reading->steps)->call = call;
    return call;
}

struct value reading_new_pointer(struct reading *reading, uint64_t size)
{
    struct object *region = trace_add_object(reading->trace, OBJECT_HOST);
    region->size = size;
    return value_pointer(region->id, 0, size, NULL);
}

uint64_t reading_address(const struct reading *reading, const struct value *pointer)
{
    const struct object *region = trace_object(reading->trace, pointer->object);
    return (region ? region->address : 0) + pointer->number;
}

void reading_note(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!string_list_has(reading->notes, note))
        string_list_add(reading->notes, "%s", note);
}

static uint32_t first_device(const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (call_api(call)->parameters[i].kind == OBJECT_DEVICE)
            return call->arguments[i].object ?: value_item(&call->arguments[i], 0)->object;
    }
    return 0;
}

const struct journal_device *reading_device(const struct reading *reading, const struct call *call)
{
    const struct object *object = trace_object(reading->trace, first_device(call));
    for (int i = 0; object && i < JOURNAL_DEVICES; i++) {
        if (reading->file->journal->devices[i].handle == object->address)
            return &reading->file->journal->devices[i];
    }
    return NULL;
}

bool reading_is_copied_from_svm(const struct reading *reading, const struct call *call,
                                const struct value *source)
{
    return api_find_role(call->id, ROLE_WRITE_POINTER) != API_NONE &&
           trace_object_kind(reading->trace, source->object) == OBJECT_SVM;
}

bool reading_peek(const struct reading *reading, uint64_t address, void *to, size_t size)
{
    errno = 0;
    const struct core_file *core = reading->request->core;
    if (core) {
        bool is_read = core_read(core, address, to, size);
        errno = core_segment_at(core, address) ? 0 : EFAULT;
        return is_read;
    }

    int process = reading->request->process_id;
    struct iovec local = {to, size};
    struct iovec remote = {(void *)address, size};
    return process > 0 && process_vm_readv(process, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

bool reading_read_file_backed(const struct reading *reading, uint64_t address, void *to,
                              size_t size)
{
    if (reading_peek(reading, address, to, size))
        return true;

    struct symbols *symbols = reading->request->symbols;
    return symbols && maps_read_file(symbols_maps(symbols), address, to, size);
}

const struct journal_device *reading_api_device(const struct reading *reading)
{
    static const struct journal_device none;
    const struct journal *journal = reading->file->journal;
    const struct journal_device *found = &none;
    for (uint32_t i = 0; i < MIN(journal->device_count, JOURNAL_DEVICES); i++) {
        const struct journal_device *device = &journal->devices[i];
        if (device->api == reading->api && (found == &none || device->marks_progress))
            found = device;
    }
    return found;
}

void reading_drop_calls(struct reading *reading, GHashTable *calls)
{
    size_t kept = 0;
    FOR_EACH (gap, reading->gaps) {
        if (!g_hash_table_contains(calls, gap->call))
            reading->gaps.items[kept++] = *gap;
    }
    reading->gaps.count = kept;

    kept = 0;
    FOR_EACH (step, reading->steps) {
        if (g_hash_table_contains(calls, step->call))
            call_free(step->call);
        else
            reading->steps.items[kept++] = *step;
    }
    reading->steps.count = kept;
}

bool reading_is_unmapped(const struct reading *reading, uint64_t address)
{
    char byte;
    return !reading_peek(reading, address, &byte, 1) && errno == EFAULT;
}

size_t contents_length(const char *bytes, size_t size)
{
    static const char zeros[4096];
    while (size >= sizeof zeros && memcmp(bytes + size - sizeof zeros, zeros, sizeof zeros) == 0)
        size -= sizeof zeros;
    return size;
}

GBytes *contents_copy(const char *bytes, size_t size)
{
    size = contents_length(bytes, size);
    return size > 0 ? g_bytes_new(bytes, size) : NULL;
}
