#include "api/cuda/replay/replay.h"

#include "api/cuda/binary/module_code.h"
#include "api/cuda/replay/drivers.h"
#include "api/cuda/replay/dumps.h"
#include "api/cuda/table/calls.h"
#include "api/cuda/table/libraries.h"
#include "runner/script/operands.h"

enum {
    LONGEST_LACK = 200
};

static const char *const inherited_settings[] = {"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES",
                                                 "CUDA_DEVICE_ORDER", NULL};
static const char *const cache_settings[] = {"XDG_CACHE_HOME", "CUDA_CACHE_PATH", NULL};

/* A child cannot use its parent's context, which is what a replay that forks is to show. */
static const char *fork_setting(G_GNUC_UNUSED const struct device *device)
{
    return NULL;
}

static const char *const *one_thread_settings(G_GNUC_UNUSED const struct device *device)
{
    return NULL;
}

static char *thread_command(const uint64_t *block, const uint64_t *thread)
{
    return g_strdup_printf("cuda block (%u,%u,%u) thread (%u,%u,%u)", (unsigned)block[0],
                           (unsigned)block[1], (unsigned)block[2], (unsigned)thread[0],
                           (unsigned)thread[1], (unsigned)thread[2]);
}

static const struct kernel_debugger *debugger(const struct device *device)
{
    static const struct kernel_debugger on_ptx = {"gdb", PTX_DEBUG_VARIABLE "=1",
                                                  "tbreak " PTX_DEBUGGED_KERNEL, false, NULL};
    static const struct kernel_debugger on_gpu = {
        "cuda-gdb", NULL, "set cuda break_on_launch application", true, thread_command};
    return device_is_processor(device) ? &on_ptx : &on_gpu;
}

/* ---- Scripts */

/* The worker loads the first that it can of image, source and PTX. */
static struct call *adapt_load(struct script_builder *builder, const struct call *call)
{
    struct call *load = call_copy(call);
    struct value *arguments = load->arguments;
    struct value *image = &arguments[cuModuleLoadData_image];
    g_autofree char *own = value_text(&arguments[cuModuleLoadData_options]);
    g_autofree char *added = builder_build_options(builder);
    g_autofree char *options = g_strjoin(" ", own ?: "", added, NULL);
    value_replace(&arguments[cuModuleLoadData_options], value_string(options));

    if (call->status != 0 && image->bytes) {
        value_clear(&arguments[cuModuleLoadData_source]);
        value_clear(&arguments[cuModuleLoadData_ptx]);
    } else if (device_is_processor(builder->device) && image->bytes) {
        g_autofree char *ptx = module_ptx(call);
        value_replace(&arguments[cuModuleLoadData_ptx], value_string(ptx));
        value_clear(image);
    } else if (added && arguments[cuModuleLoadData_source].list.count > 0) {
        value_clear(image);
    }
    return load;
}

/* Memory whose contents were not kept may be many gigabytes, which need no zeros from the host. */
static struct call *adapt_copy(const struct call *call)
{
    const struct value *from = call_value(call, MEANS_FROM);
    if (call->status != 0 || from->exactness != DATA_MISSING || from->bytes ||
        from->kind != VALUE_POINTER)
        return NULL;

    struct call *fill = call_new(CALL_cuMemset);
    fill->arguments[cuMemset_stream] = value_copy(call_value(call, MEANS_QUEUE));
    fill->arguments[cuMemset_to] = value_copy(call_value(call, MEANS_TO));
    fill->arguments[cuMemset_size] =
        value_number(call->restores ? 0 : call_value(call, MEANS_SIZE)->number);
    fill->arguments[cuMemset_pattern] = value_bytes("", 1);
    fill->arguments[cuMemset_pattern_size] = value_number(1);
    return fill;
}

static struct call *adapt(struct script_builder *builder, const struct call *call)
{
    if (call->id == CALL_cuModuleLoadData)
        return adapt_load(builder, call);
    return call->id == CALL_cuMemcpy ? adapt_copy(call) : NULL;
}

/* Their number and then their sizes come before the pointers that the driver is given. */
static struct operand put_arguments(struct script_builder *builder, const struct value *arguments)
{
    size_t count = arguments->list.count;
    g_autofree uint64_t *words = g_new0(uint64_t, 1 + 2 * count);
    words[0] = count;
    for (size_t i = 0; i < count; i++) {
        const struct value *item = value_item(arguments, i);
        words[1 + i] = item->kind == VALUE_BYTES ? value_byte_count(item) : sizeof(uint64_t);
    }

