#include "core/edit/portable.h"
#include "tests/unit/scene.h"

static const struct call *last_call(const struct trace *trace, size_t back)
{
    return trace->calls.items[trace->calls.count - 1 - back];
}

TEST(root_devices_become_one_and_parts_stay)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value second = value_object(trace_add_object(scene.trace, OBJECT_DEVICE)->id);
    struct value part = value_object(trace_add_object(scene.trace, OBJECT_DEVICE)->id);
    ADD(scene, clCreateSubDevices, scene.device, NONE, N(1), value_list_of(part));

    struct value devices = value_list_of(scene.device);
    value_append(&devices, second);
    value_append(&devices, part);
    ADD(scene, clCreateContext, SIZES(0x2008, 1234, 0), N(3), devices);

    SCOPED(string_list) left_out = {0};
    AUTO(trace) portable = trace_make_portable(scene.trace, &left_out);
    const struct call *context = last_call(portable, 0);
    assert_int_equal(call_argument(context, "device_count")->number, 2);
    assert_int_equal(value_item(call_argument(context, "devices"), 1)->object, part.object);
    assert_int_equal(value_item(call_argument(context, "properties"), 0)->number, 0);
    assert_true(string_list_has(&left_out, "context properties"));
}

TEST(kernels_are_made_by_name_under_one_number)
{
    SCOPED(scene) scene = scene_new("kernel void work() {} kernel void rest() {}");
    struct object *rest = trace_add_object(scene.trace, OBJECT_KERNEL);
    rest->name = g_strdup("rest");
    struct value kernels = value_list_of(scene.kernel);
    value_append(&kernels, value_object(rest->id));
    const struct call *all = ADD(scene, clCreateKernelsInProgram, scene.program, N(2), kernels);

    SCOPED(string_list) left_out = {0};
    AUTO(trace) portable = trace_make_portable(scene.trace, &left_out);
    g_autofree char *name = value_text(call_value(last_call(portable, 0), MEANS_NAME));
    assert_string_equal(name, "rest");
    assert_int_equal(last_call(portable, 0)->began, all->began);
    assert_int_equal(last_call(portable, 1)->began, all->began);
    assert_int_equal(left_out.count, 0);
}

TEST(a_native_kernel_leaves_its_event)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value event = scene_event(&scene, ADD(scene, clEnqueueNativeKernel, scene.queue));

    SCOPED(string_list) left_out = {0};
    AUTO(trace) portable = trace_make_portable(scene.trace, &left_out);
    assert_true(call_has(last_call(portable, 0), EFFECT_MARK));
    assert_true(call_makes(last_call(portable, 0), event.object));
    assert_true(string_list_has(&left_out, "clEnqueueNativeKernel"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(root_devices_become_one_and_parts_stay),
        cmocka_unit_test(kernels_are_made_by_name_under_one_number),
        cmocka_unit_test(a_native_kernel_leaves_its_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
