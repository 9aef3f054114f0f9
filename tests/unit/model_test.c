/* The model against a plain version on seeded programs, and on cases whose answer is known. */
#include "core/model/model.h"
#include "tests/unit/plain_model.h"
#include "tests/unit/random_trace.h"
#include "tests/unit/scene.h"

enum {
    SEEDS = 60,
    STEPS = 70,
    ARGUMENTS = 3,
    OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
};

#define SOURCE "kernel void work(global int *a) {}"

/* ---- Seeded programs: well typed, but careless about lives and order */

static int below(GRand *random, int limit)
{
    return g_rand_int_range(random, 0, limit);
}

static struct value any(const struct scene *scene, GRand *random, enum object_kind kind)
{
    const struct object *object = NULL;
    while (!object || object->kind != kind)
        object = &scene->trace->objects.items[below(random, scene->trace->objects.count)];
    return value_object(object->id);
}

static struct call *add_command(struct scene *scene, GRand *random)
{
    struct value queue = any(scene, random, OBJECT_QUEUE);
    switch (below(random, 5)) {
    case 0:
        return ADD(*scene, clEnqueueMarkerWithWaitList, queue);
    case 1:
        return ADD(*scene, clEnqueueBarrierWithWaitList, queue);
    case 2:
        return ADD(*scene, clEnqueueReadBuffer, queue, any(scene, random, OBJECT_MEM),
                   N(below(random, 2)));
    default:
        return ADD(*scene, clEnqueueTask, queue, any(scene, random, OBJECT_KERNEL));
    }
}

static struct call *add_count(struct scene *scene, GRand *random)
{
    static const call_id calls[][2] = {
        {CALL_clRetainMemObject, CALL_clReleaseMemObject},
        {CALL_clRetainKernel, CALL_clReleaseKernel},
        {CALL_clRetainProgram, CALL_clReleaseProgram},
        {CALL_clRetainCommandQueue, CALL_clReleaseCommandQueue},
        {CALL_clRetainEvent, CALL_clReleaseEvent},
    };
    call_id id = calls[below(random, G_N_ELEMENTS(calls))][below(random, 3) > 0];
    struct value object = any(scene, random, api_calls[id].parameters[0].kind);
    struct call *call = trace_append(scene->trace, id, &object, 1);
    call->repeats = below(random, 4) == 0;
    return call;
}

static struct call *add_wait(struct scene *scene, GRand *random)
{
    switch (below(random, 4)) {
    case 0:
        return ADD(*scene, clFinish, any(scene, random, OBJECT_QUEUE));
    case 1:
        return ADD(*scene, hostPoll, any(scene, random, OBJECT_EVENT));
    case 2:
        return waiting_for(any(scene, random, OBJECT_EVENT), ADD(*scene, clWaitForEvents, N(1)));
    default:
        return ADD(*scene, clSetCommandQueueProperty, any(scene, random, OBJECT_QUEUE),
                   N(OUT_OF_ORDER), N(below(random, 2)));
    }
}

/* Nothing is made from an object that has ended: what that does is up to the driver. */
static bool is_held(const struct scene *scene, struct value object)
{
    return !plain_ended_by(scene->trace, object.object, UINT64_MAX);
}

static void add_object(struct scene *scene, GRand *random)
{
    struct value kernel = any(scene, random, OBJECT_KERNEL);
    struct value buffer = any(scene, random, OBJECT_MEM);
    int choice = below(random, 5);
    if (choice == 0 && is_held(scene, kernel))
        ADD(*scene, clCloneKernel, kernel);
    else if (choice == 1 && is_held(scene, buffer))
        ADD(*scene, clCreateSubBuffer, buffer, N(0), N(0), SIZES(8, 16));
    else if (choice == 2)
        ADD(*scene, clCreateCommandQueue, scene->context, scene->device, N(below(random, 2)));
    else if (choice == 3)
        ADD(*scene, clCreateUserEvent, scene->context);
    else
        scene_buffer(scene, 64);
}

static void add_step(struct scene *scene, GRand *random)
{
    struct call *call = NULL;
    int choice = below(random, 10);
    if (choice < 2) {
        add_object(scene, random);
        return;
    }

    if (choice < 4)
        call = add_count(scene, random);
    else if (choice < 5)
        call = add_wait(scene, random);
    else if (choice < 7)
        call = ADD(*scene, clSetKernelArg, any(scene, random, OBJECT_KERNEL),
                   N(below(random, ARGUMENTS)), N(8),
                   value_handle_argument(any(scene, random, OBJECT_MEM).object));
    else
        call = add_command(scene, random);

    call->status = below(random, 10) ? 0 : CL_INVALID_VALUE;
    if (call_has(call, EFFECT_ENQUEUE) && below(random, 2))
        waiting_for(any(scene, random, OBJECT_EVENT), call);
    if (call_has(call, EFFECT_ENQUEUE) && call->status == 0 && is_held(scene, call->arguments[0]))
        scene_event(scene, call);
}

