/* A module holds no code that the device can run. */
#include <elf.h>

#include "api/cuda/binary/image.h"
#include "api/cuda/rules/own_rules.h"
#include "core/trace/call_text.h"

enum {
    FIRST_WIDE_ABI =
        8, /* from which a cubin has its architecture in the second byte of its flags */
};

static void add_code(struct string_list *codes, bool is_ptx, uint64_t architecture)
{
    g_autofree char *name =
        g_strdup_printf("%s_%" PRIu64, is_ptx ? "PTX for compute" : "sm", architecture);
    if (!string_list_has(codes, name))
        string_list_add(codes, "%s", name);
}

static struct string_list codes_in(const struct value *image)
{
    struct string_list codes = {0};
    size_t size = value_byte_count(image);
    const char *bytes = size ? g_bytes_get_data(image->bytes, NULL) : "";

    struct fatbin_entry entry;
    for (size_t at = 0; fatbin_next(bytes, size, &at, &entry);)
        add_code(&codes, entry.kind == FATBIN_PTX, entry.architecture);

    Elf64_Ehdr header = {0};
    memcpy(&header, bytes, MIN(size, sizeof header));
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0)
        add_code(&codes, false,
                 (uint8_t)(header.e_flags >>
                           (header.e_ident[EI_ABIVERSION] >= FIRST_WIDE_ABI ? CHAR_BIT : 0)));

    g_autofree char *text = codes.count ? NULL : value_text(image);
    const char *target = text ? strstr(text, ".target sm_") : NULL;
    if (target)
        add_code(&codes, true, g_ascii_strtoull(target + strlen(".target sm_"), NULL, 10));
    return codes;
}

/* A library's code is looked at only when a kernel of it is asked for, or launched. */
static const struct call *find_load(const struct diagnosis_context *context)
{
    const struct call *call = context->call;
    if (call->id == CALL_cuModuleLoadData)
        return call;
    return model_object(context->model,
                        call_value(call, MEANS_PROGRAM)->object ?: context->launch.program)
        ->maker;
}

bool rule_no_code(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    int status = call ? call->status : 0;
    bool is_too_new = status == CODE_CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (status != CODE_CUDA_ERROR_NO_BINARY_FOR_GPU && !is_too_new)
        return false;

    const struct call *load = find_load(context);
    SCOPED(string_list) codes =
        load ? codes_in(call_value(load, MEANS_BINARY)) : (struct string_list){0};
    const struct device_info *device = &context->report->device;
    const char *architecture = device->version ?: "its architecture";
    cite_call(context, "The call:", call);

    const char *reason =
        is_too_new
            ? phrase(context, ", and its PTX is from a newer toolkit than the driver, which has %s",
                     device->platform_version ?: "an older one")
            : "";
    return conclude(
        context, SHOWS_VIOLATION,
        "%s returned %s: the module has no code for %s (%s)%s%s%s; build it with -arch=%s.",
        capitalized(context, command_phrase(context, call)), keep(context, status_text(status)),
        architecture, device->name ?: "this device", codes.count ? ", only " : "",
        codes.count ? keep(context, string_list_in_prose(&codes)) : "", reason,
        device->version ?: "native");
}
