#include "api/opencl/worker/driver.h"

#include "api/opencl/table/types.h"
#include "core/base/files.h"

enum {
    MOST_DEVICES = 64
};

static cl_uint list_devices(cl_platform_id *platform, cl_device_id devices[MOST_DEVICES])
{
    cl_uint count = 0;
    if (clGetPlatformIDs(1, platform, &count) != CL_SUCCESS || count == 0)
        return 0;
    if (clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count) != CL_SUCCESS)
        return 0;
    return MIN(count, MOST_DEVICES);
}

bool driver_open(unsigned index, struct driver *driver)
{
    cl_platform_id platform = NULL;
    cl_device_id devices[MOST_DEVICES];
    if (index >= list_devices(&platform, devices))
        return false;

    *driver = (struct driver){(word)platform, (word)devices[index]};
    return true;
}

void *driver_find_extension(const struct driver *driver, const char *name)
{
    /* A driver of OpenCL 1.1 has no function to ask, and no such extension. */
    char version[sizeof "OpenCL 1.1" + 1024] = "";
    cl_platform_id platform = (cl_platform_id)driver->platform;
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    bool is_old =
        g_str_has_prefix(version, "OpenCL 1.0") || g_str_has_prefix(version, "OpenCL 1.1");
    return is_old ? NULL : clGetExtensionFunctionAddressForPlatform(platform, name);
}

/* Its objects are kept: some drivers unload their compiler with the last context. */
bool driver_warm_up(const struct driver *driver)
{
    const char *source = "kernel void warm_up(global float *x) { x[get_global_id(0)] = sin(*x); }";
    cl_device_id device = (cl_device_id)driver->device;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (!context)
        return false;

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return program && clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS;
}

/* ---- Describing */

struct description {
    GKeyFile *file;
    const char *group;
    cl_platform_id platform;
    cl_device_id device;
};

static void add_text(const struct description *description, const char *key, cl_uint name,
                     bool of_platform)
{
    enum {
        LONGEST_ANSWER = 32 << 10
    };
    char text[LONGEST_ANSWER] = "";
    if (of_platform)
        clGetPlatformInfo(description->platform, name, sizeof text - 1, text, NULL);
    else
        clGetDeviceInfo(description->device, name, sizeof text - 1, text, NULL);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_key_file_set_string(description->file, description->group, key, g_strstrip(valid));
}

/* Zero where the driver does not know the question. */
static uint64_t ask_number(cl_device_id device, cl_device_info name)
{
    union {
        cl_uint narrow;
        cl_ulong wide;
    } answer = {.wide = 0};
    size_t size = 0;
    if (clGetDeviceInfo(device, name, sizeof answer, &answer, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof answer.narrow ? answer.narrow : answer.wide;
}

static void add_number(const struct description *description, const char *key, cl_uint name)
{
    g_key_file_set_uint64(description->file, description->group, key,
                          ask_number(description->device, name));
}

static const char *type_of(cl_device_id device)
{
    cl_device_type type = ask_number(device, CL_DEVICE_TYPE);
    if (type & CL_DEVICE_TYPE_CPU)
        return "cpu";
    return type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
}

static void add_features(const struct description *description)
{
    static const struct {
        const char *name;
        cl_device_info question;
        uint64_t bits;
    } features[] = {
        {"images", CL_DEVICE_IMAGE_SUPPORT, UINT64_MAX},
        {"svm", CL_DEVICE_SVM_CAPABILITIES, UINT64_MAX},
        {"fine-grained svm", CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
        {"pipes", CL_DEVICE_MAX_PIPE_ARGS, UINT64_MAX},
        {"sub-devices", CL_DEVICE_PARTITION_MAX_SUB_DEVICES, UINT64_MAX},
    };

    cl_device_id device = description->device;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (ask_number(device, features[i].question) & features[i].bits)
            g_string_append_printf(names, "%s;", features[i].name);
    }

    size_t il_length = 0;
    clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, 0, NULL, &il_length);
    if (il_length > 1)
        g_string_append(names, "il;");
    g_key_file_set_value(description->file, description->group, "features", names->str);
}

static void describe_device(const struct description *description)
{
    add_text(description, "platform", CL_PLATFORM_NAME, true);
    add_text(description, "platform_version", CL_PLATFORM_VERSION, true);
    add_text(description, "name", CL_DEVICE_NAME, false);
    add_text(description, "version", CL_DEVICE_VERSION, false);
    add_text(description, "driver_version", CL_DRIVER_VERSION, false);
    add_text(description, "extensions", CL_DEVICE_EXTENSIONS, false);
    add_number(description, "local_memory_size", CL_DEVICE_LOCAL_MEM_SIZE);
    add_number(description, "max_work_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE);
    add_number(description, "max_allocation_size", CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    add_features(description);
    g_key_file_set_string(description->file, description->group, "type",
                          type_of(description->device));
}

bool driver_describe(int descriptor)
{
    cl_platform_id platform = NULL;
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = list_devices(&platform, devices);

    g_autoptr(GKeyFile) file = g_key_file_new();
    for (cl_uint i = 0; i < count; i++) {
        g_autofree char *group = g_strdup_printf("device %u", i);
        describe_device(&(struct description){file, group, platform, devices[i]});
    }

    size_t size = 0;
    g_autofree char *text = g_key_file_to_data(file, &size, NULL);
    AUTO(error) error = descriptor_write_all(descriptor, text, size);
    return !error;
}
