#include "tests/unit/random_trace.h"

#include <signal.h>

#include "api/cuda/table/calls.h"

#define AWKWARD_TEXT                                                                               \
    "quote \" slash \\ close */ trigraph ?\?/ newline \n escape \033[2J invalid \xff\xfe %s %n"

#define KERNEL_SOURCE                                                                              \
    "#include \"a.h\"\n"                                                                           \
    "kernel void add(global float *sum, int n, local uint4 *tile) { sum[n] = 1; }\n"

#define CUDA_SOURCE "__global__ void add(float *sum, int n) { sum[n + threadIdx.x] = 1; }\n"
#define PTX_TEXT ".target sm_90\n.visible .entry add(.param .u64 sum) {\n.loc 1 2 3\nret;\n}\n"

static const char *const texts[][5] = {
    [API_OPENCL] = {"", "add", "-D N=4 -cl-mad-enable", (AWKWARD_TEXT), (KERNEL_SOURCE)},
    [API_CUDA] = {"", "add", PTX_TEXT, (AWKWARD_TEXT), CUDA_SOURCE},
};

struct dice {
    GRand *rand;
    struct trace *trace;
    enum api_id api;
};

static uint32_t below(struct dice *dice, size_t end)
{
    return (uint32_t)g_rand_int_range(dice->rand, 0, (int32_t)end);
}

static bool one_in(struct dice *dice, size_t count)
{
    return below(dice, count) == 0;
}

static const char *any_text(struct dice *dice)
{
    return texts[dice->api][below(dice, G_N_ELEMENTS(*texts))];
}

static struct value any_number(struct dice *dice)
{
    static const uint64_t edges[] = {0, 1, 4096, UINT32_MAX, INT64_MAX, UINT64_MAX};
    return value_number(one_in(dice, 8) ? edges[below(dice, G_N_ELEMENTS(edges))] : below(dice, 9));
}

static struct value any_bytes(struct dice *dice, size_t size)
{
    g_autofree uint8_t *data = g_malloc0(size + 1);
    for (size_t i = 0; i < size; i++)
        data[i] = one_in(dice, 2) ? (uint8_t)below(dice, 256) : 0;
    return value_bytes(data, size);
}

static uint32_t new_object(struct dice *dice, enum object_kind kind)
{
    struct object *object = trace_add_object(dice->trace, kind);
    object->address = 0x7f0000000000 + 16 * (uint64_t)below(dice, 1 << 20);
    object->size = kind == OBJECT_MEM || kind >= OBJECT_HOST ? 1024 : 0;
    object->guarded = object->size > 0 && one_in(dice, 8);
    object->name = kind == OBJECT_KERNEL ? g_strdup(any_text(dice)) : NULL;
    return object->id;
}

static uint32_t old_object(struct dice *dice, enum object_kind kind)
{
    size_t count = dice->trace->objects.count;
    bool any_kind = one_in(dice, 20);
    for (size_t tries = 0; tries < 2 * count; tries++) {
        const struct object *object = &dice->trace->objects.items[below(dice, count)];
        if (object->kind == kind || any_kind)
            return object->id;
    }
    return new_object(dice, kind);
}

static struct value any_pointer(struct dice *dice, bool with_contents)
{
    uint32_t region = old_object(dice, OBJECT_HOST + below(dice, 3));
    SCOPED(value) contents = any_bytes(dice, below(dice, 512));

    struct value pointer =
        value_pointer(region, below(dice, 512), 512, with_contents ? contents.bytes : NULL);
    if (with_contents && one_in(dice, 4))
        pointer.exactness = below(dice, DATA_MISSING + 1);
    return pointer;
}

static struct value any_single(struct dice *dice, const struct api_parameter *parameter)
{
    switch (parameter->role) {
    case ROLE_HANDLE:
    case ROLE_HANDLES:
        return value_object(old_object(dice, parameter->kind));
    case ROLE_NEW_HANDLE:
    case ROLE_NEW_HANDLES:
    case ROLE_CALLBACK:
        return value_object(new_object(dice, parameter->kind));
    case ROLE_STRING:
    case ROLE_STRINGS:
        return value_string(any_text(dice));
    case ROLE_BYTES:
        return any_bytes(dice, below(dice, 300));
    case ROLE_KERNEL_ARGUMENT: {
        struct value argument = any_bytes(dice, (size_t)1 << below(dice, 5));
        if (value_byte_count(&argument) == sizeof(void *))
            argument.object = old_object(dice, OBJECT_MEM);
        return argument;
    }
    case ROLE_LAUNCH_ARGUMENTS:
        return one_in(dice, 2) ? any_pointer(dice, false) : any_bytes(dice, below(dice, 40));
    case ROLE_READ_POINTER:
    case ROLE_WRITE_POINTER:
    case ROLE_POINTER:
    case ROLE_POINTERS:
        return any_pointer(dice, parameter->role == ROLE_READ_POINTER);
    case ROLE_LENGTHS:
    case ROLE_OUTPUT:
    case ROLE_STATUS:
        return value_output();
    case ROLE_USER_DATA:
        return (struct value){0};
    default:
        return any_number(dice);
    }
}

