#include "api/cuda/export/plan/code.h"

#include "api/cuda/binary/fatbin.h"
#include "api/cuda/binary/module_code.h"
#include "api/cuda/compile/nvrtc.h"
#include "api/cuda/shrink/listing.h"
#include "core/trace/options.h"
#include "export/listing/constants.h"

/* Source that NVRTC compiled may lack the instances of its templates, which its PTX has. */
enum code_form code_form_of(const struct call *load)
{
    if (load->status != 0 && call_value(load, MEANS_BINARY)->bytes)
        return CODE_BINARY;
    if (module_has_ptx(load))
        return CODE_PTX;
    return call_value(load, MEANS_SOURCES)->list.count > 0 ? CODE_SOURCE : CODE_BINARY;
}

static char *source_with_macros(const struct call *load)
{
    g_autofree char *options = value_text(call_value(load, MEANS_OPTIONS));
    SCOPED(string_list) macros = options_macro_arguments(options);
    GString *text = g_string_new(NULL);
    FOR_EACH (macro, macros) {
        g_auto(GStrv) parts = g_strsplit(option_value(*macro), "=", 2);
        if (parts[0] && option_letter(*macro) == 'D')
            g_string_append_printf(text, "#define %s %s\n", parts[0], parts[1] ?: "1");
        else if (parts[0])
            g_string_append_printf(text, "#undef %s\n", parts[0]);
    }

    g_autofree char *source = source_join_strings(call_value(load, MEANS_SOURCES));
    g_string_append_printf(text, "%s\n", g_strchomp(source));
    return g_string_free(text, FALSE);
}

static char *plain_ptx(const struct call *load)
{
    g_autofree char *ptx = module_ptx(load);
    SCOPED(ptx_listing) listing = ptx_listing_read(ptx ?: "");
    return ptx_listing_text(&listing);
}

GBytes *code_of(const struct call *load)
{
    enum code_form form = code_form_of(load);
    if (form != CODE_BINARY) {
        char *text = form == CODE_SOURCE ? source_with_macros(load) : plain_ptx(load);
        return g_bytes_new_take(text, strlen(text));
    }

    GBytes *image = call_value(load, MEANS_BINARY)->bytes;
    if (!image)
        return g_bytes_new("", 0);
    return (load->status == 0 ? image_only_cubin(image) : NULL) ?: g_bytes_ref(image);
}

struct string_list code_options(const struct call *load)
{
    SCOPED(string_list) all = options_of_call(load);
    struct string_list options = {0};
    FOR_EACH (option, all) {
        if (g_regex_match_simple("^" SHAPING_OPTIONS "\\z", *option, G_REGEX_RAW, 0) &&
            code_form_of(load) == CODE_SOURCE)
            string_list_add(&options, "%s", *option);
    }
    return options;
}

static bool is_at_fault(const struct listing *listing, const struct call *load)
{
    const struct call *fault = trace_call(listing->trace, listing->fault->call_number);
    uint32_t kernel = fault ? call_value(fault, MEANS_KERNEL)->object : 0;
    return !kernel || model_object(listing->model, kernel)->parent == load->result.object;
}

const char *code_file(struct listing *listing, const struct call *load)
{
    if (!is_at_fault(listing, load))
        return NULL;

    g_autoptr(GBytes) code = code_of(load);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(code, &size);
    bool is_cubin = size > strlen(CUBIN_MAGIC) && g_str_has_prefix(bytes, CUBIN_MAGIC);
    return constant_module_file(listing, code, is_cubin ? "cubin" : "fatbin");
}

size_t code_parameter_alignment(const struct listing *listing, const struct call *launch,
                                size_t index)
{
    const struct object_facts *kernel =
        model_object(listing->model, call_value(launch, MEANS_KERNEL)->object);
    const struct call *load = model_object(listing->model, kernel->parent)->maker;
    g_autofree char *ptx = load ? module_ptx(load) : NULL;
    g_autofree char *symbol = ptx ? value_text(call_value(kernel->maker, MEANS_NAME)) : NULL;
    if (!symbol)
        return 0;

    g_autofree char *name = g_strdup_printf(" .b8 %s_param_%zu[", symbol, index);
    const char *digits = strstr(ptx, name);
    while (digits && digits > ptx && g_ascii_isdigit(digits[-1]))
        digits--;
    return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
}
