#include "collector/handler/reader/api_choice.h"

#include "core/report/frames.h"

static bool is_api_call(const struct journal_record *record)
{
    return record && record->call < api_call_count && !record_has(record, EFFECT_HOST);
}

static const struct journal_record *last_call(const struct reading *reading, int api)
{
    const struct record_list *calls = &reading->records->calls;
    for (size_t i = calls->count; i-- > 0;) {
        if (is_api_call(calls->items[i]) &&
            (api == API_NONE || (int)api_calls[calls->items[i]->call].api == api))
            return calls->items[i];
    }
    return NULL;
}

static const struct journal_record *call_at_fault(const struct reading *reading)
{
    if (is_api_call(reading->records->in_flight))
        return reading->records->in_flight;

    FOR_EACH (record, reading->records->calls) {
        if (is_api_call(*record) && (*record)->began == reading->request->failed_call)
            return *record;
    }
    return NULL;
}

static bool is_in_stack(const struct stack *stack, int api)
{
    FOR_EACH (frame, stack->frames) {
        if (frame_api(frame, OWNER_DRIVER) == api_reports[api] ||
            frame_api(frame, OWNER_KERNEL) == api_reports[api])
            return true;
    }
    return false;
}

enum api_id api_at_fault(const struct reading *reading, const struct stack *stack)
{
    int status = reading->file->journal->crash.device_status;
    const struct journal_record *record = status ? NULL : call_at_fault(reading);
    for (int api = 0; !record && api < API_ID_COUNT; api++) {
        if (status ? api_models[api]->constant_name(CONSTANTS_STATUS, status) != NULL
                   : is_in_stack(stack, api))
            record = last_call(reading, api);
    }

    record = record ?: last_call(reading, API_NONE);
    return record ? api_calls[record->call].api : 0;
}
