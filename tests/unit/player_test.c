/* What reduction and diagnosis need of a replay, on the real PoCL and Oclgrind. */
#include "tests/unit/unit.h"

#include <signal.h>

#include "api/opencl/table/types.h"
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "runner/replay_once.h"

enum {
    ITEMS = 8,
    DEVICE = 1,
    CONTEXT,
    QUEUE,
    PROGRAM,
    KERNEL,
    UNUSED_BUFFER,
    BUFFER,
};

static struct call *add(struct trace *trace, call_id id, enum object_kind made, uint32_t first)
{
    struct call *call = call_new(id);
    if (first)
        call->arguments[0] = value_object(first);
    if (made)
        call->result = value_object(trace_add_object(trace, made)->id);
    trace_add_call(trace, call);
    return call;
}

static void add_buffer(struct trace *trace)
{
    struct call *call = add(trace, CALL_clCreateBuffer, OBJECT_MEM, CONTEXT);
    call->arguments[clCreateBuffer_flags] = value_number(CL_MEM_HOST_NO_ACCESS);
    call->arguments[clCreateBuffer_size] = value_number(ITEMS * sizeof(int));
    trace_object(trace, call->result.object)->size = ITEMS * sizeof(int);
}

/* Two launches of a kernel with this body, over one buffer. */
static struct trace *trace_of(const char *body)
{
    struct trace *trace = trace_new();
    trace_add_object(trace, OBJECT_DEVICE);
    add(trace, CALL_clCreateContextFromType, OBJECT_CONTEXT, 0);
    add(trace, CALL_clCreateCommandQueue, OBJECT_QUEUE, CONTEXT)->arguments[1] =
        value_object(DEVICE);

    g_autofree char *source = g_strdup_printf(
        "kernel void k(global volatile int *a)\n{\nint i = get_global_id(0);\n%s\n}\n", body);
    struct call *call = add(trace, CALL_clCreateProgramWithSource, OBJECT_PROGRAM, CONTEXT);
    value_append(&call->arguments[clCreateProgramWithSource_sources], value_string(source));
    add(trace, CALL_clBuildProgram, OBJECT_NONE, PROGRAM);
    add(trace, CALL_clCreateKernel, OBJECT_KERNEL, PROGRAM)->arguments[1] = value_string("k");
    trace_object(trace, KERNEL)->name = g_strdup("k");

    add_buffer(trace);
    add_buffer(trace);
    call = add(trace, CALL_clSetKernelArg, OBJECT_NONE, KERNEL);
    call->arguments[clSetKernelArg_size] = value_number(sizeof(cl_mem));
    call->arguments[clSetKernelArg_value] = (struct value){.kind = VALUE_BYTES, .object = BUFFER};

    for (int i = 0; i < 2; i++) {
        call = add(trace, CALL_clEnqueueNDRangeKernel, OBJECT_NONE, QUEUE);
        call->arguments[clEnqueueNDRangeKernel_kernel] = value_object(KERNEL);
        call->arguments[clEnqueueNDRangeKernel_dimensions] = value_number(1);
        call->arguments[clEnqueueNDRangeKernel_global] = value_sizes((uint64_t[]){ITEMS}, 1);
    }
    return trace;
}

static uint64_t launch_number(const struct trace *trace, int which)
{
    return trace->calls.items[trace->calls.count - 2 + which]->began;
}

static struct warm_worker *worker_on(const char *name)
{
    SCOPED(device) device = {0};
    assert_ok(device_choose(name, NULL, &device));
    return warm_worker_new(&device);
}

static enum ending ending_of(struct warm_worker *worker, const char *body,
                             struct replay_options options)
{
    AUTO(trace) trace = trace_of(body);
    SCOPED(replay_result) result = {0};
    assert_ok(warm_worker_replay(worker, trace, &options, &result));
    return result.ending;
}

static struct warm_worker *worker_on_oclgrind(void)
{
    char *program = g_find_program_in_path("oclgrind");
    if (!program)
        skip();
    g_free(program);
    return worker_on("oclgrind");
}

