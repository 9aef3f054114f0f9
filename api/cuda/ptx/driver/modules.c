#include "api/cuda/ptx/driver/modules.h"

#include "api/cuda/binary/fatbin.h"
#include "api/cuda/binary/image.h"
#include "api/cuda/compile/nvrtc.h"
#include "api/cuda/ptx/driver/state.h"
#include "api/cuda/ptx/runtime/allocations.h"
#include "api/cuda/ptx/runtime/settings.h"
#include "api/cuda/ptx/text/parser.h"

enum function_attribute {
    FUNCTION_MOST_THREADS,
    FUNCTION_SHARED,
    FUNCTION_REGISTERS = 4,
    FUNCTION_PTX_VERSION,
    FUNCTION_BINARY_VERSION,
    FUNCTION_MOST_DYNAMIC_SHARED = 8,
};

/* What the thread's next module was compiled from, as the recorder has found out. */
static __thread struct origin {
    const char *source;
    const char *options;
    const char *ptx;
} origin;

EXPORT(ptxModuleSetOrigin, const char *source, const char *options, const char *ptx)
{
    origin = (struct origin){source, options, ptx};
    return 0;
}

/* ---- Variables */

static uint64_t address_named(const struct loaded_module *module, const char *name)
{
    for (size_t i = 0; i < module->text->variables.count; i++) {
        if (module->variables[i] && strcmp(module->text->variables.items[i].name, name) == 0)
            return module->variables[i]->start;
    }

    const struct ptx_function *function = ptx_find_function(module->text, name);
    return function ? FUNCTION_WINDOW + (function - module->text->functions.items) : 0;
}

static uint64_t bits_of(const struct loaded_module *module, const struct ptx_operand *value,
                        const struct ptx_type *type)
{
    if (value->kind == PTX_NAME)
        return (address_named(module, value->name) + value->number) >> 8 * MAX(value->byte - 1, 0);
    if (type->class != CLASS_FLOAT || type->bits == 16 ||
        (value->kind == PTX_FLOAT_BITS && value->is_single == (type->bits == 32)))
        return value->number;

    union {
        uint64_t bits;
        double wide;
        float narrow;
    } given = {value->number}, made = {0};
    double number = value->kind == PTX_INTEGER ? (double)(int64_t)value->number
                    : value->is_single         ? given.narrow
                                               : given.wide;
    if (type->bits == 32)
        made.narrow = (float)number;
    else
        made.wide = number;
    return made.bits;
}

static void initialize(const struct loaded_module *module, const struct ptx_variable *variable,
                       const struct region *region)
{
    size_t size = variable->type ? MIN((size_t)ptx_type_size(variable->type), sizeof(uint64_t)) : 0;
    for (size_t i = 0; size && i < variable->values.count && (i + 1) * size <= region->size; i++) {
        uint64_t bits = bits_of(module, &variable->values.items[i], variable->type);
        memcpy((char *)region->start + i * size, &bits, size);
    }
}

static bool make_variables(struct loaded_module *module)
{
    const struct ptx_variable *variables = module->text->variables.items;
    size_t count = module->text->variables.count;
    module->variables = g_new0(const struct region *, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (variables[i].space == PTX_SHARED)
            continue;

        const struct allocation *allocation =
            allocation_new(0, MAX(variables[i].size, 1), ALLOCATED_FOR_MODULE);
        if (!allocation)
            return false;
        module->variables[i] = &allocation->region;
    }

    for (size_t i = 0; i < count; i++) {
        if (module->variables[i])
            initialize(module, &variables[i], module->variables[i]);
    }
    return true;
}

/* ---- Modules */

