#include "collector/handler/reader/results.h"

/* It is mostly the last step, or close to that. */
static struct call *find_read(const struct reading *reading, uint64_t began)
{
    for (size_t i = reading->steps.count; i-- > 0;) {
        const struct step *step = &reading->steps.items[i];
        if (step->record && step->record->began <= began)
            return step->record->began == began ? step->call : NULL;
    }
    return NULL;
}

void results_decode(struct reading *reading, const struct journal_record *record)
{
    struct call *read = find_read(reading, record->result);
    struct attached attached = records_attached(reading->file, record, hostWrite_pointer);
    if (!read || !attached.bytes)
        return;

    int position = api_find_role(read->id, ROLE_WRITE_POINTER);
    struct value *target = position == API_NONE ? &read->result : &read->arguments[position];
    bool fits = target->kind == VALUE_POINTER ? attached.size == target->size
                                              : target->object && call_has(read, EFFECT_MAP);
    if (fits && !target->bytes)
        target->bytes = g_bytes_new(attached.bytes, attached.size);
}
