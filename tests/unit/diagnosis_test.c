/* The rules that need no run. Each has a case that it must find, and a like one that is innocent.
 */
#include "api/opencl/table/calls.h"
#include "tests/unit/random_trace.h"
#include "tests/unit/scene.h"

#define STORE "kernel void work(global int *out) { out[0] = 1; }"

enum {
    HOST_ADDRESS = 0x10000000
};

TEST(a_handle_that_was_never_returned)
{
    SCOPED(scene) scene = scene_new(NULL);
    scene_fault(&scene, PLACE_CALL, ADD(scene, clFinish, value_wild(0xbad0)));
    assert_cause(scene, "bad-handle", "application",
                 "0xbad0 as its queue, a handle that was never");

    ADD(scene, hostForeignCall, value_string("clCreateQueueVENDOR"));
    assert_cause(scene, "foreign-call", "unknown", "called clCreateQueueVENDOR");
}

TEST(a_handle_of_the_wrong_kind)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value buffer = scene_buffer(&scene, 4);
    scene_fault(&scene, PLACE_CALL, ADD(scene, clWaitForEvents, N(1), value_list_of(buffer)));
    assert_cause(scene, "bad-handle", "application", "wrong kind: it needs an event");
}

TEST(an_argument_that_is_no_memory_object)
{
    SCOPED(scene) scene = scene_new(STORE);
    ADD(scene, clSetKernelArg, scene.kernel, N(0), N(8), value_bytes("12345678", 8));
    scene_fault(&scene, PLACE_CALL, scene_launch(&scene, 1, 1));
    assert_cause(scene, "bad-argument", "application", "(`out`) of kernel work is not a memory");
}

TEST(a_null_buffer_is_a_valid_argument)
{
    SCOPED(scene) scene = scene_new(STORE);
    ADD(scene, clSetKernelArg, scene.kernel, N(0), N(8), value_bytes((char[8]){0}, 8));
    scene_fault(&scene, PLACE_CALL, scene_launch(&scene, 1, 1));
    assert_unexplained(scene);
}

TEST(a_buffer_released_while_bound)
{
    SCOPED(scene) scene = scene_new(STORE);
    struct value buffer = scene_buffer(&scene, 4);
    scene_bind(&scene, 0, buffer);
    ADD(scene, clRetainMemObject, buffer);
    ADD(scene, clReleaseMemObject, buffer);

    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));
    ADD(scene, clReleaseMemObject, buffer);
    assert_unexplained(scene);

    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));
    assert_cause(scene, "released-object", "application", "still has it as argument 0 (`out`)");
}

TEST(a_number_that_equals_a_released_handle)
{
    SCOPED(scene) scene = scene_new("kernel void work(ulong seed) {}");
    struct value buffer = scene_buffer(&scene, 4);
    scene_bind(&scene, 0, buffer);
    ADD(scene, clReleaseMemObject, buffer);
    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));
    assert_unexplained(scene);
}

TEST(a_second_release_that_fails_later)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value buffer = scene_buffer(&scene, 4);
    ADD(scene, clReleaseMemObject, buffer);
    struct call *second = ADD(scene, clReleaseMemObject, buffer);
    scene_fault(&scene, PLACE_HEAP, NULL);
    assert_cause(scene, "released-object", "application", "releases it again");

    second->status = CL_INVALID_MEM_OBJECT;
    assert_unexplained(scene);
}

TEST(a_program_that_its_kernel_keeps_alive)
{
    SCOPED(scene) scene = scene_new(STORE);
    ADD(scene, clReleaseProgram, scene.program);
    ADD(scene, clRetainProgram, scene.program);
    ADD(scene, clReleaseProgram, scene.program);
    scene_fault(&scene, PLACE_DRIVER, NULL);
    assert_unexplained(scene);

    ADD(scene, clReleaseKernel, scene.kernel);
    ADD(scene, clRetainProgram, scene.program);
    assert_cause(scene, "released-object", "application", "clRetainProgram");
}