static char *ptx_in(const void *image)
{
    const struct fatbin_wrapper *wrapper = image;
    if (strncmp(image, "\177ELF", 4) == 0 || strnlen(image, sizeof(uint32_t)) < sizeof(uint32_t))
        return NULL;

    const struct fatbin_header *fatbin =
        wrapper->magic == FATBIN_WRAPPER_MAGIC ? wrapper->fatbin : image;
    return fatbin->magic == FATBIN_MAGIC
               ? image_ptx((const char *)fatbin, fatbin->header_size + fatbin->size)
               : g_strdup(image);
}

static int find_ptx(const void *image, char **ptx)
{
    struct origin given = origin;
    origin = (struct origin){0};
    *ptx = ptx_in(image) ?: g_strdup(given.ptx);
    if (*ptx)
        return 0;
    if (!given.source)
        return state_lack("has neither PTX nor source for a module");

    g_autofree char *log = NULL;
    return nvrtc_compile(given.source, given.options, ARCHITECTURE, ptx, &log)
               ? state_lack("%s", log)
               : 0;
}

static void kernel_free(void *kernel)
{
    translation_clear(&((struct loaded_kernel *)kernel)->translation);
    g_free(((struct loaded_kernel *)kernel)->told_sites);
    g_free(kernel);
}

EXPORT(cuModuleUnload, struct loaded_module *module)
{
    LOCK_DRIVER;
    if (!module)
        return CODE_CUDA_ERROR_INVALID_HANDLE;

    for (size_t i = 0; i < module->text->variables.count; i++) {
        if (module->variables[i])
            allocation_free(allocation_at(module->variables[i]->start));
    }
    g_hash_table_unref(module->kernels);
    ptx_module_free(module->text);
    g_free(module->variables);
    g_free(module);
    return state_after_waiting();
}

EXPORT(cuModuleLoadData, struct loaded_module **loaded, const void *image)
{
    LOCK_DRIVER;
    g_autofree char *ptx = NULL;
    g_autofree char *problem = NULL;
    int status =
        image ? find_ptx(image, &ptx) ?: state_without_waiting() : CODE_CUDA_ERROR_INVALID_VALUE;
    if (status != 0)
        return status;
    if (!strstr(ptx, ".target"))
        return CODE_CUDA_ERROR_INVALID_IMAGE;

    struct ptx_module *text = ptx_parse(ptx, &problem);
    if (!text)
        return state_lack("cannot read a module: %s", problem);

    struct loaded_module *module = g_new0(struct loaded_module, 1);
    *module =
        (struct loaded_module){text, NULL, g_hash_table_new_full(NULL, NULL, NULL, kernel_free)};
    if (!make_variables(module))
        return cuModuleUnload(module) ?: CODE_CUDA_ERROR_OUT_OF_MEMORY;

    *loaded = module;
    return 0;
}
ALSO(cuModuleLoadData, cuModuleLoadFatBinary)
ALSO(cuModuleLoadData, cuLibraryLoadData)
ALSO(cuModuleUnload, cuLibraryUnload)

/* Of the options, only the sizes of the logs are answers. */
EXPORT(cuModuleLoadDataEx, struct loaded_module **loaded, const void *image, unsigned count,
       const int *options, void **values)
{
    enum {
        INFORMATION_LOG_SIZE = 4,
        ERROR_LOG_SIZE = 6,
    };
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == INFORMATION_LOG_SIZE || options[i] == ERROR_LOG_SIZE)
            values[i] = NULL;
    }
    return cuModuleLoadData(loaded, image);
}

EXPORT(cuModuleLoad, struct loaded_module **loaded, const char *path)
{
    g_autofree char *image = NULL;
    return g_file_get_contents(path, &image, NULL, NULL) ? cuModuleLoadData(loaded, image)
                                                         : CODE_CUDA_ERROR_FILE_NOT_FOUND;
}

EXPORT(cuModuleGetGlobal_v2, uint64_t *address, size_t *size, const struct loaded_module *module,
       const char *name)
{
    LOCK_DRIVER;
    const struct allocation *variable = module ? allocation_at(address_named(module, name)) : NULL;
    if (variable && address)
        *address = variable->region.start;
    if (variable && size)
        *size = variable->size;
    return variable ? 0 : CODE_CUDA_ERROR_NOT_FOUND;
}
ALSO(cuModuleGetGlobal_v2, cuLibraryGetGlobal)

