/*
 * The OpenCL functions themselves, for a process in which the recorder comes before the loader or
 * stands in its place. Each goes through one table: the recorder's, or the loader's own where the
 * loader has taken the recorder as a layer.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "api/opencl/capture/loader.h"
#include "api/opencl/capture/wrappers.h"
#include "collector/recorder/calls/start.h"

#define EXPORTED __attribute__((visibility("default")))

static cl_icd_dispatch real;
static const cl_icd_dispatch *_Atomic chosen;
static __thread bool is_choosing;

static void find_real_functions(void *loader)
{
#define API_CALL(name, ...) real.name = dlsym(loader, #name);
#define SHARING_CALL(name) API_CALL(name)
#include "api/opencl/capture/sharing_calls.def"

#include "api/opencl/table/calls.def"
    dlerror();
}

static void choose_table(void)
{
    void *loader = loader_open();
    if (loader)
        find_real_functions(loader);

    /* The first call makes a loader start its layers. As one of them we see more, so that wins. */
    cl_uint platforms;
    is_choosing = true;
    if (real.clGetPlatformIDs && recorder_journal())
        real.clGetPlatformIDs(0, NULL, &platforms);
    const cl_icd_dispatch *wrapped = recorder_wrap(&real, sizeof real / sizeof(void *));
    is_choosing = false;

    chosen = wrapped ? wrapped : &real;
}

/* Loaders and drivers may call these names themselves while they start. */
__attribute__((noinline)) static const cl_icd_dispatch *first_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (is_choosing)
        return &real;

    pthread_once(&once, choose_table);
    return chosen;
}

static inline const cl_icd_dispatch *current_table(void)
{
    const cl_icd_dispatch *table = chosen;
    return table ? table : first_table();
}

/* clang-format off */

/* What a function gives that the loader lacks. */
#define MISSING_STATUS CL_INVALID_OPERATION
#define MISSING_OBJECT NULL
#define MISSING_FUNCTION NULL
#define MISSING_NOTHING (void)0
#define MISSING(type, result, kind) MISSING_##result

#define API_CALL(function, version, effects, result, ...) \
    EXPORTED API_RESULT_TYPE result function(API_EACH(API_DECLARATION, function, __VA_ARGS__)) \
    { \
        const cl_icd_dispatch *table = current_table(); \
        return table->function ? table->function(API_EACH(API_NAME, function, __VA_ARGS__)) \
                               : MISSING result; \
    }
#include "api/opencl/table/calls.def"


/* Integers and pointers travel alike, so one signature forwards all of these. */
#define WORDS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, \
              intptr_t h
typedef intptr_t sharing_function(WORDS);

#define SHARING_CALL(name) \
    EXPORTED sharing_function forward_##name __asm__(#name); \
    intptr_t forward_##name(WORDS) \
    { \
        sharing_function *next = (void *)current_table()->name; \
        bool makes_object = strncmp(#name, "clCreate", strlen("clCreate")) == 0; \
        return next ? next(a, b, c, d, e, f, g, h) : makes_object ? 0 : MISSING_STATUS; \
    }

#include "api/opencl/capture/sharing_calls.def"

/* clang-format on */