TEST(a_release_while_another_thread_uses_the_object)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct call *flush = ADD(scene, clFlush, scene.queue);
    ADD(scene, clReleaseCommandQueue, scene.queue)->thread = 1;
    scene_fault(&scene, PLACE_CALL, flush);
    assert_cause(scene, "released-object", "application", "clFlush (call 5) still uses it");
}

TEST(host_memory_gone_before_a_transfer)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct call *write = ADD(scene, clEnqueueWriteBuffer, scene.queue, scene_buffer(&scene, 64),
                             N(CL_FALSE), N(0), N(64), scene_host_memory(&scene, HOST_ADDRESS, 64));
    scene.report->fault.has_address = true;
    scene.report->fault.address = HOST_ADDRESS + 8;
    scene_fault(&scene, PLACE_DRIVER, write);
    assert_cause(scene, "host-memory-gone", "application", "non-blocking clEnqueueWriteBuffer");

    ADD(scene, clFinish, scene.queue);
    assert_unexplained(scene);
}

TEST(a_kernel_shared_with_and_without_a_lock)
{
    SCOPED(scene) scene = scene_new(STORE);
    struct value buffers[] = {scene_buffer(&scene, 4), scene_buffer(&scene, 4)};
    for (uint32_t thread = 0; thread < 2; thread++) {
        scene_bind(&scene, 0, buffers[thread])->thread = thread;
        struct call *launch = scene_launch(&scene, 1, 1);
        launch->thread = thread;
        scene_fault(&scene, PLACE_KERNEL, launch);
    }
    assert_cause(scene, "maybe-shared-kernel", "unknown", "the trace shows no clash");

    scene_bind(&scene, 0, buffers[0]);
    scene_bind(&scene, 0, buffers[1])->thread = 1;
    scene_launch(&scene, 1, 1)->thread = 1;
    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));
    assert_cause(scene, "shared-kernel", "application", "work is shared by two threads");
}

TEST(a_user_event_behind_two_queues)
{
    SCOPED(scene) scene = scene_new(STORE);
    struct value other =
        ADD(scene, clCreateCommandQueue, scene.context, scene.device, N(0))->result;
    struct value gate = ADD(scene, clCreateUserEvent, scene.context)->result;
    struct value done = scene_event(&scene, waiting_for(gate, scene_launch(&scene, 1, 1)));
    waiting_for(done, ADD(scene, clEnqueueMarkerWithWaitList, other));

    scene.report->fault.kind = FAULT_HANG;
    scene_fault(&scene, PLACE_CALL, ADD(scene, clFinish, other));
    assert_cause(scene, "unset-user-event", "application", "waits for the launch of work");

    ADD(scene, clSetUserEventStatus, gate, N(CL_COMPLETE))->thread = 1;
    assert_cause(scene, "hang", "unknown", "waits for kernel work, which does not finish");
}

TEST(a_user_event_that_nothing_blocked_waits_for)
{
    SCOPED(scene) scene = scene_new(STORE);
    struct value other =
        ADD(scene, clCreateCommandQueue, scene.context, scene.device, N(0))->result;
    waiting_for(ADD(scene, clCreateUserEvent, scene.context)->result, scene_launch(&scene, 1, 1));

    scene.report->fault.kind = FAULT_HANG;
    scene_fault(&scene, PLACE_CALL, ADD(scene, clFinish, other));
    assert_cause(scene, "hang", "unknown", "clFinish");
}

TEST(a_wait_inside_a_callback)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value event = scene_event(&scene, ADD(scene, clEnqueueMarker, scene.queue));
    struct value callback = value_object(trace_add_object(scene.trace, OBJECT_CALLBACK)->id);
    ADD(scene, clSetEventCallback, event, N(CL_COMPLETE), callback);

    struct call *finish = ADD(scene, clFinish, scene.queue);
    finish->callback = callback.object;
    scene.report->fault.kind = FAULT_HANG;
    scene_fault(&scene, PLACE_CALL, finish);
    assert_cause(scene, "wait-in-callback", "application", "inside a callback");
}