/* ---- Kernels */

EXPORT(cuModuleGetFunction, struct loaded_kernel **kernel, struct loaded_module *module,
       const char *name)
{
    LOCK_DRIVER;
    const struct ptx_function *function = module ? ptx_find_function(module->text, name) : NULL;
    if (!function || !function->is_kernel || !function->is_defined)
        return module ? CODE_CUDA_ERROR_NOT_FOUND : CODE_CUDA_ERROR_INVALID_HANDLE;

    *kernel = g_hash_table_lookup(module->kernels, function);
    if (!*kernel) {
        *kernel = g_new(struct loaded_kernel, 1);
        **kernel = (struct loaded_kernel){
            module, function,
            .translation = ptx_translate(module->text, function, settings_follow_kernel(name))};
        (*kernel)->told_sites = g_new0(bool, (*kernel)->translation.sites.count);
        g_hash_table_insert(module->kernels, (void *)function, *kernel);
    }
    return 0;
}
ALSO(cuModuleGetFunction, cuLibraryGetKernel)

/* A library is a module here, and a kernel a function. */
EXPORT(cuKernelGetFunction, void **same, void *handle)
{
    *same = handle;
    return 0;
}
ALSO(cuKernelGetFunction, cuLibraryGetModule)

size_t kernel_parameter_offset(const struct loaded_kernel *kernel, size_t index)
{
    size_t offset = 0;
    for (size_t i = 0; i <= index && i < kernel->function->parameters.count; i++) {
        const struct ptx_variable *parameter = &kernel->function->parameters.items[i];
        offset = (offset + parameter->alignment - 1) / parameter->alignment * parameter->alignment;
        offset += i < index ? parameter->size : 0;
    }
    return offset;
}

EXPORT(cuFuncGetParamInfo, const struct loaded_kernel *kernel, size_t index, size_t *offset,
       size_t *size)
{
    if (index >= kernel->function->parameters.count)
        return CODE_CUDA_ERROR_INVALID_VALUE;
    *offset = kernel_parameter_offset(kernel, index);
    *size = kernel->function->parameters.items[index].size;
    return 0;
}
ALSO(cuFuncGetParamInfo, cuKernelGetParamInfo)

EXPORT(cuFuncGetAttribute, int *value, enum function_attribute attribute,
       const struct loaded_kernel *kernel)
{
    const int values[] = {
        [FUNCTION_MOST_THREADS] = (int)MIN(kernel->function->most_threads ?: 1024, 1024),
        [FUNCTION_SHARED] = (int)kernel->translation.shared_size,
        [FUNCTION_REGISTERS] = 32,
        [FUNCTION_PTX_VERSION] = ARCHITECTURE,
        [FUNCTION_BINARY_VERSION] = ARCHITECTURE,
        [FUNCTION_MOST_DYNAMIC_SHARED] = kernel->most_dynamic_shared,
    };
    *value = (size_t)attribute < G_N_ELEMENTS(values) ? values[attribute] : 0;
    return 0;
}
ALSO(cuFuncGetAttribute, cuKernelGetAttribute)

EXPORT(cuFuncSetAttribute, struct loaded_kernel *kernel, enum function_attribute attribute,
       int value)
{
    if (!kernel || (attribute == FUNCTION_MOST_DYNAMIC_SHARED &&
                    (value < 0 || value + kernel->translation.shared_size > SHARED_MEMORY_SIZE)))
        return CODE_CUDA_ERROR_INVALID_VALUE;
    if (attribute == FUNCTION_MOST_DYNAMIC_SHARED)
        kernel->most_dynamic_shared = value;
    return 0;
}
