#include "tests/unit/unit.h"

#include "api/opencl/table/constants.h"
#include "api/opencl/table/types.h"

/* Declaring each function again from the table fails to compile where a type is wrong. */
#define API_CALL(name, version, effects, result, ...)                                              \
    API_RESULT_TYPE result name(API_EACH(API_DECLARATION, name, __VA_ARGS__)); /* NOLINT */
#include "api/opencl/table/calls.def"
#define API_CALL(name, version, effects, result, ...)                                              \
    API_RESULT_TYPE result name(API_EACH(API_DECLARATION, name, __VA_ARGS__)); /* NOLINT */
#include "api/opencl/table/usm_calls.def"

TEST(lengths_name_number_parameters)
{
    for (int id = 0; id < api_call_count; id++) {
        const struct api_parameter *parameters = api_calls[id].parameters;
        for (int i = 0; i < api_calls[id].parameter_count; i++) {
            if (parameters[i].length != API_NONE)
                assert_int_equal(parameters[parameters[i].length].role, ROLE_NUMBER);
        }
    }
}

TEST(calls_are_described)
{
    const struct api_call *create = &api_calls[api_find_call("clCreateBuffer")];
    assert_string_equal(create->result_type, "cl_mem");
    assert_int_equal(create->parameter_count, 5);
    assert_string_equal(create->parameters[clCreateBuffer_context].type, "cl_context");
    assert_int_equal(create->parameters[clCreateBuffer_host_ptr].length, clCreateBuffer_size);
    assert_int_equal(api_calls[CALL_clUnloadCompiler].parameter_count, 0);
    assert_int_equal(api_find_call("clNothing"), API_NONE);
}

TEST(numbers_get_their_names)
{
    g_autofree char *flags = api_constant_text(CONSTANTS_MEM_FLAGS, CL_MEM_READ_ONLY | 1 << 30);
    g_autofree char *status = api_constant_text(CONSTANTS_STATUS, (uint64_t)-30);
    g_autofree char *unknown = api_constant_text(CONSTANTS_STATUS, (uint64_t)-9999);
    assert_string_equal(flags, "CL_MEM_READ_ONLY | 0x40000000");
    assert_string_equal(status, "CL_INVALID_VALUE");
    assert_string_equal(unknown, "-9999");
    assert_string_equal(api_constant_name(CONSTANTS_ENUM, CL_FLOAT), "CL_FLOAT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_name_number_parameters),
        cmocka_unit_test(calls_are_described),
        cmocka_unit_test(numbers_get_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