TEST(the_callback_of_a_build_may_wait)
{
    SCOPED(scene) scene = scene_new(STORE);
    struct value callback = value_object(trace_add_object(scene.trace, OBJECT_CALLBACK)->id);
    ADD(scene, clBuildProgram, scene.program, N(0), NONE, NONE, callback);

    struct call *finish = ADD(scene, clFinish, scene.queue);
    finish->callback = callback.object;
    scene_fault(&scene, PLACE_CALL, finish);
    assert_unexplained(scene);
}

TEST(an_exit_with_and_without_unfinished_commands)
{
    SCOPED(scene) scene = scene_new("kernel void work(void) {}");
    scene_launch(&scene, 1, 1);
    scene.report->fault.during_exit = true;
    scene_fault(&scene, PLACE_DRIVER, NULL);
    assert_cause(scene, "unfinished-at-exit", "unknown", "exits with commands unfinished");

    ADD(scene, clFinish, scene.queue);
    assert_unexplained(scene);
}

TEST(local_memory_is_added_up)
{
    SCOPED(scene) scene = scene_new("kernel void work(local int *a, __local float *b) {}");
    ADD(scene, clSetKernelArg, scene.kernel, N(0), N(600));
    ADD(scene, clSetKernelArg, scene.kernel, N(1), N(500));
    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));

    scene.report->device.local_memory_size = 1099;
    assert_cause(scene, "local-memory", "application", "asks for 1100 bytes");
    scene.report->device.local_memory_size = 1100;
    assert_unexplained(scene);
}

TEST(a_misaligned_sub_buffer_of_host_memory)
{
    SCOPED(scene) scene = scene_new("kernel void work(global float8 *rows) { rows[0] = 0; }");
    struct value parent = ADD(scene, clCreateBuffer, scene.context, N(CL_MEM_USE_HOST_PTR), N(512),
                              scene_host_memory(&scene, HOST_ADDRESS + 8, 512))
                              ->result;
    scene_bind(&scene, 0,
               ADD(scene, clCreateSubBuffer, parent, N(0), N(0), SIZES(128, 64))->result);
    scene.report->fault.access = ACCESS_PROTECTION;
    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));
    assert_cause(scene, "misalignment", "application",
                 "only 8-byte aligned, and its type, global float8, needs 32");
}

static void check_kernel(const char *source, const char *rule, const char *blame, const char *part)
{
    SCOPED(scene) scene = scene_new(source);
    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));
    assert_cause(scene, rule, blame, part);
}

TEST(recursion_that_a_kernel_reaches)
{
    check_kernel("int odd(int n);\n int even(int n) { return !n || odd(n - 1); }\n"
                 "int odd(int n) { return n && even(n - 1); }\n kernel void work() { even(9); }",
                 "recursion", "application", "work -> even -> odd -> even");
    check_kernel("int f(int n) { return f(n); }\n kernel void work() {}", "unexplained", "unknown",
                 "");
    check_kernel("int f(int n) {\n#if 0\n f(n);\n#endif\n }\n kernel void work() { f(1); }",
                 "unexplained", "unknown", "");
    check_kernel("__attribute__((overloadable)) int f(int n) { return f(1.f); }\n"
                 "__attribute__((overloadable)) int f(float x) { return 0; }\n"
                 "kernel void work() { f(1); }",
                 "unexplained", "unknown", "");
}

static void check_link(const char *user, const char *library, const char *rule, const char *blame)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value units = value_list_of(scene_program(&scene, user));
    value_append(&units, scene_program(&scene, library));

    struct call *link = ADD(scene, clLinkProgram, scene.context, N(0), NONE, NONE, N(2), units);
    scene_fault(&scene, PLACE_CALL, link);
    assert_cause(scene, rule, blame, "");
}

TEST(linked_units_that_disagree)
{
    check_link("int f(int a);", "int f(int a, int b) { return a; }", "linked-units", "application");
    check_link("int f(float);", "int f(int a) { return a; }", "linked-units", "application");
    check_link("float f(void);", "int f() { return 0; }", "linked-units", "application");
    check_link("typedef uint id; int f(id, global int *);",
               "int f(const unsigned int a, __global int *restrict p) { return a; }", "unexplained",
               "unknown");
}