static struct scene seeded_scene(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct scene scene = scene_new(SOURCE);
    scene_buffer(&scene, 64);
    ADD(scene, clCreateUserEvent, scene.context);
    for (int i = 0; i < STEPS; i++)
        add_step(&scene, random);

    /* As on other threads, some calls return only after later ones have begun. */
    for (size_t i = 0; i < scene.trace->calls.count; i++)
        trace_edit_call(scene.trace, i)->ended += below(random, 8) ? 0 : 20;
    return scene;
}

static void for_each_seed(void (*check)(const struct model *model, size_t index))
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        SCOPED(scene) scene = seeded_scene(seed);
        AUTO(model) model = model_new(scene.trace);
        for (size_t i = 0; i < scene.trace->calls.count; i++)
            check(model, i);
    }
}

static void check_lives(const struct model *model, size_t index)
{
    const struct trace *trace = model->trace;
    uint64_t number = trace->calls.items[index]->began + 1;
    FOR_EACH (object, trace->objects) {
        const struct call *end = plain_ended_by(trace, object->id, number);
        assert_ptr_equal(model_ended_by(model, object->id, number), end);
        assert_int_equal(model_is_kept_alive(model, object->id, number),
                         end && !plain_is_gone(trace, object->id, number));
        if (index == 0)
            assert_ptr_equal(model_object(model, object->id)->maker,
                             plain_maker(trace, object->id));
    }
}

TEST(lives_agree_with_the_plain_version)
{
    for_each_seed(check_lives);
}

static void check_bindings(const struct model *model, size_t index)
{
    const struct call *call = model->trace->calls.items[index];
    SCOPED(launch) launch = {0};
    if (!call_has(call, EFFECT_LAUNCH))
        return;

    assert_true(model_launch(model, call, &launch));
    for (size_t i = 0; i < ARGUMENTS; i++)
        assert_ptr_equal(i < launch.arguments.count ? launch.arguments.items[i].setter : NULL,
                         plain_setter(model->trace, launch.kernel, i, call->began));
}

TEST(bindings_agree_with_the_plain_version)
{
    for_each_seed(check_bindings);
}

static void check_waits(const struct model *model, size_t index)
{
    const struct trace *trace = model->trace;
    g_autofree bool *from = g_new0(bool, trace->calls.count);
    from[index] = true;

    g_autofree const struct call **waiters = model_waiters(model, from);
    g_autofree bool *awaited = plain_awaited(trace, index);
    for (size_t i = 0; i < trace->calls.count; i++)
        assert_int_equal(waiters[i] != NULL, awaited[i]);
}

TEST(waits_agree_with_the_plain_version)
{
    for_each_seed(check_waits);
}

static void check_completion(const struct model *model, size_t index)
{
    const struct trace *trace = model->trace;
    if (index % 10 != 9)
        return;

    uint64_t number = trace->calls.items[index]->began;
    g_autofree bool *complete = g_new0(bool, trace->calls.count);
    for (size_t i = 0; i < index; i++) {
        const struct call *call = trace->calls.items[i];
        bool has_waited = call_blocks(call) && call->status == 0 && call->ended < number;
        g_autofree bool *awaited = has_waited ? plain_awaited(trace, i) : NULL;
        for (size_t j = 0; awaited && j <= i; j++)
            complete[j] |= awaited[j];
    }

    for (size_t i = 0; i < trace->calls.count; i++)
        assert_int_equal(model_seen_complete(model, trace->calls.items[i], number), complete[i]);
}

TEST(completion_agrees_with_the_plain_version)
{
    for_each_seed(check_completion);
}

TEST(any_trace_gives_accesses_to_its_own_memory)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        AUTO(trace) trace = random_trace(seed, 200);
        AUTO(model) model = model_new(trace);
        FOR_EACH (call, trace->calls) {
            SCOPED(access_list) accesses = model_accesses(model, *call);
            FOR_EACH (access, accesses) {
                assert_non_null(trace_object(trace, access->whole));
                assert_true(access->reads || access->writes);
            }
        }
    }
}

/* ---- Known answers */

TEST(a_clone_keeps_what_was_bound_when_it_was_made)
{
    SCOPED(scene) scene = scene_new(SOURCE);
    struct value first = scene_buffer(&scene, 64);
    scene_bind(&scene, 1, first);
    struct value clone = ADD(scene, clCloneKernel, scene.kernel)->result;
    scene_bind(&scene, 1, scene_buffer(&scene, 64));
    const struct call *call = ADD(scene, clEnqueueTask, scene.queue, clone);

    AUTO(model) model = model_new(scene.trace);
    SCOPED(launch) launch = {0};
    assert_true(model_launch(model, call, &launch));
    assert_int_equal(launch.program, scene.program.object);
    assert_int_equal(launch.global[0], 1);
    assert_int_equal(launch.arguments.count, 2);
    assert_false(launch.arguments.items[0].is_set);
    assert_int_equal(launch.arguments.items[1].value->object, first.object);
}

