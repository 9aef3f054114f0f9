#include "api/cuda/worker/driver.h"

#include <dlfcn.h>

#include "api/cuda/table/device_description.h"
#include "api/cuda/table/libraries.h"
#include "core/base/files.h"
#include "runner/worker/loaded_script.h"

static word context;
static int device_number;

driver_function *cuda_find_function(const char *name)
{
    static void *driver;
    if (!driver)
        driver = dlopen(g_getenv(CUDA_DRIVER_VARIABLE) ?: CUDA_DRIVER_NAME, RTLD_LAZY);
    return driver ? dlsym(driver, name) : NULL;
}

static void describe_device(GKeyFile *file, int number)
{
    struct cuda_device device = cuda_describe_device(number);
    g_autofree char *group = g_strdup_printf("%d", number);
    g_autofree char *name = g_utf8_make_valid(device.name, -1);
    g_key_file_set_string(file, group, "platform", device.platform);
    g_key_file_set_string(file, group, "platform_version", device.platform_version);
    g_key_file_set_string(file, group, "name", name);
    g_key_file_set_string(file, group, "version", device.version);
    g_key_file_set_string(file, group, "driver_version", device.driver_version);
    g_key_file_set_string(file, group, "type", device.type);
    g_key_file_set_uint64(file, group, "local_memory_size", device.shared_memory);
    g_key_file_set_uint64(file, group, "max_work_group_size", device.most_threads);
    g_key_file_set_uint64(file, group, "max_allocation_size", device.memory);
}

bool cuda_describe(int descriptor)
{
    int count = 0;
    if (DRIVER(cuInit, 0) != 0 || DRIVER(cuDeviceGetCount, &count) != 0)
        return true;

    g_autoptr(GKeyFile) file = g_key_file_new();
    for (int number = 0; number < count; number++)
        describe_device(file, number);

    size_t size = 0;
    g_autofree char *text = g_key_file_to_data(file, &size, NULL);
    AUTO(error) error = descriptor_write_all(descriptor, text, size);
    return !error;
}

bool cuda_open(unsigned index, struct driver *driver)
{
    device_number = (int)index;
    if (DRIVER(cuInit, 0) != 0 || DRIVER(cuDevicePrimaryCtxRetain, &context, index) != 0)
        return false;

    *driver = (struct driver){context, context};
    return true;
}

int cuda_device_number(void)
{
    return device_number;
}

void cuda_enter(void)
{
    static _Thread_local bool has_entered;
    if (!has_entered)
        has_entered = DRIVER(cuCtxSetCurrent, context) == 0;
}

int cuda_tell(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_strlcat(loaded.progress->text, line, sizeof loaded.progress->text);
    g_strlcat(loaded.progress->text, "\n", sizeof loaded.progress->text);
    return status;
}