TEST(the_driver_is_not_blamed_without_replays)
{
    SCOPED(scene) scene = scene_new(STORE);
    scene.report->fault.message = g_strdup("a: lib/llvmopencl/X.cc:1: f: Assertion `ok' failed.");
    scene_fault(&scene, PLACE_COMPILER, NULL);
    assert_cause(scene, "compiler", "unknown", "work-group generation: Assertion `ok' failed.");
}

TEST(a_refusal_that_no_condition_explains)
{
    SCOPED(scene) scene = scene_new(NULL);
    scene_reject(&scene, ADD(scene, clFlush, scene.queue), CL_OUT_OF_HOST_MEMORY);
    assert_cause(scene, "rejected-call", "unknown", "returned CL_OUT_OF_HOST_MEMORY");
}

TEST(a_rule_gives_a_finding_for_each_violation)
{
    SCOPED(scene) scene =
        scene_new("kernel void work(global int *a, global int *b) { work(a, b); }");
    for (int i = 0; i < 2; i++)
        ADD(scene, clSetKernelArg, scene.kernel, N(i), N(8), value_bytes("12345678", 8));
    scene_fault(&scene, PLACE_KERNEL, scene_launch(&scene, 1, 1));

    SCOPED(string_list) rules = diagnose_misuses(scene.report, true);
    g_autofree char *text = string_list_in_prose(&rules);
    assert_string_equal(text, "bad-argument, bad-argument and recursion");
}

TEST(any_trace_gets_a_cause)
{
    for (unsigned seed = 0; seed < 100; seed++) {
        AUTO(report) report = random_report(seed, 40);
        const struct trace *trace = report->trace;
        for (size_t i = 0; i < trace->calls.count; i++) {
            report->fault.kind = i % (FAULT_FAILED_CALL + 1);
            report->fault.place = (seed + i) % (PLACE_APPLICATION + 1);
            report->fault.call_number = trace->calls.items[i]->began;

            SCOPED(diagnosis) diagnosis = diagnose(
                &(struct diagnosis_request){.report = report, .reads_tokens_only = seed > 1});
            assert_non_null(diagnosis.cause);
            assert_int_not_equal(diagnosis.blame, BLAME_DRIVER);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_that_was_never_returned),
        cmocka_unit_test(a_handle_of_the_wrong_kind),
        cmocka_unit_test(an_argument_that_is_no_memory_object),
        cmocka_unit_test(a_null_buffer_is_a_valid_argument),
        cmocka_unit_test(a_buffer_released_while_bound),
        cmocka_unit_test(a_number_that_equals_a_released_handle),
        cmocka_unit_test(a_second_release_that_fails_later),
        cmocka_unit_test(a_program_that_its_kernel_keeps_alive),
        cmocka_unit_test(a_release_while_another_thread_uses_the_object),
        cmocka_unit_test(host_memory_gone_before_a_transfer),
        cmocka_unit_test(a_kernel_shared_with_and_without_a_lock),
        cmocka_unit_test(a_user_event_behind_two_queues),
        cmocka_unit_test(a_user_event_that_nothing_blocked_waits_for),
        cmocka_unit_test(a_wait_inside_a_callback),
        cmocka_unit_test(the_callback_of_a_build_may_wait),
        cmocka_unit_test(an_exit_with_and_without_unfinished_commands),
        cmocka_unit_test(local_memory_is_added_up),
        cmocka_unit_test(a_misaligned_sub_buffer_of_host_memory),
        cmocka_unit_test(recursion_that_a_kernel_reaches),
        cmocka_unit_test(linked_units_that_disagree),
        cmocka_unit_test(the_driver_is_not_blamed_without_replays),
        cmocka_unit_test(a_refusal_that_no_condition_explains),
        cmocka_unit_test(a_rule_gives_a_finding_for_each_violation),
        cmocka_unit_test(any_trace_gets_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
