#include "api/cuda/export/python/calls.h"

#include <inttypes.h>

#include "api/cuda/export/plan/arguments.h"
#include "api/cuda/export/plan/calls.h"
#include "api/cuda/export/plan/code.h"
#include "api/cuda/table/calls.h"
#include "export/listing/constants.h"

/* Gives the statements, or NULL for none. */
typedef const char *call_writer(struct listing *listing, const struct call *call);

static const char *name_of(struct listing *listing, const struct value *object)
{
    const struct variable *variable = made_variable(listing, object);
    return variable ? variable->name
                    : python_refuse(listing, "an object whose making was not recorded");
}

static const char *assignment(struct listing *listing, const struct value *made,
                              const char *expression)
{
    struct variable *variable = variable_of(&listing->variables, made->object);
    if (!variable)
        return expression;

    listing_assign(listing, variable);
    return listing_format(listing, "%s = %s", variable->name, expression);
}

const char *cuda_python_address(struct listing *listing, const struct value *pointer)
{
    if (!pointer->object)
        return listing_format(listing, "%#" PRIx64, pointer->number);

    const char *start =
        listing_format(listing, pointer_is_on_host(listing, pointer) ? "%s.ctypes.data" : "int(%s)",
                       name_of(listing, pointer));
    return pointer->number ? listing_format(listing, "%s + %s", start,
                                            listing_counter(listing, pointer->number))
                           : start;
}

/* The name of what cuda.mem_alloc() gave, which PyCUDA takes for its start; or NULL. */
static const char *plain_allocation(const struct listing *listing, const struct value *pointer)
{
    const struct variable *memory = made_variable(listing, pointer);
    bool is_plain = memory && memory->facts->maker && !memory->object->guarded &&
                    memory->facts->maker->id != CALL_cuModuleGetGlobal;
    return is_plain && pointer->number == 0 ? memory->name : NULL;
}

static const char *on_device(struct listing *listing, const struct value *pointer)
{
    return plain_allocation(listing, pointer) ?: cuda_python_address(listing, pointer);
}

static const char *stream_of(const struct listing *listing, const struct call *call)
{
    return call_stream(listing, call) ? call_stream(listing, call)->name : "None";
}

/* ---- Contexts, streams and events */

static const char *wait_for_work(struct listing *listing, const struct call *call)
{
    const struct variable *stream = call_stream(listing, call);
    return listing_format(listing, "%s.synchronize()", stream ? stream->name : "context");
}

static const char *set_limit(struct listing *listing, const struct call *call)
{
    return listing_format(listing, "context.set_limit(cuda.limit(%u), %" PRIu64 ")",
                          (unsigned)call->arguments[cuCtxSetLimit_limit].number,
                          call->arguments[cuCtxSetLimit_value].number);
}

static const char *create_stream(struct listing *listing, const struct call *call)
{
    return assignment(listing, &call->result,
                      call->arguments[cuStreamCreate_flags].number
                          ? "cuda.Stream(1)  # CU_STREAM_NON_BLOCKING"
                          : "cuda.Stream()");
}

static const char *record_event(struct listing *listing, const struct call *call)
{
    return assignment(listing, call_value(call, MEANS_NEW_EVENT),
                      listing_format(listing, "cuda.Event().record(%s)", stream_of(listing, call)));
}

/* PyCUDA has no object for the default stream, so there the host waits. */
static const char *await_event(struct listing *listing, const struct call *call)
{
    const struct variable *event =
        made_variable(listing, value_item(call_value(call, MEANS_WAIT_LIST), 0));
    if (event && call_stream(listing, call))
        return listing_format(listing, "%s.wait_for_event(%s)", stream_of(listing, call),
                              event->name);
    return event ? listing_format(listing, "%s.synchronize()", event->name) : NULL;
}

/* ---- Memory */

static const char *allocate(struct listing *listing, const struct call *call)
{
    const struct object *made = trace_object(listing->trace, call->result.object);
    bool is_guarded = made && made->guarded;
    if (is_guarded)
        listing->needs |= NEEDS_GUARDED_MEMORY | PYTHON_CTYPES;
    return assignment(
        listing, &call->result,
        listing_format(listing, "%s(%s)", is_guarded ? "BeforeGuardPage" : "cuda.mem_alloc",
                       listing_counter(listing, call_value(call, MEANS_SIZE)->number)));
}

