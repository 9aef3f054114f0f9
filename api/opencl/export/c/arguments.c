#include "api/opencl/export/c/arguments.h"

#include "api/opencl/table/binaries_query.h"
#include "export/c/arguments.h"
#include "export/c/helpers.h"
#include "export/listing/contents.h"

static const char *enum_item(const struct c_argument *list, size_t index)
{
    return listing_constant(list->listing, CONSTANTS_ENUM,
                            (uint32_t)value_item(list->value, index)->number);
}

static const char *image_format(const struct c_argument *argument)
{
    return listing_format(argument->listing, "&(cl_image_format){%s, %s}",
                          enum_item(argument, IMAGE_CHANNEL_ORDER),
                          enum_item(argument, IMAGE_CHANNEL_TYPE));
}

static const char *image_desc(const struct c_argument *argument)
{
    static const char *const members[] = {
        "image_type",      "image_width",       "image_height",   "image_depth", "image_array_size",
        "image_row_pitch", "image_slice_pitch", "num_mip_levels", "num_samples",
    };

    SCOPED(string_list) set = {0};
    string_list_add(&set, ".%s = %s", members[IMAGE_TYPE], enum_item(argument, IMAGE_TYPE));
    for (size_t i = IMAGE_WIDTH; i < IMAGE_BUFFER; i++) {
        uint64_t size = value_item(argument->value, i)->number;
        size = i < IMAGE_MIP_LEVELS ? size : (uint32_t)size;
        if (size)
            string_list_add(&set, ".%s = %s", members[i],
                            listing_constant(argument->listing, CONSTANTS_NONE, size));
    }

    const struct value *buffer = value_item(argument->value, IMAGE_BUFFER);
    if (buffer->object || buffer->kind == VALUE_WILD)
        string_list_add(&set, ".buffer = %s", c_handle(argument->listing, buffer, OBJECT_MEM));
    return listing_format(argument->listing, "&(cl_image_desc){%s}",
                          listing_join(argument->listing, &set));
}

/* NULL for the answer to any other query. */
static const char *binaries(const struct c_argument *argument)
{
    struct listing *listing = argument->listing;
    SCOPED(value) entries = binaries_query_entries(argument->value);
    size_t size = entries.list.count * sizeof(void *);
    uint64_t room = call_argument(argument->call, "value_size")->number;
    if (size == 0 || size > room)
        return NULL;

    SCOPED(string_list) items = {0};
    FOR_EACH (entry, entries.list) {
        if (entry->kind == VALUE_OUTPUT)
            string_list_add(&items, "malloc(%d)", BINARY_ROOM);
        else
            string_list_add(&items, "%s", c_address(listing, "void *", entry));
    }

    const char *given = listing_format(listing, "(void *[]){%s}", listing_join(listing, &items));
    if (size == room)
        return given;

    listing->needs |= C_STRING;
    return listing_format(listing, "memcpy(%s, %s, %zu)", c_output(argument), given, size);
}

/* A struct by value that holds pointers into SVM, as words with this run's addresses; or NULL. */
static const char *struct_with_pointers(const struct c_argument *argument)
{
    struct listing *listing = argument->listing;
    if (!contents_hold_addresses(listing, argument->value))
        return NULL;

    size_t size = 0;
    const char *bytes = g_bytes_get_data(argument->value->bytes, &size);
    SCOPED(string_list) words = {0};
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, MIN(sizeof word, size - at));
        struct value target = contents_address(listing, word);
        if (target.object)
            string_list_add(&words, "(cl_ulong)(%s)", c_pointer(listing, &target));
        else
            string_list_add(&words, "%#" G_GINT64_MODIFIER "x", word);
    }
    return listing_format(listing, "(cl_ulong[]){%s}", listing_join(listing, &words));
}

const char *opencl_c_argument(const struct c_argument *argument)
{
    switch (argument->parameter->role) {
    case ROLE_IMAGE_FORMAT:
        return image_format(argument);
    case ROLE_IMAGE_DESC:
        return image_desc(argument);
    case ROLE_KERNEL_ARGUMENT:
        return struct_with_pointers(argument);
    case ROLE_OUTPUT:
        return binaries(argument);
    default:
        return NULL;
    }
}
