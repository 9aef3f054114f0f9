/* What reduction and diagnosis need of a play, on the real PoCL and Oclgrind. */
#include "tests/unit/unit.h"

#include <signal.h>

#include "core/api_types.h"
#include "core/files.h"
#include "runner/play.h"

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

static struct call *add(struct trace *trace, enum call_id id, enum object_kind made, uint32_t first)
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

static struct player *player_on(const char *name)
{
    SCOPED(device) device = {0};
    assert_ok(device_choose(name, NULL, &device));
    return player_new(&device);
}

static enum ending ending_of(struct player *player, const char *body, struct play_options options)
{
    AUTO(trace) trace = trace_of(body);
    SCOPED(play_result) result = {0};
    assert_ok(player_play(player, trace, &options, &result));
    return result.ending;
}

TEST(a_warm_worker_outlives_every_ending)
{
    static const atomic_bool cancel = true;
    const char *endless = "for (;;) a[i] = 1;";
    AUTO(player) player = player_on("oclgrind");

    assert_int_equal(ending_of(player, "no such;", (struct play_options){0}), ENDING_BUILD_FAILED);
    assert_int_equal(ending_of(player, endless, (struct play_options){.cancel = &cancel}),
                     ENDING_CANCELLED);
    assert_int_equal(ending_of(player, endless, (struct play_options){.time_limit = 0.1}),
                     ENDING_TIMED_OUT);
    assert_int_equal(ending_of(player, endless, (struct play_options){.hang_timeout = 0.1}),
                     ENDING_FAULT);
    assert_int_equal(ending_of(player, "a[i] = 1;", (struct play_options){0}), ENDING_FINISHED);
}

TEST(a_complaint_names_its_launch_buffer_and_offset)
{
    AUTO(player) player = player_on("oclgrind");
    AUTO(trace) trace = trace_of("if (a[i]++ && i == 5) a[-2] = 0;");
    SCOPED(play_result) result = {0};
    assert_ok(player_play(player, trace, &(struct play_options){.finish_from = 1}, &result));

    assert_int_equal(result.complaints.count, 1);
    const struct complaint *complaint = result.complaints.items;
    assert_int_equal(complaint->kind, COMPLAINT_INVALID_WRITE);
    assert_int_equal(complaint->call_number, launch_number(trace, 1));
    assert_true(complaint->object == BUFFER && complaint->offset == -8);
    assert_true(complaint->work_item[0] == 5 && complaint->line == 4);
    assert_null(strstr(result.output, "crashtool"));
}

TEST(buffers_are_read_before_a_call)
{
    AUTO(player) player = player_on("oclgrind");
    AUTO(trace) trace = trace_of("a[i] += i;");
    struct play_options options = {.read_before = launch_number(trace, 1)};
    SCOPED(play_result) result = {0};
    assert_ok(player_play(player, trace, &options, &result));

    const int once[ITEMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    assert_int_equal(result.contents.count, 2);
    assert_int_equal(result.contents.items[1].object, BUFFER);
    assert_memory_equal(g_bytes_get_data(result.contents.items[1].bytes, NULL), once, sizeof once);
}

TEST(an_overrun_is_traced_to_its_buffer_in_each_forked_play)
{
    AUTO(player) player = player_on("pocl");
    AUTO(trace) trace = trace_of("a[i + 1] = 1;");
    for (int round = 0; round < 2; round++) {
        SCOPED(play_result) result = {0};
        assert_ok(
            player_play(player, trace, &(struct play_options){.guard_buffers = true}, &result));

        assert_true(result.fault.signal == SIGSEGV && result.fault.access == ACCESS_WRITE);
        assert_int_equal(result.fault.place, PLACE_KERNEL);
        assert_int_equal(result.fault.call_number, launch_number(trace, 0));
        assert_int_equal(play_overrun(&result)->object, BUFFER);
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
        cmocka_unit_test(a_complaint_names_its_launch_buffer_and_offset),
        cmocka_unit_test(buffers_are_read_before_a_call),
        cmocka_unit_test(an_overrun_is_traced_to_its_buffer_in_each_forked_play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