static const char *free_memory(struct listing *listing, const struct call *call)
{
    if (listing_is_rejected(listing, call))
        return python_refuse(listing, "a free of what is no allocation");
    return listing_format(listing, "%s.free()", name_of(listing, call_value(call, MEANS_MEMORY)));
}

static const char *side_of(struct listing *listing, const struct value *pointer)
{
    return pointer_is_on_host(listing, pointer)
               ? python_array(listing, variable_of(&listing->variables, pointer->object), pointer)
               : on_device(listing, pointer);
}

/* `to` and `from` are the call's own pointers, or a row of each. */
static const char *copy_bytes(struct listing *listing, const struct call *call, const char *to,
                              const char *from, uint64_t size)
{
    char source = pointer_is_on_host(listing, call_value(call, MEANS_FROM)) ? 'h' : 'd';
    char target = pointer_is_on_host(listing, call_value(call, MEANS_TO)) ? 'h' : 'd';
    const struct variable *stream = call_stream(listing, call);
    return listing_format(listing, "cuda.memcpy_%cto%c%s(%s, %s%s%s%s)", source, target,
                          stream ? "_async" : "", to, from,
                          source == target ? listing_format(listing, ", %" PRIu64, size) : "",
                          stream ? ", " : "", stream ? stream->name : "");
}

static const char *with_wait(struct listing *listing, const struct call *call, const char *copy)
{
    return call_blocks(call) && call_stream(listing, call)
               ? listing_format(listing, "%s\n%s", copy, wait_for_work(listing, call))
               : copy;
}

static const char *copy(struct listing *listing, const struct call *call)
{
    return with_wait(listing, call,
                     copy_bytes(listing, call, side_of(listing, call_value(call, MEANS_TO)),
                                side_of(listing, call_value(call, MEANS_FROM)),
                                call_value(call, MEANS_SIZE)->number));
}

static const char *row_of(struct listing *listing, const struct value *pointer, uint64_t width,
                          uint64_t pitch, uint64_t slice)
{
    const char *offset = listing_format(listing, "y * %" PRIu64 " + z * %" PRIu64, pitch, slice);
    if (!pointer_is_on_host(listing, pointer))
        return listing_format(listing, "%s + %s", cuda_python_address(listing, pointer), offset);
    return listing_format(listing, "%s.view(np.uint8)[%s:][:%" PRIu64 "]",
                          side_of(listing, pointer), offset, width);
}

static const char *copy_rows(struct listing *listing, const struct call *call)
{
    struct rows rows = rows_of(call);
    const char *row = copy_bytes(
        listing, call,
        row_of(listing, call_value(call, MEANS_TO), rows.width, rows.to_pitch, rows.to_slice),
        row_of(listing, call_value(call, MEANS_FROM), rows.width, rows.from_pitch, rows.from_slice),
        rows.width);
    return with_wait(listing, call,
                     listing_format(listing,
                                    "for z, y in np.ndindex(%" PRIu64 ", %" PRIu64 "):\n    %s",
                                    rows.depth, rows.height, row));
}

static const char *fill(struct listing *listing, const struct call *call)
{
    unsigned size = 0;
    uint32_t pattern = fill_pattern(call, &size);
    return listing_format(listing, "cuda.memset_d%u_async(%s, %#x, %" PRIu64 ", %s)",
                          CHAR_BIT * size, on_device(listing, call_value(call, MEANS_TO)), pattern,
                          call_value(call, MEANS_SIZE)->number / size, stream_of(listing, call));
}

static const char *fill_rows(struct listing *listing, const struct call *call)
{
    unsigned size = 0;
    uint32_t pattern = fill_pattern(call, &size);
    struct rows rows = rows_of(call);
    return listing_format(
        listing, "cuda.memset_d2d%u_async(%s, %" PRIu64 ", %#x, %" PRIu64 ", %" PRIu64 ", %s)",
        CHAR_BIT * size, on_device(listing, call_value(call, MEANS_TO)), rows.to_pitch, pattern,
        rows.width / size, rows.height, stream_of(listing, call));
}

