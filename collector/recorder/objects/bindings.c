#include "collector/recorder/objects/bindings.h"

#include "collector/recorder/journal/layouts.h"

enum {
    FIRST_CAPACITY = 8,
    MOST_ARGUMENTS = ARENA_LARGEST_CELL / sizeof(struct saved_call *),
};

static bool make_room(struct kernel_state *kernel, size_t index)
{
    if (index < kernel->capacity)
        return true;

    size_t capacity = FIRST_CAPACITY;
    while (capacity <= index && capacity <= MOST_ARGUMENTS)
        capacity *= 2;

    struct saved_call **arguments = arena_take_cell(capacity * sizeof *arguments);
    if (!arguments)
        return false;

    for (size_t i = 0; i < kernel->capacity; i++)
        arguments[i] = kernel->arguments[i];
    arena_give_cell(kernel->arguments, kernel->capacity * sizeof *arguments);
    kernel->arguments = arguments;
    kernel->capacity = capacity;
    return true;
}

static void bind(struct kernel_state *kernel, size_t index, struct saved_call *saved,
                 struct live_object *object)
{
    if (saved)
        saved_call_hold(saved, object);
    saved_call_free(kernel->arguments[index]);
    kernel->arguments[index] = saved;
    if (index >= kernel->count)
        kernel->count = index + 1;
}

/* The bytes of an argument, where they lie in the record itself; else NULL. */
static const struct journal_attachment *inline_value(const struct journal_record *record)
{
    const struct journal_attachment *value = (const void *)&record->words[record->word_count];
    bool has_one = (const char *)value < (const char *)record + record->size;
    return has_one && value->form == FORM_INLINE ? value : NULL;
}

static struct live_object *object_named_by(const struct journal_record *record,
                                           const struct layout *layout)
{
    if (!layout->binds_bytes)
        return objects_find_svm(record->words[layout->argument]);

    const struct journal_attachment *value = inline_value(record);
    return value ? objects_match_argument(value->payload, value->length) : NULL;
}

/* For records of one size. The pointer to the value may differ. */
static bool set_the_same(const struct journal_record *a, const struct journal_record *b,
                         const struct layout *layout)
{
    if (a->call != b->call || !layout->binds_bytes ||
        a->words[layout->size] != b->words[layout->size])
        return false;

    for (size_t i = a->word_count; i < (a->size - sizeof *a) / sizeof *a->words; i++) {
        if (a->words[i] != b->words[i])
            return false;
    }
    return true;
}

/* `saved` is NULL where no memo may hold. */
static void write_memo(const struct pending_record *pending, struct saved_call *saved)
{
    const struct journal_record *record = pending->record;
    const struct layout *layout = &layouts[record->call];
    uint64_t kernel = record->words[layout->kernel];
    uint64_t index = record->words[layout->index];
    struct argument_memo *memo = bindings_memo_place(pending->thread, kernel, index);

    *memo = (struct argument_memo){0};
    if (!saved || !layout->binds_bytes)
        return;

    const struct journal_attachment *value = inline_value(record);
    bool is_small = value && value->length > 0 && value->length <= sizeof memo->value;
    if (is_small || !record->words[layout->argument])
        *memo = (struct argument_memo){
            .kernel = kernel,
            .value = is_small ? *(const uint64_t *)value->payload : 0,
            .generation = objects_generation,
            .index = index,
            .has_value = is_small,
            .size = record->words[layout->size],
            .number_setter = is_small && !saved->holds && !session.no_data ? &saved->record : NULL,
        };
}

static void note_thread(struct kernel_state *kernel, uint32_t thread)
{
    if (kernel->count > 0 && kernel->thread != thread && !kernel->contested) {
        kernel->contested = true;
        objects_generation++;
    }
    kernel->thread = thread;
}

bool bindings_set(struct pending_record *pending)
{
    const struct journal_record *record = pending->record;
    const struct layout *layout = &layouts[record->call];
    struct live_object *object = objects_find(record->words[layout->kernel], OBJECT_KERNEL);
    size_t index = record->words[layout->index];
    if (!object)
        return true;

    struct kernel_state *kernel = &object->kernel;
    note_thread(kernel, record->thread);
    if (!make_room(kernel, index))
        return true;

    /* Where threads share a kernel, or a released object is named, each call is evidence. */
    struct live_object *named = object_named_by(record, layout);
    bool is_plain =
        !kernel->contested && object->references > 0 && (!named || named->references > 0);
    bool is_news = true;

    struct saved_call *last = kernel->arguments[index];
    if (!last || bindings_object(last) != named || last->record.size != record->size ||
        last->details || pending->details)
        bind(kernel, index, saved_call_new(record, &pending->details), named);
    else if (is_plain && set_the_same(&last->record, record, layout))
        is_news = false;
    else
        memcpy(&last->record, record, record->size);

    write_memo(pending, is_plain ? kernel->arguments[index] : NULL);
    return is_news;
}

void bindings_clone(const struct live_object *kernel, struct live_object *clone, uint64_t tick)
{
    clone->kernel.thread = this_thread->shared.number;
    for (size_t i = 0; kernel && i < kernel->kernel.count; i++) {
        const struct saved_call *original = kernel->kernel.arguments[i];
        if (!original || original->details || !make_room(&clone->kernel, i))
            continue;

        struct saved_call *saved = saved_call_new(&original->record, NULL);
        if (saved) {
            saved->record.words[layouts[saved->record.call].kernel] = clone->handle;
            saved->record.began = tick;
            saved->record.ended = tick;
        }
        bind(&clone->kernel, i, saved, bindings_object(original));
    }
}
