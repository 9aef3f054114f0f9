#include "diagnosis/context/printing.h"

#include "core/trace/options.h"
#include "diagnosis/context/api_rules.h"

void program_set_printing_source(struct trace *trace, uint32_t program, const char *text)
{
    program_set_source(trace, program, text);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (!call_has(call, EFFECT_BUILD) || call_value(call, MEANS_PROGRAM)->object != program)
            continue;

        SCOPED(string_list) options = options_of_call(call);
        SCOPED(string_list) kept = {0};
        FOR_EACH (option, options) {
            if (!g_strv_contains(api_rules[call_api(call)->api]->silencing_options, *option))
                string_list_add(&kept, "%s", *option);
        }
        if (kept.count < options.count)
            call_set_options(trace_edit_call(trace, i), &kept);
    }
}
