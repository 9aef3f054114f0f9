/* Changes to a trace. */
#include "api/opencl/table/calls.h"
#include "core/edit/changes.h"
#include "core/edit/isolate.h"
#include "core/edit/ranges.h"
#include "core/model/model.h"
#include "core/trace/builder.h"
#include "core/trace/options.h"
#include "tests/unit/unit.h"

static const struct value none;

static struct value add_kernel(struct trace *trace)
{
    struct value program = value_object(trace_add_object(trace, OBJECT_PROGRAM)->id);
    return TRACE_APPEND(trace, clCreateKernel, program, value_string("k"))->result;
}

static uint64_t bind(struct trace *trace, struct value kernel, uint64_t index)
{
    return TRACE_APPEND(trace, clSetKernelArg, kernel, value_number(index), value_number(1),
                        value_bytes("x", 1))
        ->began;
}

static struct call *add_launch(struct trace *trace, struct value kernel)
{
    struct value queue = value_object(trace_add_object(trace, OBJECT_QUEUE)->id);
    return TRACE_APPEND(trace, clEnqueueNDRangeKernel, queue, kernel, value_number(1), none,
                        value_sizes((uint64_t[]){64}, 1));
}

TEST(an_isolated_clone_keeps_the_arguments_that_it_inherits)
{
    AUTO(trace) trace = trace_new();
    struct value original = add_kernel(trace);
    uint64_t inherited = bind(trace, original, 0);
    uint64_t replaced = bind(trace, original, 1);
    struct value clone = TRACE_APPEND(trace, clCloneKernel, original)->result;
    uint64_t too_late = bind(trace, original, 0);
    uint64_t own = bind(trace, clone, 1);

    AUTO(trace) isolated = trace_of_launch(trace, add_launch(trace, clone)->began, NULL);
    assert_non_null(trace_call(isolated, inherited));
    assert_non_null(trace_call(isolated, own));
    assert_null(trace_call(isolated, replaced));
    assert_null(trace_call(isolated, too_late));
}

TEST(later_arguments_move_up)
{
    AUTO(trace) trace = trace_new();
    struct value kernel = add_kernel(trace);
    uint64_t dropped = bind(trace, kernel, 0);
    uint64_t moved = bind(trace, kernel, 1);
    uint64_t other = bind(trace, add_kernel(trace), 1);

    trace_drop_argument(trace, kernel.object, 0);
    assert_null(trace_call(trace, dropped));
    assert_int_equal(call_value(trace_call(trace, moved), MEANS_ARGUMENT_INDEX)->number, 0);
    assert_int_equal(call_value(trace_call(trace, other), MEANS_ARGUMENT_INDEX)->number, 1);
}

TEST(a_launch_may_refuse_a_range)
{
    AUTO(trace) trace = trace_new();
    struct value kernel = add_kernel(trace);
    assert_false(launch_set_group_of_one(TRACE_APPEND(trace, clEnqueueTask, none, kernel)));

    struct call *launch = add_launch(trace, kernel);
    assert_true(launch_set_work_item(launch, (uint64_t[]){9, 0, 0}));
    assert_int_equal(value_item(call_value(launch, MEANS_RANGE_OFFSET), 0)->number, 9);
    assert_int_equal(call_value(launch, MEANS_GROUP)->kind, VALUE_NULL);
    assert_true(launch_set_group_of_one(launch));
    assert_false(launch_set_group_of_one(launch));
}

TEST(transfers_end_with_a_shortened_buffer)
{
    AUTO(trace) trace = trace_new();
    struct value buffer = TRACE_APPEND(trace, clCreateBuffer, none, none, value_number(64))->result;
    struct value other = TRACE_APPEND(trace, clCreateBuffer, none, none, value_number(64))->result;
    uint64_t copy = TRACE_APPEND(trace, clEnqueueCopyBuffer, none, other, buffer, value_number(0),
                                 value_number(4), value_number(60))
                        ->began;

    trace_resize_buffer(trace, 0, 16);
    assert_int_equal(call_value(trace_call(trace, copy), MEANS_SIZE)->number, 12);
}

TEST(options_keep_their_values_and_quotes)
{
    SCOPED(string_list) options = options_split(" -D A=\"b c\"\t-I\"d e\" -DQ=\\\" -w -D");
    assert_int_equal(options.count, 5);
    assert_string_equal(option_value(options.items[0]), "A=\"b c\"");
    assert_int_equal(option_letter(options.items[1]), 'I');
    assert_string_equal(options.items[3], "-w");
    assert_string_equal(option_value(options.items[4]), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_isolated_clone_keeps_the_arguments_that_it_inherits),
        cmocka_unit_test(later_arguments_move_up),
        cmocka_unit_test(a_launch_may_refuse_a_range),
        cmocka_unit_test(transfers_end_with_a_shortened_buffer),
        cmocka_unit_test(options_keep_their_values_and_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
