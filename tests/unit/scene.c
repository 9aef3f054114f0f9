#include "tests/unit/scene.h"

#include <signal.h>

#include "api/opencl/table/calls.h"

struct scene scene_new(const char *source)
{
    struct scene scene = {.report = report_new()};
    scene.trace = scene.report->trace;
    scene.report->content = CONTENT_DATA;
    scene.report->fault.signal = SIGSEGV;

    scene.device = value_object(trace_add_object(scene.trace, OBJECT_DEVICE)->id);
    scene.context = ADD(scene, clCreateContext, NONE, N(1), value_list_of(scene.device))->result;
    scene.queue = ADD(scene, clCreateCommandQueue, scene.context, scene.device, N(0))->result;

    if (source) {
        scene.program = scene_program(&scene, source);
        ADD(scene, clBuildProgram, scene.program, N(0));
        scene.kernel = ADD(scene, clCreateKernel, scene.program, value_string("work"))->result;
    }
    return scene;
}

void scene_clear(struct scene *scene)
{
    diagnosis_clear(&scene->diagnosis);
    report_free(scene->report);
}

struct value scene_program(struct scene *scene, const char *source)
{
    struct value sources = value_list_of(value_string(source));
    return ADD(*scene, clCreateProgramWithSource, scene->context, N(1), sources)->result;
}

struct value scene_buffer(struct scene *scene, uint64_t size)
{
    return ADD(*scene, clCreateBuffer, scene->context, N(CL_MEM_READ_WRITE), N(size))->result;
}

struct value scene_host_memory(struct scene *scene, uint64_t address, uint64_t size)
{
    struct object *region = trace_add_object(scene->trace, OBJECT_HOST);
    region->address = address;
    region->size = size;
    return value_pointer(region->id, 0, size, NULL);
}

struct call *scene_bind(struct scene *scene, uint64_t index, struct value object)
{
    return ADD(*scene, clSetKernelArg, scene->kernel, N(index), N(sizeof(cl_mem)),
               value_handle_argument(object.object));
}

struct call *scene_launch(struct scene *scene, uint64_t global, uint64_t local)
{
    return ADD(*scene, clEnqueueNDRangeKernel, scene->queue, scene->kernel, N(1), NONE,
               SIZES(global), SIZES(local), N(0));
}

struct value scene_event(struct scene *scene, struct call *command)
{
    struct value event = value_object(trace_add_object(scene->trace, OBJECT_EVENT)->id);
    command->arguments[api_find_parameter(command->id, "event")] = event;
    return event;
}

struct call *waiting_for(struct value event, struct call *command)
{
    command->arguments[api_find_parameter(command->id, "wait_count")] = N(1);
    value_append(&command->arguments[api_find_parameter(command->id, "wait_list")], event);
    return command;
}

void scene_fault(struct scene *scene, enum fault_place place, struct call *call)
{
    scene->report->fault.place = place;
    scene->report->fault.call_number = call ? call->began : 0;
    if (call && place == PLACE_CALL)
        call->ended = 0;
}

void scene_reject(struct scene *scene, struct call *call, int status)
{
    call->status = status;
    scene->report->fault.signal = SIGABRT;
    scene->report->fault.status = status;
    scene->report->fault.kind = FAULT_FAILED_CALL;
    scene->report->fault.place = PLACE_CALL;
    scene->report->fault.call_number = call->began;
}

const struct diagnosis *scene_diagnose(struct scene *scene)
{
    diagnosis_clear(&scene->diagnosis);
    scene->diagnosis = diagnose(&(struct diagnosis_request){.report = scene->report});
    return &scene->diagnosis;
}
