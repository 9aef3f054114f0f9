#include "collector/recorder/bindings.h"

enum {
    FIRST_CAPACITY = 8,
    MOST_ARGUMENTS = ARENA_LARGEST_CELL / sizeof(struct deed *),
};

static struct live_object *bound_object(const struct deed *deed)
{
    return deed && deed->holds ? deed->holds->object : NULL;
}

static bool bytes_are_same(const void *a, const void *b, size_t size)
{
    /* With the usual sizes known here, the compiler needs no call. */
    if (size == sizeof(uint64_t))
        return memcmp(a, b, sizeof(uint64_t)) == 0;
    if (size == sizeof(uint32_t))
        return memcmp(a, b, sizeof(uint32_t)) == 0;
    return memcmp(a, b, size) == 0;
}

static bool value_is_same(const struct journal_record *last, const void *value, size_t size)
{
    if (last->call != CALL_clSetKernelArg || last->words[clSetKernelArg_size] != size)
        return false;
    if (!value || !last->words[clSetKernelArg_value])
        return !value && !last->words[clSetKernelArg_value];

    const struct journal_attachment *kept = (const void *)&last->words[last->word_count];
    return kept->form == FORM_INLINE && bytes_are_same(kept->payload, value, size);
}

bool bindings_are_same(const struct thread *thread, const uint64_t *words)
{
    const struct live_object *object =
        objects_find_live(words[clSetKernelArg_kernel], OBJECT_KERNEL);
    if (!object || words[clSetKernelArg_index] >= object->kernel.capacity)
        return false;

    /* Where threads share a kernel, each call is evidence. */
    const struct kernel_state *kernel = &object->kernel;
    const struct deed *last = kernel->arguments[words[clSetKernelArg_index]];
    if (!last || kernel->contested || kernel->thread != thread->shared->number)
        return false;

    /* The address of a released object may be that of a new one by now. */
    const struct live_object *bound = bound_object(last);
    if (bound && bound->references == 0)
        return false;

    return value_is_same(&last->record, (const void *)words[clSetKernelArg_value],
                         words[clSetKernelArg_size]);
}

static bool make_room(struct kernel_state *kernel, size_t index)
{
    if (index < kernel->capacity)
        return true;

    size_t capacity = FIRST_CAPACITY;
    while (capacity <= index && capacity <= MOST_ARGUMENTS)
        capacity *= 2;

    struct deed **arguments = arena_take_cell(capacity * sizeof *arguments);
    if (!arguments)
        return false;

    for (size_t i = 0; i < kernel->capacity; i++)
        arguments[i] = kernel->arguments[i];
    arena_give_cell(kernel->arguments, kernel->capacity * sizeof *arguments);
    kernel->arguments = arguments;
    kernel->capacity = capacity;
    return true;
}

static void bind(struct kernel_state *kernel, size_t index, struct deed *deed,
                 struct live_object *object)
{
    if (deed)
        deed_hold(deed, object);
    deed_free(kernel->arguments[index]);
    kernel->arguments[index] = deed;
}

static struct live_object *object_named_by(const struct journal_record *record)
{
    if (record->call == CALL_clSetKernelArgSVMPointer)
        return objects_find_svm(record->words[clSetKernelArgSVMPointer_value]);

    size_t size;
    const void *bytes = record_bytes(record, clSetKernelArg_value, &size);
    return objects_match_argument(bytes, size);
}

void bindings_set(struct draft *draft)
{
    const struct journal_record *record = draft->record;
    struct live_object *object = objects_find(record->words[clSetKernelArg_kernel], OBJECT_KERNEL);
    size_t index = record->words[clSetKernelArg_index];
    if (!object)
        return;

    struct kernel_state *kernel = &object->kernel;
    kernel->contested |= kernel->capacity > 0 && kernel->thread != record->thread;
    kernel->thread = record->thread;
    if (!make_room(kernel, index))
        return;

    /* A scalar that changes at every launch is the usual case. */
    struct deed *last = kernel->arguments[index];
    struct live_object *named = object_named_by(record);
    if (last && bound_object(last) == named && last->record.size == record->size &&
        !last->details && !draft->details)
        memcpy(&last->record, record, record->size);
    else
        bind(kernel, index, deed_new(record, &draft->details), named);
}

void bindings_clone(const struct live_object *kernel, struct live_object *clone, uint64_t tick)
{
    for (size_t i = 0; kernel && i < kernel->kernel.capacity; i++) {
        const struct deed *original = kernel->kernel.arguments[i];
        if (!original || original->details || !make_room(&clone->kernel, i))
            continue;

        struct deed *deed = deed_new(&original->record, NULL);
        if (deed) {
            deed->record.words[clSetKernelArg_kernel] = clone->handle;
            deed->record.began = tick;
            deed->record.ended = tick;
        }
        bind(&clone->kernel, i, deed, bound_object(original));
    }
}

void bindings_visit_memory(const struct live_object *kernel, memory_visitor *visit, void *context)
{
    bool uses_svm = false;
    for (size_t i = 0; kernel && i < kernel->kernel.capacity; i++) {
        const struct live_object *bound = bound_object(kernel->kernel.arguments[i]);
        if (bound && bound->kind == OBJECT_MEM)
            visit(bound->memory.whole, context);
        uses_svm |= bound && bound->kind == OBJECT_SVM;
    }

    /* One region may hold pointers into any other. */
    for (struct live_object *region = uses_svm ? objects_first(OBJECT_SVM) : NULL; region;
         region = region->next)
        visit(region, context);
}
