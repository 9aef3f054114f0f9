#include "api/cuda/shrink/forms.h"

#include "api/cuda/binary/module_code.h"
#include "api/cuda/shrink/device_code.h"
#include "api/cuda/shrink/entry.h"
#include "api/cuda/shrink/listing.h"
#include "api/cuda/shrink/module.h"
#include "api/cuda/table/calls.h"
#include "core/base/definitions.h"
#include "core/model/program.h"

static bool looks_into(const struct call *call, uint32_t module)
{
    return call_value(call, MEANS_NAME)->bytes && call_value(call, MEANS_PROGRAM)->object == module;
}

static const char *kernel_made_by(const struct trace *trace, const struct call *call,
                                  uint32_t module)
{
    const struct object *kernel = trace_object(trace, call->result.object);
    return looks_into(call, module) && kernel && kernel->kind == OBJECT_KERNEL ? kernel->name
                                                                               : NULL;
}

/* A copy in which the module has only this source, or no code at all for NULL. */
static struct trace *with_only(const struct trace *trace, size_t index, const char *source)
{
    struct trace *form = trace_copy(trace);
    program_set_source(form, trace->calls.items[index]->result.object, source ?: "");

    struct value *arguments = trace_edit_call(form, index)->arguments;
    value_clear(&arguments[cuModuleLoadData_image]);
    value_clear(&arguments[cuModuleLoadData_ptx]);
    if (!source) {
        value_clear(&arguments[cuModuleLoadData_source]);
        value_clear(&arguments[cuModuleLoadData_options]);
        arguments[cuModuleLoadData_count] = value_number(0);
    }
    return form;
}

/* ---- Source */

/* NULL where a kernel is not found. */
static struct trace *with_plain_entries(const struct trace *trace, size_t index, const char *source)
{
    uint32_t module = trace->calls.items[index]->result.object;
    AUTO(trace) form = trace_copy(trace);
    g_autofree char *text = source_for_search(source);
    SCOPED(string_list) done = {0};

    for (size_t i = index; text && i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        const char *kernel = kernel_made_by(trace, call, module);
        if (!kernel)
            continue;

        g_autofree char *earlier = text;
        text =
            string_list_has(&done, kernel) ? g_strdup(earlier) : source_with_entry(earlier, kernel);
        string_list_add(&done, "%s", kernel);

        struct object *renamed = trace_object(form, call->result.object);
        g_free(renamed->name);
        renamed->name = name_in_source(kernel);
        value_replace(&trace_edit_call(form, i)->arguments[cuModuleGetFunction_name],
                      value_string(renamed->name));
    }
    return text ? with_only(form, index, text) : NULL;
}

static char *source_from_files(const struct trace *trace, uint32_t module)
{
    char *source = NULL;
    for (size_t i = trace->calls.count; !source && i-- > 0;) {
        const char *kernel = kernel_made_by(trace, trace->calls.items[i], module);
        source = kernel ? device_code_of(trace, module, kernel) : NULL;
    }
    return source;
}

static void add_source_forms(GPtrArray *forms, const struct trace *trace, size_t index)
{
    const struct call *load = trace->calls.items[index];
    SCOPED(source) given = program_source(trace, load->result.object);
    g_autofree char *source = g_strdup(given.text) ?: source_from_files(trace, load->result.object);

    struct trace *plain = source ? with_plain_entries(trace, index, source) : NULL;
    if (plain)
        g_ptr_array_add(forms, plain);
    if (given.text)
        g_ptr_array_add(forms, with_only(trace, index, given.text));
}

/* ---- PTX */

/* Takes over the text. */
static struct trace *with_ptx(const struct trace *trace, size_t index, char *ptx)
{
    g_autofree char *text = ptx;
    struct trace *form = with_only(trace, index, NULL);
    trace_edit_call(form, index)->arguments[cuModuleLoadData_image] = value_string(text);
    return form;
}

static void add_ptx_forms(GPtrArray *forms, const struct trace *trace, size_t index)
{
    const struct call *load = trace->calls.items[index];
    g_autofree char *ptx = module_ptx(load);
    if (!ptx)
        return;

    SCOPED(string_list) roots = {0};
    FOR_EACH (call, trace->calls) {
        if (looks_into(*call, load->result.object))
            *list_add(&roots) = value_text(call_value(*call, MEANS_NAME));
    }

    SCOPED(ptx_listing) listing = ptx_listing_read(ptx);
    g_ptr_array_add(forms, with_ptx(trace, index, ptx_for_search(ptx, &roots)));
    g_ptr_array_add(forms, with_ptx(trace, index, ptx_listing_text(&listing)));
}

GPtrArray *cuda_editable_forms(const struct trace *trace, size_t index)
{
    GPtrArray *forms = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    const struct call *load = trace->calls.items[index];
    if (load->id == CALL_cuModuleLoadData && load->status == 0 && load->result.object) {
        add_source_forms(forms, trace, index);
        add_ptx_forms(forms, trace, index);
    }
    return forms;
}
