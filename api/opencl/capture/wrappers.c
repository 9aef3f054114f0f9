#include "api/opencl/capture/wrappers.h"

#include "api/opencl/capture/device_faults.h"
#include "api/opencl/capture/extensions.h"
#include "api/opencl/capture/launches.h"
#include "api/opencl/capture/queries.h"
#include "collector/recorder/calls/calls.h"
#include "collector/recorder/calls/start.h"

_Static_assert(sizeof(void *) == sizeof(uint64_t), "the journal holds a pointer in each word");

cl_icd_dispatch driver;
static cl_icd_dispatch wrappers;

static uint64_t look_up_function(struct thread *thread, const struct invocation *call)
{
    const char *name = (const char *)call->words[api_find_parameter(call->id, "name")];
    return (uint64_t)extensions_wrap(name, (void *)queries_record(thread, call, NULL));
}

/* Each wrapper knows its call when it is compiled, so this choice costs nothing. */
static inline __attribute__((always_inline)) uint64_t
invoke(call_id id, const struct invocation *call, unsigned effects)
{
    struct thread *thread = thread_enter(recorder_thread());
    if (!thread)
        return call->forward(call->words);

    switch (id) {
    case CALL_clGetPlatformIDs:
    case CALL_clGetDeviceIDs:
        /* These two queries give out handles, which a reader must know. */
        return calls_record(thread, call);
    case CALL_clSetKernelExecInfo:
        return extensions_set_kernel_info(thread, call);
    case CALL_clSetUserEventStatus:
        /* Other threads learn of a cancellation before the call returns. */
        device_faults_note_user_event((cl_int)call->words[clSetUserEventStatus_state]);
        return calls_record(thread, call);
    case CALL_clGetEventInfo:
        return queries_record(thread, call, &event_query);
    case CALL_clGetProgramInfo:
        return queries_record(thread, call, &program_query);
    case CALL_clGetExtensionFunctionAddress:
    case CALL_clGetExtensionFunctionAddressForPlatform:
        return look_up_function(thread, call);
    default:
        return effects & EFFECT_QUERY ? queries_record(thread, call, NULL)
                                      : calls_record(thread, call);
    }
}

/* clang-format off */
/* The parameter of a call that has none has no name, and so gives nothing here. */
#define IF_NAMED(text, ...) __VA_OPT__(text)
#define TO_WORD(call, type, name, ...) IF_NAMED((uint64_t)name, name)
#define FROM_WORD(call, type, name, ...) IF_NAMED((type)words[call##_##name], name)

#define WORD_OF_STATUS(expression) (uint64_t)(expression)
#define WORD_OF_OBJECT WORD_OF_STATUS
#define WORD_OF_FUNCTION WORD_OF_STATUS
#define WORD_OF_NOTHING(expression) ((expression), 0)
#define WORD_OF(type, RESULT, KIND) WORD_OF_##RESULT

#define API_CALL(name, version, effects, result, ...) \
    static uint64_t forward_##name(const uint64_t *words) \
    { \
        (void)words; \
        return WORD_OF result(driver.name(API_EACH(FROM_WORD, name, __VA_ARGS__))); \
    } \
    static API_RESULT_TYPE result CL_API_CALL wrap_##name( \
        API_EACH(API_DECLARATION, name, __VA_ARGS__)) \
    { \
        uint64_t words[API_COUNT(__VA_ARGS__)] = {API_EACH(TO_WORD, name, __VA_ARGS__)}; \
        struct invocation call = {CALL_##name, words, forward_##name, __builtin_return_address(0)}; \
        return (API_RESULT_TYPE result)invoke(CALL_##name, &call, effects); \
    }
#include "api/opencl/table/calls.def"

static void wrap_core_calls(void)
{
    static const struct {
        size_t offset;
        void *wrapper;
    } calls[] = {
#define API_CALL(name, ...) {offsetof(cl_icd_dispatch, name), wrap_##name},
#include "api/opencl/table/calls.def"
    };

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void **entry = (void **)((char *)&wrappers + calls[i].offset);
        if (*entry)
            *entry = calls[i].wrapper;
    }
}
/* clang-format on */

static void wrap_sharing_calls(void)
{
#define SHARING_CALL(name) wrappers.name = extensions_wrap(#name, driver.name);
#include "api/opencl/capture/sharing_calls.def"
}

const cl_icd_dispatch *recorder_wrap_anew(const cl_icd_dispatch *next, size_t entries)
{
    size_t size = entries * sizeof(void *);
    memcpy(&driver, next, size < sizeof driver ? size : sizeof driver);
    wrappers = driver;

    wrap_core_calls();
    wrappers.clSetKernelArg = driver.clSetKernelArg ? launches_set_argument : NULL;
    wrappers.clEnqueueNDRangeKernel = driver.clEnqueueNDRangeKernel ? launches_enqueue : NULL;
    wrap_sharing_calls();
    return &wrappers;
}

const cl_icd_dispatch *recorder_wrap(const cl_icd_dispatch *next, size_t entries)
{
    static atomic_bool taken;
    if (atomic_exchange(&taken, true) || !recorder_journal())
        return NULL;

    return recorder_wrap_anew(next, entries);
}