static bool is_list(enum api_role role)
{
    return role == ROLE_HANDLES || role == ROLE_NEW_HANDLES || role == ROLE_SIZES ||
           role == ROLE_PROPERTIES || role == ROLE_IMAGE_FORMAT || role == ROLE_IMAGE_DESC ||
           role == ROLE_STRINGS || role == ROLE_POINTERS || role == ROLE_LAUNCH_ARGUMENTS;
}

static struct value any_value(struct dice *dice, const struct api_parameter *parameter)
{
    if (parameter->role != ROLE_NUMBER && one_in(dice, 10))
        return one_in(dice, 2) ? value_wild(g_rand_int(dice->rand)) : (struct value){0};
    if (!is_list(parameter->role))
        return any_single(dice, parameter);

    struct value list = {.kind = VALUE_LIST};
    for (uint32_t left = below(dice, parameter->role == ROLE_IMAGE_DESC ? 12 : 4); left > 0; left--)
        value_append(&list, any_single(dice, parameter));
    return list;
}

static call_id any_call_id(struct dice *dice)
{
    static const call_id common[][6] = {
        [API_OPENCL] = {CALL_clCreateProgramWithSource, CALL_clBuildProgram, CALL_clCreateKernel,
                        CALL_clCreateBuffer, CALL_clSetKernelArg, CALL_clEnqueueNDRangeKernel},
        [API_CUDA] = {CALL_cuModuleLoadData, CALL_cuModuleGetFunction, CALL_cuMemAlloc,
                      CALL_cuMemcpy, CALL_cuLaunchKernel, CALL_cuLaunchKernel},
    };
    if (one_in(dice, 3))
        return common[dice->api][below(dice, G_N_ELEMENTS(*common))];

    call_id id;
    do
        id = (call_id)below(dice, api_call_count);
    while (api_calls[id].api != dice->api);
    return id;
}

static void add_call(struct dice *dice)
{
    struct call *call = call_new(any_call_id(dice));
    const struct api_call *api = call_api(call);
    for (int i = 0; i < api->parameter_count; i++)
        call->arguments[i] = any_value(dice, &api->parameters[i]);

    call->status = one_in(dice, 12) ? -30 - (int)below(dice, 40) : 0;
    call->thread = one_in(dice, 6) ? below(dice, 3) : 0;
    call->repeats = one_in(dice, 12) ? below(dice, 5) : 0;
    call->callback = one_in(dice, 20) ? old_object(dice, OBJECT_CALLBACK) : 0;
    if (api->result == RESULT_OBJECT && call->status == 0)
        call->result = value_object(new_object(dice, api->result_kind));
    trace_add_call(dice->trace, call);

    if (call->id == CALL_clCreateProgramWithSource && call->result.object) {
        const char *text = any_text(dice);
        *list_add(&dice->trace->headers) = (struct header){
            call->result.object,
            NULL,
            g_strdup("\"a.h\""),
            g_strdup("include/a.h"),
            g_bytes_new_static(text, strlen(text)),
        };
    }
}

struct trace *random_trace(uint32_t seed, int call_count)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    struct dice dice = {rand, trace_new(), seed % 5 == 4 ? API_CUDA : API_OPENCL};
    for (int i = 0; i < call_count; i++)
        add_call(&dice);
    return dice.trace;
}

struct report *random_report(uint32_t seed, int call_count)
{
    struct report *report = report_new();
    trace_free(report->trace);
    report->trace = random_trace(seed, call_count);
    report->content = CONTENT_DATA;
    report->device.api = trace_api(report->trace);

    const struct call *call = report->trace->calls.items[seed % call_count];
    report->fault = (struct fault){
        .signal = SIGSEGV,
        .place = seed % (PLACE_APPLICATION + 1),
        .call = g_strdup(call_api(call)->name),
        .kernel = g_strdup("add"),
        .call_number = call->began,
    };
    if (report->fault.place == PLACE_CALL && seed % 2)
        report->fault.kind = FAULT_FAILED_CALL;
    return report;
}