/* ---- Modules */

static const char *compilation(struct listing *listing, const struct call *load, GBytes *source)
{
    SCOPED(string_list) options = code_options(load);
    SCOPED(string_list) quoted = {0};
    FOR_EACH (option, options)
        string_list_add(&quoted, "\"%s\"", *option);

    listing->needs |= NEEDS_COMPILER;
    return listing_format(
        listing, "SourceModule(%s, no_extern_c=True%s)", python_string(listing, "source", source),
        quoted.count ? listing_format(listing, ", options=[%s]", listing_join(listing, &quoted))
                     : "");
}

static const char *image_of(struct listing *listing, const struct call *load, GBytes *code)
{
    if (code_form_of(load) == CODE_PTX)
        return listing_format(listing, "%s.encode()", python_string(listing, "ptx", code));

    const char *file = code_file(listing, load);
    if (file) {
        listing->needs |= PYTHON_PATHS;
        return listing_format(listing, "pathlib.Path(__file__).with_name(\"%s\").read_bytes()",
                              file);
    }

    struct elements bytes = elements_of(unsigned_type(1), code);
    return python_numbers(listing, "binary", &bytes, code);
}

static const char *load_module(struct listing *listing, const struct call *call)
{
    g_autoptr(GBytes) code = code_of(call);
    return assignment(listing, &call->result,
                      code_form_of(call) == CODE_SOURCE
                          ? compilation(listing, call, code)
                          : listing_format(listing, "cuda.module_from_buffer(%s)",
                                           image_of(listing, call, code)));
}

static const char *find_in_module(struct listing *listing, const struct call *call)
{
    return assignment(
        listing, &call->result,
        listing_format(listing,
                       call->id == CALL_cuModuleGetGlobal ? "%s.get_global(%s)[0]"
                                                          : "%s.get_function(%s)",
                       name_of(listing, call_value(call, MEANS_PROGRAM)),
                       python_string(listing, "symbol", call_value(call, MEANS_NAME)->bytes)));
}

static const char *set_attribute(struct listing *listing, const struct call *call)
{
    return listing_format(listing, "%s.set_attribute(cuda.function_attribute(%u), %d)",
                          name_of(listing, call_value(call, MEANS_KERNEL)),
                          (unsigned)call->arguments[cuFuncSetAttribute_attribute].number,
                          (int)call->arguments[cuFuncSetAttribute_value].number);
}

/* ---- Launches */

static const char *struct_text(struct listing *listing, const struct planned_argument *argument)
{
    SCOPED(string_list) words = {0};
    for (size_t i = 0; i < argument->elements.count; i++) {
        struct value address = argument_address(listing, argument, i);
        string_list_add(&words, "%s",
                        address.object ? cuda_python_address(listing, &address)
                                       : listing_number(listing, &argument->elements, i));
    }
    return listing_format(listing, "np.array([%s], %s)", listing_join(listing, &words),
                          python_number_type(listing, &argument->elements.type));
}

static const char *argument_text(struct listing *listing, const struct planned_argument *argument)
{
    if (argument->form == ARGUMENT_ADDRESS)
        return plain_allocation(listing, argument->value)
                   ?: listing_format(listing, "np.uintp(%s)",
                                     cuda_python_address(listing, argument->value));
    if (argument->form == ARGUMENT_NUMBER && argument->alignment == argument->size)
        return python_numbers(listing, "values", &argument->elements, argument->value->bytes);
    return struct_text(listing, argument);
}

/* PyCUDA aligns numbers and addresses, but puts an array's bytes right after the last argument. */
static void add_arguments(struct listing *listing, const struct call *launch,
                          struct string_list *texts)
{
    size_t offset = 0;
    for (size_t i = 0; i < call_value(launch, MEANS_ARGUMENTS)->list.count; i++) {
        struct planned_argument argument = argument_plan(listing, launch, i);
        const char *text = argument_text(listing, &argument);
        size_t padding = (argument.alignment - offset % argument.alignment) % argument.alignment;
        if (padding > 0 && g_str_has_prefix(text, "np.array("))
            string_list_add(texts, "np.zeros(%zu, np.uint8)", padding);

        string_list_add(texts, "%s", text);
        offset += padding + argument.size;
    }
}