TEST(a_linked_function_is_found_in_its_unit)
{
    SCOPED(scene) scene = scene_new("void k(void);");
    struct value unit = ADD(scene, clCreateProgramWithSource, scene.context, N(1),
                            value_list_of(value_string("void k(void) {}")))
                            ->result;
    struct value units = value_list_of(scene.program);
    value_append(&units, unit);
    uint32_t linked =
        ADD(scene, clLinkProgram, scene.context, N(0), NONE, NONE, N(2), units)->result.object;

    AUTO(model) model = model_new(scene.trace);
    assert_int_equal(model_defining_unit(model, linked, "k"), unit.object);
    assert_int_equal(model_defining_unit(model, linked, "other"), linked);
}

static bool may_write(const struct model *model, const struct call *call, uint32_t whole)
{
    SCOPED(access_list) accesses = model_accesses(model, call);
    FOR_EACH (access, accesses) {
        if (access->writes && access->whole == whole)
            return true;
    }
    return false;
}

TEST(accesses_are_placed_in_the_whole_buffer)
{
    SCOPED(scene) scene = scene_new(SOURCE);
    struct value whole = scene_buffer(&scene, 1024);
    struct value part =
        ADD(scene, clCreateSubBuffer, whole, N(CL_MEM_READ_ONLY), N(0), SIZES(256, 128))->result;
    struct value other = scene_buffer(&scene, 64);
    const struct call *copy =
        ADD(scene, clEnqueueCopyBuffer, scene.queue, other, part, N(4), N(16), N(32));
    const struct call *map =
        ADD(scene, clEnqueueMapBuffer, scene.queue, part, N(1), N(CL_MAP_READ), N(8), N(8));
    const struct call *store = ADD(scene, hostWrite, value_pointer(map->result.object, 2, 4, NULL));
    scene_bind(&scene, 0, part);
    const struct call *launch = scene_launch(&scene, 1, 1);

    AUTO(model) model = model_new(scene.trace);
    SCOPED(access_list) copied = model_accesses(model, copy);
    assert_int_equal(copied.count, 2);
    assert_true(copied.items[0].reads && copied.items[0].whole == other.object);
    assert_true(copied.items[1].writes && copied.items[1].is_exact);
    assert_int_equal(copied.items[1].offset, 256 + 16);
    assert_int_equal(copied.items[1].size, 32);

    SCOPED(access_list) stored = model_accesses(model, store);
    assert_int_equal(stored.items[0].whole, whole.object);
    assert_int_equal(stored.items[0].offset, 256 + 8 + 2);
    assert_false(may_write(model, map, whole.object));
    assert_false(may_write(model, launch, whole.object));
    assert_int_equal(model_object(model, part.object)->context, scene.context.object);
}

TEST(a_free_ends_shared_memory)
{
    SCOPED(scene) scene = scene_new(NULL);
    uint32_t memory = ADD(scene, clSVMAlloc, scene.context, N(0), N(64))->result.object;
    const struct call *end =
        ADD(scene, clSVMFree, scene.context, value_pointer(memory, 0, 0, NULL));
    const struct call *use = ADD(scene, hostWrite, value_pointer(memory, 0, 4, NULL));

    AUTO(model) model = model_new(scene.trace);
    assert_true(model_is_live(model, memory, end->began));
    assert_ptr_equal(model_ended_by(model, memory, use->began), end);
    assert_ptr_equal(model_object(model, memory)->stale_use, use);
}

TEST(a_user_event_orders_two_queues)
{
    SCOPED(scene) scene = scene_new(SOURCE);
    struct value other =
        ADD(scene, clCreateCommandQueue, scene.context, scene.device, N(0))->result;
    struct value event = ADD(scene, clCreateUserEvent, scene.context)->result;
    const struct call *held = waiting_for(event, ADD(scene, clEnqueueTask, other, scene.kernel));
    const struct call *before = scene_launch(&scene, 1, 1);
    ADD(scene, clFinish, scene.queue);
    const struct call *beside = scene_launch(&scene, 1, 1);
    const struct call *signal = ADD(scene, clSetUserEventStatus, event, N(0));

    AUTO(model) model = model_new(scene.trace);
    assert_true(model_happens_before(model, before, held));
    assert_true(model_happens_before(model, before, beside));
    assert_false(model_happens_before(model, beside, held));
    assert_false(model_happens_before(model, held, beside));
    assert_true(model_has_unset_events(model, signal->began));
    assert_false(model_has_unset_events(model, UINT64_MAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lives_agree_with_the_plain_version),
        cmocka_unit_test(bindings_agree_with_the_plain_version),
        cmocka_unit_test(waits_agree_with_the_plain_version),
        cmocka_unit_test(completion_agrees_with_the_plain_version),
        cmocka_unit_test(any_trace_gives_accesses_to_its_own_memory),
        cmocka_unit_test(a_clone_keeps_what_was_bound_when_it_was_made),
        cmocka_unit_test(a_linked_function_is_found_in_its_unit),
        cmocka_unit_test(accesses_are_placed_in_the_whole_buffer),
        cmocka_unit_test(a_free_ends_shared_memory),
        cmocka_unit_test(a_user_event_orders_two_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
