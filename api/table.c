/* The one table of calls, from each API's list. */
#include "api/cuda/table/calls.h"

/* clang-format off */
#define QUOTED(...) #__VA_ARGS__
#define PARAMETER(call, c_type, c_name, ROLE, counted_by, ...) \
    {.type = QUOTED(c_type), .name = #c_name, .role = ROLE_##ROLE, \
     .length = call##_##counted_by, __VA_ARGS__}
#define RESULT(type, RESULT, KIND) QUOTED(type), RESULT_##RESULT, OBJECT_##KIND

/* ARG_VOID is the one parameter without a name. */
#define IS_NAMED(call, type, name, ...) (sizeof #name > 1)
#define FIRST(first, ...) first
#define COUNT(name, ...) (API_COUNT(__VA_ARGS__) * API_APPLY(IS_NAMED, name, FIRST(__VA_ARGS__)))

/* A row without effects has an array of negative size. */
#define SOME(effects) ((effects) + 0 * sizeof(char[(effects) ? 1 : -1]))

#define ROW(api, name, version, effects, result, ...) \
    [CALL_##name] = {#name, api, version, SOME(effects), RESULT result, COUNT(name, __VA_ARGS__), \
                     (const struct api_parameter[]){API_EACH(PARAMETER, name, __VA_ARGS__)}},

const struct api_call api_calls[] = {
#define HOST_STEP(...) ROW(0, __VA_ARGS__)
#include "core/trace/host_steps.def"

#define API_CALL(...) ROW(API_OPENCL, __VA_ARGS__)
#include "api/opencl/table/calls.def"
#define API_CALL(...) ROW(API_OPENCL, __VA_ARGS__)
#include "api/opencl/table/usm_calls.def"

#define API_CALL(...) ROW(API_CUDA, __VA_ARGS__)
#include "api/cuda/table/calls.def"
};
/* clang-format on */

const int api_call_count = sizeof api_calls / sizeof *api_calls;
