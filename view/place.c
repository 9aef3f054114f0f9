#include "view/place.h"

#include "core/model/model.h"
#include "core/report/frames.h"

static json_t *api_to_json(const struct trace *trace)
{
    if (trace->calls.count == 0)
        return json_null();

    g_autofree char *name = g_ascii_strdown(api_models[trace_api(trace)]->name, -1);
    return json_string(name);
}

static json_t *location_to_json(const struct trace *trace, const struct diagnosis *diagnosis)
{
    SCOPED(source) source = source_of_place(trace, diagnosis->program, diagnosis->file);
    g_autofree char *statement = source_line(&source, diagnosis->line);
    if (!statement && !diagnosis->file)
        return json_null();

    const char *path = NULL;
    int line = source_origin(&source, diagnosis->line, &path);
    return json_pack("{so si so}", "file", json_text(path), "line", line, "statement",
                     json_text(statement));
}

static json_t *work_item_to_json(const struct item_id *item)
{
    if (item->dimensions < 1)
        return json_null();

    const uint64_t id[MAX_DIMENSIONS] = {item->x, item->y, item->z};
    json_t *ids = json_array();
    for (int i = 0; i < MIN(item->dimensions, MAX_DIMENSIONS); i++)
        json_array_append_new(ids, json_integer((json_int_t)id[i]));
    return ids;
}

/* Where the call at fault was made; with no such call, where the application itself was. */
static json_t *caller_to_json(const struct report *report, const struct diagnosis *diagnosis)
{
    const struct call *call = diagnosed_call(report, diagnosis);
    const struct frame *frame =
        stack_own_frame(trace_site(report->trace, call) ?: report_stack(report));
    if (!frame)
        return json_null();

    return json_pack("{so so so}", "file", json_text(frame->file), "line",
                     frame->line ? json_integer(frame->line) : json_null(), "function",
                     json_text(frame->function));
}

json_t *place_to_json(const struct report *report, const struct diagnosis *diagnosis)
{
    return json_pack("{so so so so}", "api", api_to_json(report->trace), "location",
                     location_to_json(report->trace, diagnosis), "work_item",
                     work_item_to_json(&diagnosis->item), "caller",
                     caller_to_json(report, diagnosis));
}
