#include "api/opencl/table/binaries_query.h"

enum {
    MOST_ENTRIES = 64
};

struct value binaries_query_entries(const struct value *answer)
{
    struct value entries = {0};
    size_t count = MIN(value_byte_count(answer) / sizeof(uint64_t), MOST_ENTRIES);
    for (size_t i = 0; answer->kind == VALUE_OUTPUT && i < count; i++) {
        uint64_t address;
        memcpy(&address, (const char *)g_bytes_get_data(answer->bytes, NULL) + i * sizeof address,
               sizeof address);

        if (answer->number >> i & 1)
            value_append(&entries, value_output());
        else
            value_append(&entries, address ? value_wild(address) : (struct value){0});
    }
    return entries;
}
