#include "source/text/modules.h"

#include "core/edit/dependence.h"
#include "source/text/language.h"

GBytes *program_module(const struct trace *trace, uint32_t program)
{
    size_t index = trace_maker_index(trace, program);
    const struct value *module =
        index < trace->calls.count ? call_value(trace->calls.items[index], MEANS_BINARY) : NULL;
    bool is_readable = api_sources[trace_api(trace)]->read_module != NULL;
    return is_readable && module && module->kind == VALUE_BYTES ? module->bytes : NULL;
}

void program_set_module(struct trace *trace, uint32_t program, GBytes *module)
{
    struct call *maker = trace_edit_call(trace, trace_maker_index(trace, program));
    int position = api_find_meaning(maker->id, MEANS_BINARY);
    maker->arguments[call_api(maker)->parameters[position].length].number =
        g_bytes_get_size(module);
    value_replace(&maker->arguments[position],
                  (struct value){.kind = VALUE_BYTES, .bytes = module});
}

void module_keep_range_ids(struct trace *trace, const struct launch *launch)
{
    GBytes *module = program_module(trace, launch->program);
    GBytes *changed =
        module ? api_sources[trace_api(trace)]->module_with_range_ids(module, launch) : NULL;
    if (changed)
        program_set_module(trace, launch->program, changed);
}