TEST(a_warm_worker_outlives_every_ending)
{
    static const atomic_bool cancel = true;
    const char *endless = "for (;;) a[i] = 1;";
    AUTO(warm_worker) worker = worker_on_oclgrind();

    assert_int_equal(ending_of(worker, "no such;", (struct replay_options){0}),
                     ENDING_BUILD_FAILED);
    assert_int_equal(ending_of(worker, endless, (struct replay_options){.cancel = &cancel}),
                     ENDING_CANCELLED);
    assert_int_equal(ending_of(worker, endless, (struct replay_options){.time_limit = 0.1}),
                     ENDING_TIMED_OUT);
    assert_int_equal(ending_of(worker, endless, (struct replay_options){.hang_timeout = 0.1}),
                     ENDING_FAULT);
    assert_int_equal(ending_of(worker, "a[i] = 1;", (struct replay_options){0}), ENDING_FINISHED);
}

TEST(a_finding_names_its_launch_buffer_and_offset)
{
    AUTO(warm_worker) worker = worker_on_oclgrind();
    AUTO(trace) trace = trace_of("if (a[i]++ && i == 5) a[-2] = 0;");
    SCOPED(replay_result) result = {0};
    assert_ok(
        warm_worker_replay(worker, trace, &(struct replay_options){.finish_from = 1}, &result));

    assert_int_equal(result.checker_findings.count, 1);
    const struct checker_finding *finding = result.checker_findings.items;
    assert_int_equal(finding->kind, FINDING_INVALID_WRITE);
    assert_int_equal(finding->call_number, launch_number(trace, 1));
    assert_true(finding->object == BUFFER && finding->offset == -8);
    assert_true(finding->work_item[0] == 5 && finding->line == 4);
    assert_null(strstr(result.output, "crashtool"));
}

TEST(buffers_are_read_before_a_call)
{
    AUTO(warm_worker) worker = worker_on_oclgrind();
    AUTO(trace) trace = trace_of("a[i] += i;");
    struct replay_options options = {.read_before = launch_number(trace, 1)};
    SCOPED(replay_result) result = {0};
    assert_ok(warm_worker_replay(worker, trace, &options, &result));

    const int once[ITEMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    assert_int_equal(result.contents.count, 2);
    assert_int_equal(result.contents.items[1].object, BUFFER);
    assert_memory_equal(g_bytes_get_data(result.contents.items[1].bytes, NULL), once, sizeof once);
}

TEST(an_overrun_is_traced_to_its_buffer_in_each_forked_replay)
{
    AUTO(warm_worker) worker = worker_on("pocl");
    AUTO(trace) trace = trace_of("a[i + 1] = 1;");
    for (int round = 0; round < 2; round++) {
        SCOPED(replay_result) result = {0};
        assert_ok(warm_worker_replay(worker, trace, &(struct replay_options){.guard_buffers = true},
                                     &result));

        assert_true(result.fault.signal == SIGSEGV && result.fault.access == ACCESS_WRITE);
        assert_int_equal(result.fault.place, PLACE_KERNEL);
        assert_int_equal(result.fault.call_number, launch_number(trace, 0));
        assert_int_equal(replay_overrun(&result)->object, BUFFER);
    }
}

int main(void)
{
    AUTO(scratch) home = NULL;
    AUTO(error) error = scratch_new(&home);
    if (error)
        return EXIT_FAILURE;
    g_setenv("CRASHTOOL_HOME", home->path, TRUE);
    g_setenv("XDG_CACHE_HOME", home->path, TRUE);
    g_setenv("OCL_ICD_VENDORS", "pocl.icd", TRUE);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_worker_outlives_every_ending),
        cmocka_unit_test(a_finding_names_its_launch_buffer_and_offset),
        cmocka_unit_test(buffers_are_read_before_a_call),
        cmocka_unit_test(an_overrun_is_traced_to_its_buffer_in_each_forked_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