    struct operand array = script_put(&builder->script, words, (1 + 2 * count) * sizeof *words, 0);
    for (size_t i = 0; i < count; i++) {
        const struct value *item = value_item(arguments, i);
        struct operand place = item->kind == VALUE_BYTES
                                   ? operands_put_bytes(builder, item, words[1 + i])
                                   : script_put(&builder->script, NULL, 0, sizeof *words);
        if (item->kind != VALUE_BYTES)
            ADD_HELPER(builder, ACTION_STORE, place, operands_word(builder, item));
        ADD_HELPER(builder, ACTION_STORE, operand_plus(array, (1 + count + i) * sizeof *words),
                   place);
    }
    return array;
}

/* Guarded memory ends with a page that has no neighbour, so that a GPU faults just past it. */
static uint64_t address_for(const struct script_builder *builder, const struct object *memory)
{
    static const uint64_t lonely_pages = 0x600000000000;
    static const uint64_t spacing = (uint64_t)1 << 36;
    return memory->guarded && !device_is_processor(builder->device)
               ? lonely_pages + (uint8_t)memory->id * spacing - memory->size
               : memory->address;
}

static bool put_argument(struct script_builder *builder, const struct call *call, int position,
                         struct operand *operand)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    const struct object *made = trace_object(builder->trace, call->result.object);
    if (parameter->role == ROLE_LAUNCH_ARGUMENTS)
        *operand = put_arguments(builder, &call->arguments[position]);
    else if (parameter->meaning == MEANS_BINARY)
        *operand = operands_word(builder, &call->arguments[position]);
    else if (parameter->role == ROLE_OUTPUT)
        *operand = operand_number(made ? address_for(builder, made) : 0);
    else
        return false;
    return true;
}

static void copy_memory(struct script_builder *builder, const struct script_object *memory,
                        G_GNUC_UNUSED const struct script_object *queue,
                        enum copy_direction direction, const struct operand *host)
{
    struct operand device = operand_slot(memory->slot);
    script_add_step(&builder->script, &builder->origin, CALL_cuCtxSynchronize, NULL, 0);
    ADD_HELPER(builder, CALL_cuMemcpy, operand_number(STREAM_LEGACY), operand_number(true),
               direction == COPY_TO_HOST ? *host : device,
               direction == COPY_TO_HOST ? device : *host, operand_number(memory->object->size));
}

/* ---- Failures */

static char *lacks_before(G_GNUC_UNUSED const struct device *device,
                          G_GNUC_UNUSED const struct call *call)
{
    return NULL;
}

/* The worker and `ptx` say in the log what they lack. */
static char *lacks_after(G_GNUC_UNUSED const struct device *device, const struct call *call,
                         int status, const char *log)
{
    if (status == CODE_CUDA_ERROR_OUT_OF_MEMORY && call->status == 0)
        return g_strdup("needs more memory than the device has free");
    if (status != CODE_CUDA_ERROR_NOT_SUPPORTED && status != CODE_CUDA_ERROR_NO_BINARY_FOR_GPU)
        return NULL;
    if (call->status == status)
        return NULL;
    return log ? g_strndup(log, MIN(strcspn(log, "\n"), LONGEST_LACK))
               : g_strdup_printf("lacks %s", call_api(call)->name);
}

static bool is_device_fault(G_GNUC_UNUSED const struct script_builder *builder,
                            G_GNUC_UNUSED const struct call *call, int status)
{
    return cuda_status_is_sticky(status);
}

const struct api_replay cuda_replay = {
    .find_drivers = cuda_find_drivers,
    .select_driver = cuda_select_driver,
    .can_choose_for_programs = true,
    .inherited_settings = inherited_settings,
    .cache_settings = cache_settings,
    .fork_setting = fork_setting,
    .one_thread_settings = one_thread_settings,
    .debug_info_option = "-lineinfo",
    .unoptimized_option = "-G",
    .debugger = debugger,

    .adapt = adapt,
    .put_argument = put_argument,
    .finish_queue = CALL_cuStreamSynchronize,
    .copy_memory = copy_memory,

    .dump_settings = cuda_dump_settings,
    .describe_dump = cuda_describe_dump,

    .lacks_before = lacks_before,
    .lacks_after = lacks_after,
    .is_device_fault = is_device_fault,
};
