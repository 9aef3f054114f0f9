#include "collector/handler/reader/arguments.h"

#include "collector/handler/reader/handles.h"

enum {
    LARGEST_PEEK = 1 << 20
};

static struct value decode_handles(const struct raw_argument *argument)
{
    struct value list = {.kind = VALUE_LIST};
    for (size_t i = 0; i < argument->word_count; i++) {
        value_append(&list, handles_resolve(argument->reading, argument->record,
                                            argument->parameter->kind, argument->words[i]));
    }
    return list;
}

static struct value decode_strings(const struct raw_argument *argument)
{
    struct value list = {.kind = VALUE_LIST};
    struct slice rest = attached_slice(argument->attached);

    for (;;) {
        bool unreadable = pack_next_is_unreadable(rest);
        struct slice string;
        if (!pack_next(&rest, &string))
            return list;

        /* The address was not kept, and any in the first page does as well. */
        if (unreadable)
            value_append(&list, value_wild(sizeof(void *)));
        else
            value_append(&list,
                         string.bytes ? value_bytes(string.bytes, string.size) : (struct value){0});
    }
}

/* A call that takes only SVM or a mapping may have been given one that is freed by now. */
static struct value pointer_to(const struct raw_argument *argument, uint64_t address, uint64_t size)
{
    enum api_role role = argument->parameter->role;
    bool needs_region = role != ROLE_READ_POINTER && role != ROLE_WRITE_POINTER;
    const struct object *region = handles_region(argument->reading, address, needs_region);

    if (!address)
        return (struct value){0};
    bool may_overrun = needs_region || api_models[argument->reading->api]->has_one_address_space;
    if (region && (may_overrun || size <= region->size - (address - region->address)))
        return value_pointer(region->id, address - region->address, size, NULL);

    /* Some devices take any host memory for SVM. */
    bool may_be_host = !needs_region || (argument->parameter->meaning == MEANS_ARGUMENT &&
                                         !reading_is_unmapped(argument->reading, address));
    return may_be_host && size <= INT64_MAX - MIN(address, INT64_MAX)
               ? value_pointer(0, address, size, NULL)
               : value_wild(address);
}

struct value argument_pointers(const struct raw_argument *argument)
{
    struct value list = {.kind = VALUE_LIST};
    for (size_t i = 0; i < argument->word_count; i++)
        value_append(&list, pointer_to(argument, argument->words[i], 0));
    return list;
}

static struct value decode_bytes(const struct raw_argument *argument)
{
    const struct journal_record *record = argument->record;
    struct value value = value_bytes(argument->attached.bytes, argument->attached.size);
    if (argument->parameter->role == ROLE_KERNEL_ARGUMENT &&
        argument->attached.size == sizeof(uint64_t))
        value.object = handles_match(argument->reading, record, argument->words[0]);
    return value;
}

static struct value decode_withheld(const struct raw_argument *argument)
{
    enum api_role role = argument->parameter->role;
    if (!(argument->reading->file->journal->flags & JOURNAL_NO_DATA))
        reading_note(argument->reading, "A source or an argument did not fit in the budget: raise "
                                        "CRASHTOOL_BUDGET for a report that replays.");
    if (role != ROLE_BYTES && role != ROLE_KERNEL_ARGUMENT)
        return (struct value){0};

    size_t size = MIN(argument->attached.size, LARGEST_PEEK);
    return (struct value){.kind = VALUE_BYTES,
                          .exactness = DATA_MISSING,
                          .bytes = g_bytes_new_take(g_malloc0(size), size)};
}

static struct value decode_attached(const struct raw_argument *argument)
{
    if (!argument->attached.present || argument->attached.unreadable)
        return value_wild(argument->word);
    if (!argument->attached.bytes)
        return decode_withheld(argument);

    struct value value;
    if (decoder_of(argument->record->call)->argument(argument, &value))
        return value;

    switch (argument->parameter->role) {
    case ROLE_HANDLES:
        return decode_handles(argument);
    case ROLE_SIZES:
        return value_sizes(argument->words, argument->word_count);
    case ROLE_STRINGS:
        return decode_strings(argument);
    case ROLE_POINTERS:
        return argument_pointers(argument);
    default:
        return decode_bytes(argument);
    }
}