static void add_triple(struct listing *listing, struct string_list *texts, const char *name,
                       const struct value *sides)
{
    string_list_add(texts, "%s=(%s, %s, %s)", name,
                    listing_counter(listing, value_item(sides, 0)->number),
                    listing_counter(listing, value_item(sides, 1)->number),
                    listing_counter(listing, value_item(sides, 2)->number));
}

static const char *launch(struct listing *listing, const struct call *call)
{
    if (call->arguments[cuLaunchKernel_cooperative].number ||
        call->arguments[cuLaunchKernel_cluster].list.count > 0)
        return python_refuse(listing, "a cooperative launch, or one with clusters");

    SCOPED(string_list) texts = {0};
    add_arguments(listing, call, &texts);
    add_triple(listing, &texts, "grid", call_value(call, MEANS_GROUP_COUNT));
    add_triple(listing, &texts, "block", call_value(call, MEANS_GROUP));
    if (call->arguments[cuLaunchKernel_shared].number)
        string_list_add(&texts, "shared=%" PRIu64, call->arguments[cuLaunchKernel_shared].number);
    if (call_stream(listing, call))
        string_list_add(&texts, "stream=%s", stream_of(listing, call));
    return listing_format(listing, "%s(%s)", name_of(listing, call_value(call, MEANS_KERNEL)),
                          listing_join(listing, &texts));
}

/* A module goes when Python drops it. */
static const char *leave_to_python(G_GNUC_UNUSED struct listing *listing,
                                   G_GNUC_UNUSED const struct call *call)
{
    return NULL;
}

static call_writer *const writers[AFTER_CUDA_CALLS] = {
    [CALL_cuCtxDestroy] = wait_for_work,
    [CALL_cuCtxSetLimit] = set_limit,
    [CALL_cuCtxSynchronize] = wait_for_work,
    [CALL_cuStreamCreate] = create_stream,
    [CALL_cuStreamDestroy] = wait_for_work,
    [CALL_cuStreamSynchronize] = wait_for_work,
    [CALL_cuEventRecord] = record_event,
    [CALL_cuStreamWaitEvent] = await_event,
    [CALL_cuEventSynchronize] = await_event,
    [CALL_cuMemAlloc] = allocate,
    [CALL_cuMemAllocAsync] = allocate,
    [CALL_cuMemAllocManaged] = allocate,
    [CALL_cuMemHostAlloc] = allocate,
    [CALL_cuMemMap] = allocate,
    [CALL_cuMemFree] = free_memory,
    [CALL_cuMemFreeAsync] = free_memory,
    [CALL_cuMemcpy] = copy,
    [CALL_cuMemcpy3D] = copy_rows,
    [CALL_cuMemset] = fill,
    [CALL_cuMemset2D] = fill_rows,
    [CALL_cuModuleLoadData] = load_module,
    [CALL_cuModuleUnload] = leave_to_python,
    [CALL_cuModuleGetFunction] = find_in_module,
    [CALL_cuModuleGetGlobal] = find_in_module,
    [CALL_cuFuncSetAttribute] = set_attribute,
    [CALL_cuLaunchKernel] = launch,
};

static void write_rejected(struct listing *listing, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    listing->needs |= PYTHON_ABORT;
    listing_line(listing, "try:");
    for (char **line = lines; *line; line++)
        listing_line(listing, "    %s", *line);
    listing_line(listing, "except cuda.Error as error:");
    listing_line(listing, "    print(error, file=sys.stderr)");
    listing_line(listing, "    os.abort()  # as the application did");
}

void cuda_python_write_call(struct listing *listing, const struct call *call)
{
    if (call_is_idle(listing, call))
        return;

    const char *text = writers[call->id]
                           ? writers[call->id](listing, call)
                           : python_refuse(listing, listing_format(listing, "this call of %s",
                                                                   call_api(call)->name));
    if (text && listing_is_rejected(listing, call))
        write_rejected(listing, text);
    else if (text)
        listing_line(listing, "%s", text);
}
