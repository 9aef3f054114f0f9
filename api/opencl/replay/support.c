#include "api/opencl/replay/support.h"

#include "api/opencl/table/types.h"

int device_api_version(const struct device *device)
{
    const char *text = device->info.platform_version;
    if (!text || !g_str_has_prefix(text, "OpenCL "))
        return 100;

    char *end = NULL;
    long major = strtol(text + strlen("OpenCL "), &end, 10);
    long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return (int)(100 * CLAMP(major, 1, 9) + 10 * CLAMP(minor, 0, 9));
}

static const char *feature_of(const struct call *call)
{
    switch (call->id) {
    case CALL_clSVMAlloc:
        return call->arguments[clSVMAlloc_flags].number & CL_MEM_SVM_FINE_GRAIN_BUFFER
                   ? "fine-grained svm"
                   : "svm";
    case CALL_clSetKernelArgSVMPointer:
        return "svm";
    case CALL_clCreateImage:
    case CALL_clCreateImage2D:
    case CALL_clCreateImage3D:
    case CALL_clCreateImageWithProperties:
    case CALL_clCreateSampler:
    case CALL_clCreateSamplerWithProperties:
        return "images";
    case CALL_clCreatePipe:
        return "pipes";
    case CALL_clCreateProgramWithIL:
        return "il";
    case CALL_clCreateSubDevices:
        return "sub-devices";
    default:
        return NULL;
    }
}

char *device_lacks_call(const struct device *device, const struct call *call)
{
    enum {
        UNIVERSAL_VERSION = 110
    };
    const struct api_call *api = call_api(call);
    if ((call->id == CALL_hostForeignCall && call->result.object) ||
        call_may_set_arguments_unseen(call)) {
        g_autofree char *name = value_text(&call->arguments[hostForeignCall_name]);
        return g_strdup_printf("needs %s, which cannot be replayed", name ? name : "an extension");
    }

    const char *feature = call->status == CL_SUCCESS ? feature_of(call) : NULL;
    if (feature && !string_list_has(&device->features, feature))
        return g_strdup_printf("the device has no %s, which %s needs", feature, api->name);
    if (api->version > UNIVERSAL_VERSION && api->version > device_api_version(device))
        return g_strdup_printf("%s needs OpenCL %d.%d", api->name, api->version / 100,
                               api->version / 10 % 10);
    return NULL;
}

bool device_has_extension(const struct device *device, const char *name)
{
    g_auto(GStrv) names = g_strsplit(device->info.extensions ?: "", " ", -1);
    return g_strv_contains((const char *const *)names, name);
}

static char *lacks_for_build(const struct device *device, const char *log)
{
    g_autoptr(GRegex) named =
        g_regex_new("(?:requires |unsupported OpenCL extension '|unknown OpenCL extension ')"
                    "(cl_\\w+|__opencl_c_\\w+)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(named, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *extension = g_match_info_fetch(match, 1);
        if (!device_has_extension(device, extension))
            return g_strdup_printf("the device has no %s", extension);
    }

    if (g_regex_match_simple("(invalid|unsupported|not support).*cl-std|cl-std.*not support", log,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return g_strdup("the device lacks the version of OpenCL C that -cl-std asks for");
    return NULL;
}

static bool group_is_too_large(const struct device *device, const struct call *call)
{
    double items = 1;
    FOR_EACH (size, call_value(call, MEANS_GROUP)->list)
        items *= (double)size->number;
    return items > (double)device->info.max_work_group_size;
}

char *device_lacks_after(const struct device *device, const struct call *call, int status,
                         const char *build_log)
{
    const char *lacking = NULL;
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
        lacking = "the image's format";
    if (status == CL_INVALID_QUEUE_PROPERTIES)
        lacking = "queues of this kind";
    if (status == CL_COMPILER_NOT_AVAILABLE || status == CL_LINKER_NOT_AVAILABLE)
        lacking = "a compiler";
    if (call->ended && status == CL_INVALID_BINARY)
        lacking = "support for this program binary";
    if (call->ended && call->id == CALL_clCreateSubDevices)
        lacking = "this partition";
    if (call->ended && call->id == CALL_clCreateProgramWithBuiltInKernels)
        lacking = "these built-in kernels";
    if (status == CL_INVALID_BUFFER_SIZE &&
        call_argument(call, "size")->number > device->info.max_allocation_size)
        lacking = "room for a buffer of this size";
    if ((status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) &&
        group_is_too_large(device, call))
        lacking = "work-groups of this size";

    if (lacking)
        return g_strdup_printf("the device lacks %s", lacking);
    return build_log && call_has(call, EFFECT_BUILD) ? lacks_for_build(device, build_log) : NULL;
}