/* The recorder copies some arrays only once their call has returned. */
static struct attached fetch(const struct raw_argument *argument, void **copy)
{
    const struct api_parameter *parameter = argument->parameter;
    bool in_bytes = parameter->role == ROLE_KERNEL_ARGUMENT || parameter->role == ROLE_BYTES;
    uint64_t count = argument->record->words[parameter->length];
    if (count > LARGEST_PEEK || reading_is_unmapped(argument->reading, argument->word))
        return (struct attached){0};

    struct attached attached = {.present = true, .size = count * (in_bytes ? 1 : sizeof(uint64_t))};
    if (in_bytes && (argument->reading->file->journal->flags & JOURNAL_NO_DATA))
        return attached;

    *copy = g_malloc(attached.size + 1);
    if (reading_peek(argument->reading, argument->word, *copy, attached.size))
        attached.bytes = *copy;
    return attached;
}

static struct value decode_input(struct raw_argument *argument)
{
    g_autofree void *copy = NULL;
    if (!argument->attached.present && !argument->record->ended &&
        argument->parameter->length != API_NONE)
        argument->attached = fetch(argument, &copy);

    argument->words = (const uint64_t *)argument->attached.bytes;
    argument->word_count = argument->attached.size / sizeof(uint64_t);
    return decode_attached(argument);
}

static struct value decode_memory(const struct raw_argument *argument, struct call *call,
                                  int position)
{
    struct reading *reading = argument->reading;
    struct attached attached = argument->attached;
    bool is_read = argument->parameter->role == ROLE_READ_POINTER;

    if (attached.unreadable ||
        (!call->ended && !is_read && reading_is_unmapped(reading, argument->word)))
        return value_wild(argument->word);

    struct value value = pointer_to(argument, argument->word, attached.size);
    bool is_within_svm = reading_is_copied_from_svm(reading, call, &value);
    if (attached.inexact && attached.size == 0) {
        value.exactness = DATA_INEXACT;
        reading_note(reading, "Memory that the host shares with kernels counts as inexact, as the "
                              "host may have stored there unseen.");
    }
    if (value.kind != VALUE_POINTER || !is_read || is_within_svm || attached.size == 0)
        return value;

    /* What memory held when it was made is long gone from a checkpoint. */
    if (attached.bytes && !call->restores) {
        value.bytes = contents_copy(attached.bytes, attached.size);
        return value;
    }

    value.exactness = DATA_MISSING;
    if (!call->restores && call->status == 0)
        *list_add(&reading->gaps) = (struct gap){call, position, argument->word, attached.sample,
                                                 attached.size >= sizeof(uint64_t)};
    return value;
}

static struct value decode_output(const struct raw_argument *argument)
{
    struct value value;
    if (argument->attached.bytes && decoder_of(argument->record->call)->argument(argument, &value))
        return value;

    bool is_bad =
        argument->attached.unreadable ||
        (!argument->record->ended && reading_is_unmapped(argument->reading, argument->word));
    return is_bad ? value_wild(argument->word) : value_output();
}

struct value argument_decode(struct reading *reading, const struct journal_record *record,
                             struct call *call, int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    uint64_t word = record->words[position];
    if (parameter->role == ROLE_NUMBER)
        return value_number(word);
    if (!word || parameter->role == ROLE_USER_DATA)
        return (struct value){0};
    if (parameter->role == ROLE_HANDLE)
        return handles_resolve(reading, record, parameter->kind, word);

    struct raw_argument argument = {
        .reading = reading,
        .record = record,
        .parameter = parameter,
        .word = word,
        .attached = records_attached(reading->file, record, position),
    };

    switch (parameter->role) {
    case ROLE_READ_POINTER:
    case ROLE_WRITE_POINTER:
        return decode_memory(&argument, call, position);
    case ROLE_POINTER:
        return pointer_to(&argument, word,
                          parameter->length == API_NONE ? 0 : record->words[parameter->length]);
    case ROLE_LENGTHS:
    case ROLE_OUTPUT:
    case ROLE_STATUS:
    case ROLE_NEW_HANDLE:
    case ROLE_NEW_HANDLES:
    case ROLE_CALLBACK:
        return decode_output(&argument);
    default:
        return decode_input(&argument);
    }
}
