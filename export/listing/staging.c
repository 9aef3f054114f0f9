#include "export/listing/staging.h"

#include "core/api_types.h"
#include "core/environment.h"
#include "core/program.h"

#define INCLUDE_FOLDER_PATTERN "(^|\\s+)-I\\s*(\"[^\"]*\"|\\S+)"

struct stage {
    const struct trace *original;
    const struct privacy *privacy;
    struct trace *trace;
    bool guards_all;
    bool includes_files; /* a source so far has an #include that no recorded header answers */
};

static void add_call(struct stage *stage, struct call *call)
{
    *list_add(&stage->trace->calls) = call;
}

/* A successful call at the time and on the thread of `model`. */
static struct call *call_like(const struct call *model, enum call_id id)
{
    struct call *call = call_new(id);
    call->began = model->began;
    call->ended = model->ended;
    call->thread = model->thread;
    call->callback = model->callback;
    return call;
}

static struct value *argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

/* ---- Programs and kernels */

static void stage_source(struct stage *stage, struct call *call)
{
    SCOPED(source) source = program_source(stage->original, call->result.object);
    struct value *strings = &call->arguments[clCreateProgramWithSource_sources];

    if (source.text) {
        value_clear(strings);
        value_append(strings, value_string(source.text));
        value_replace(&call->arguments[clCreateProgramWithSource_count], value_number(1));
        value_clear(&call->arguments[clCreateProgramWithSource_lengths]);
    }

    FOR_EACH (string, strings->list) {
        g_autofree char *text = value_text(string);
        if (!text)
            continue;

        g_autofree char *hidden = privacy_hide_in_source(stage->privacy, text);
        value_replace(string, value_string(hidden));
        stage->includes_files |=
            g_regex_match_simple("^\\s*#\\s*include", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    }
}

static char *without_include_folders(const char *options)
{
    g_autoptr(GRegex) folder = g_regex_new(INCLUDE_FOLDER_PATTERN, G_REGEX_RAW, 0, NULL);
    char *rest = g_regex_replace_literal(folder, options, -1, 0, "", 0, NULL);
    return rest ? g_strstrip(rest) : g_strdup(options);
}

static void stage_options(const struct stage *stage, struct call *call)
{
    g_autofree char *options = value_text(argument(call, "options"));
    if (!options)
        return;

    g_autofree char *needed =
        stage->includes_files ? g_strdup(options) : without_include_folders(options);
    g_autofree char *hidden = privacy_hide(stage->privacy, needed);
    value_replace(argument(call, "options"), value_string(hidden));
}

/* Drivers differ in the order in which they return a program's kernels. */
static void create_kernels_by_name(struct stage *stage, const struct call *all)
{
    FOR_EACH (made, all->arguments[clCreateKernelsInProgram_kernels].list) {
        const struct object *kernel = trace_object(stage->trace, made->object);
        if (!kernel || !kernel->name)
            continue;

        struct call *call = call_like(all, CALL_clCreateKernel);
        call->arguments[clCreateKernel_program] = value_copy(call_argument(all, "program"));
        call->arguments[clCreateKernel_name] = value_string(kernel->name);
        call->result = value_object(kernel->id);
        add_call(stage, call);
    }
}

/* ---- Guard pages */

static bool has_guards(const struct trace *trace)
{
    FOR_EACH (object, trace->objects) {
        if (object->guarded)
            return true;
    }
    return false;
}

static void guard_buffer(struct stage *stage, struct call *call)
{
    const struct object *buffer = trace_object(stage->trace, call->result.object);
    if (!buffer || !(buffer->guarded || stage->guards_all))
        return;

    uint64_t size = argument(call, "size")->number;
    uint64_t flags = argument(call, "flags")->number;
    struct value *pointer = argument(call, "host_ptr");

    struct object *region = trace_object(stage->trace, pointer->object);
    bool ends_with_region = (flags & CL_MEM_USE_HOST_PTR) && region &&
                            region->kind == OBJECT_HOST && pointer->number + size == region->size;
    if (!ends_with_region) {
        region = trace_add_object(stage->trace, OBJECT_HOST);
        region->size = size;
        value_replace(pointer, value_pointer(region->id, 0, size, pointer->bytes));
    }
    region->guarded = true;

    flags &= ~(uint64_t)(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    value_replace(argument(call, "flags"), value_number(flags | CL_MEM_USE_HOST_PTR));
}

/* ---- Commands */

/* The application's function is in no trace, but other commands may wait for its event. */
static struct call *marker_for(const struct call *command)
{
    struct call *marker = call_like(command, CALL_clEnqueueMarkerWithWaitList);
    for (int i = 0; i < call_api(marker)->parameter_count; i++)
        marker->arguments[i] =
            value_copy(call_argument(command, call_api(marker)->parameters[i].name));
    return marker;
}

static void stage_call(struct stage *stage, const struct call *original)
{
    if (original->id == CALL_clCreateKernelsInProgram && call_succeeded(original)) {
        create_kernels_by_name(stage, original);
        return;
    }
    if (original->id == CALL_clEnqueueNativeKernel) {
        add_call(stage, marker_for(original));
        return;
    }

    bool makes_buffer =
        original->id == CALL_clCreateBuffer || original->id == CALL_clCreateBufferWithProperties;
    bool has_source = original->id == CALL_clCreateProgramWithSource;
    bool builds = call_is(original, TRAIT_BUILD);

    struct call *call =
        makes_buffer || has_source || builds ? call_copy(original) : call_share(original);
    if (makes_buffer)
        guard_buffer(stage, call);
    if (has_source)
        stage_source(stage, call);
    if (builds)
        stage_options(stage, call);
    add_call(stage, call);
}

/* Keeps the set of live queues with work that nobody has waited for. */
static void note_queue(GHashTable *unfinished, const struct call *call)
{
    gpointer queue = GUINT_TO_POINTER(call_argument(call, "queue")->object);
    if (!queue)
        return;

    if (call_blocks(call) || call->id == CALL_clReleaseCommandQueue)
        g_hash_table_remove(unfinished, queue);
    else if (call_is(call, TRAIT_ENQUEUE) && call->status == 0)
        g_hash_table_add(unfinished, queue);
}

static void finish_queues(struct stage *stage)
{
    g_autoptr(GHashTable) unfinished = g_hash_table_new(NULL, NULL);
    uint64_t clock = 0;
    FOR_EACH (call, stage->trace->calls) {
        if ((*call)->id == CALL_hostExit)
            return;
        note_queue(unfinished, *call);
        clock = MAX(clock, MAX((*call)->began, (*call)->ended));
    }

    FOR_EACH (queue, stage->trace->objects) {
        if (!g_hash_table_contains(unfinished, GUINT_TO_POINTER(queue->id)))
            continue;

        struct call *finish = call_new(CALL_clFinish);
        finish->thread = stage->trace->calls.items[0]->thread;
        finish->began = ++clock;
        finish->ended = ++clock;
        finish->arguments[clFinish_queue] = value_object(queue->id);
        add_call(stage, finish);
    }
}

struct trace *stage_trace(const struct trace *trace, const struct fault *fault,
                          const struct privacy *privacy)
{
    struct stage stage = {
        .original = trace,
        .privacy = privacy,
        .trace = trace_new(),
        .guards_all = fault->place == PLACE_HEAP && !has_guards(trace),
    };

    FOR_EACH (object, trace->objects)
        *list_add(&stage.trace->objects) = object_copy(object);
    FOR_EACH (setting, trace->environment) {
        if (environment_is_allowed(setting->name, setting->value))
            *list_add(&stage.trace->environment) = pair_copy(setting);
    }

    FOR_EACH (call, trace->calls)
        stage_call(&stage, *call);
    finish_queues(&stage);
    return stage.trace;
}
