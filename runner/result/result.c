#include "runner/result/result.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include "core/base/files.h"
#include "core/report/driver_message.h"
#include "core/report/file.h"
#include "core/report/frames.h"
#include "core/report/signature.h"
#include "core/report/symptoms/build_log.h"
#include "core/trace/call_text.h"
#include "runner/apis/checker.h"
#include "runner/result/inflight_calls.h"

enum {
    LONGEST_DETAIL = 240
};

struct worker_output {
    const struct script_builder *builder;
    const struct worker_files *files;
    struct progress *progress; /* a copy, with the slots and the steps' results after it */
    const uint64_t *slots;
    const struct step_result *results;
};

struct error *worker_files_open(struct worker_files *files)
{
    *files = (struct worker_files){
        .script = memfd_create("script", MFD_CLOEXEC),
        .progress = memfd_create("progress", MFD_CLOEXEC),
        .inspection = memfd_create("inspection", MFD_CLOEXEC),
    };
    if (files->script < 0 || files->progress < 0 || files->inspection < 0)
        return error_from_errno("cannot make the worker's files");
    return NULL;
}

void worker_files_clear(struct worker_files *files)
{
    descriptor_close(&files->script);
    descriptor_close(&files->progress);
    descriptor_close(&files->inspection);
}

struct error *worker_files_reset(const struct worker_files *files,
                                 const struct script_header *script)
{
    uint64_t size = progress_contents_offset(script) + script->contents_size;
    if (ftruncate(files->progress, 0) != 0 || ftruncate(files->progress, (off_t)size) != 0 ||
        ftruncate(files->inspection, 0) != 0 || lseek(files->inspection, 0, SEEK_SET) != 0)
        return error_from_errno("cannot empty the worker's files");
    return NULL;
}

/* What the worker cut off reads as zeros. */
static void *copy_out(int descriptor, uint64_t offset, size_t size)
{
    char *copy = g_malloc0(size);
    ssize_t got = 1;
    for (size_t done = 0; done < size && got > 0; done += got)
        got = pread(descriptor, copy + done, size - done, (off_t)(offset + done));
    return copy;
}

/* ---- What happened along the way */

static void read_calls(const struct worker_output *left, struct replay_result *result)
{
    const struct trace *trace = left->builder->original;
    for (size_t i = 0; i < trace->calls.count; i++)
        list_add(&result->calls);

    const struct step_result *step = left->results;
    FOR_EACH (origin, left->builder->script.origins) {
        if (origin->call != NO_CALL && step->state != STEP_WAITING) {
            bool ended = step->state == STEP_ENDED || step->status != 0;
            result->calls.items[trace_call_index(trace, origin->began)] =
                (struct call_result){true, ended, step->status, NULL};
            result->call_number = origin->began;
        }
        step++;
    }
}

static void read_placements(const struct worker_output *left, struct replay_result *result)
{
    FOR_EACH (known, left->builder->objects) {
        struct placement placement = {known->object->id, 0, known->size, known->guarded};
        if (known->place && left->progress->arena)
            placement.address = left->progress->arena + known->place;
        if (known->object->kind == OBJECT_SVM)
            placement.address = left->slots[known->slot];
        if (placement.address)
            *list_add(&result->placements) = placement;
    }
}

/* NULL where the worker did not get to read it. */
static GBytes *bytes_read(const struct worker_output *left, const struct script_read *read)
{
    const struct step_result *step = &left->results[read->step];
    if (step->state != STEP_ENDED || step->status != 0)
        return NULL;

    uint64_t start = progress_contents_offset(&left->builder->script.header);
    return g_bytes_new_take(copy_out(left->files->progress, start + read->offset, read->size),
                            read->size);
}

static struct contents_list *list_for(struct replay_result *result,
                                      const struct script_snapshot *planned)
{
    if (!planned->number)
        return &result->contents;
    if (!replay_snapshot(result, planned->number))
        list_add(&result->snapshots)->number = planned->number;

    struct call_snapshot *last = &result->snapshots.items[result->snapshots.count - 1];
    return planned->is_after ? &last->after : &last->before;
}

static void read_contents(const struct worker_output *left, struct replay_result *result)
{
    const struct script_builder *builder = left->builder;
    g_autofree GBytes **copies = g_new0(GBytes *, builder->reads.count + 1);
    FOR_EACH (planned, builder->snapshots) {
        GBytes **copy = &copies[planned->read];
        *copy = *copy ? g_bytes_ref(*copy) : bytes_read(left, &builder->reads.items[planned->read]);
        struct contents_list *list = *copy ? list_for(result, planned) : NULL;
        if (list)
            *list_add(list) = (struct contents){planned->object, *copy};
    }
}

/* The checker gives a released buffer's number to a later one, so the latest wins. */
static void find_buffer(const struct worker_output *left, struct checker_finding *finding)
{
    if (g_strcmp0(finding->space, "global") != 0 && g_strcmp0(finding->space, "constant") != 0)
        return;

    int64_t reach = api_checkers[left->builder->device->api]->buffer_reach;
    FOR_EACH (buffer, left->builder->objects) {
        const struct call *maker = model_object(left->builder->model, buffer->object->id)->maker;
        uint64_t start = buffer->address_slot ? left->slots[buffer->address_slot] : 0;
        int64_t offset = (int64_t)(finding->address - start);
        bool is_too_new = finding->call_number && maker && maker->began > finding->call_number;
        if (start && !is_too_new && offset > -reach && offset < reach) {
            finding->object = buffer->object->id;
            finding->offset = offset;
        }
    }
}

/* For a checker whose addresses are the worker's own. */
static void find_origin(const struct model *model, const struct replay_result *result,
                        struct checker_finding *finding)
{
    FOR_EACH (placement, result->placements) {
        const struct call *maker = model_object(model, placement->object)->maker;
        bool is_too_new = maker && maker->began > (finding->call_number ?: result->call_number);
        if (!is_too_new && finding->origin - placement->address < placement->size) {
            finding->object = placement->object;
            finding->offset = (int64_t)(finding->address - placement->address);
        }
    }
}

/* The source that defines a launched kernel of that name; its `text` is NULL where none does. */
static struct source source_of_kernel(const struct script_builder *builder,
                                      const struct checker_finding *finding)
{
    const struct trace *trace = builder->trace;
    for (size_t i = trace_call_index(trace, finding->call_number); i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        SCOPED(launch) launch = {0};
        if (call_has(call, EFFECT_LAUNCH) &&
            g_strcmp0(call_kernel_name(trace, call), finding->kernel) == 0 &&
            model_launch(builder->model, call, &launch))
            return source_of_place(builder->original,
                                   model_defining_unit(builder->model, launch.program, launch.name),
                                   finding->file);
    }
    return (struct source){0};
}

static void find_places(const struct script_builder *builder, struct checker_finding_list *findings)
{
    SCOPED(source) source = {0};
    const char *kernel = NULL;
    FOR_EACH (finding, *findings) {
        if (!finding->line || !finding->kernel)
            continue;

        if (g_strcmp0(finding->kernel, kernel) != 0 || finding->file) {
            source_clear(&source);
            source = source_of_kernel(builder, finding);
            kernel = finding->kernel;
        }
        finding->place = source_place(&source, finding->line);
    }
}

static void read_checker_findings(const struct worker_output *left, struct replay_result *result)
{
    result->checker_findings = api_checkers[left->builder->device->api]->parse(result->output);
    FOR_EACH (finding, result->checker_findings) {
        find_buffer(left, finding);
        find_origin(left->builder->model, result, finding);
    }
    find_places(left->builder, &result->checker_findings);

    g_autoptr(GRegex) marks = g_regex_new(LAUNCH_MARK "\\d+\n", G_REGEX_RAW, 0, NULL);
    g_autofree char *marked = result->output;
    result->output = g_regex_replace_literal(marks, marked, -1, 0, "", 0, NULL) ?: g_strdup("");
}

/* ---- How it ended */

static struct report *read_inspection(const struct worker_output *left)
{
    struct report *report = NULL;
    g_autoptr(GBytes) json = NULL;
    lseek(left->files->inspection, 0, SEEK_SET);

    AUTO(error) error = descriptor_read_all(left->files->inspection, REPORT_JSON_LIMIT, &json);
    if (!error)
        error = report_from_json(json, &report);
    return report;
}

static struct fault fault_without_inspection(const struct progress *progress)
{
    if (progress->ending == WORKER_FAULTED) {
        const struct thread_snapshot *snapshot = &progress->snapshot;
        bool has_address = snapshot->signal_code > 0 && snapshot->signal_code != SI_KERNEL;
        return (struct fault){
            .signal = snapshot->signal,
            .signal_code = snapshot->signal_code,
            .has_address = has_address,
            .address = has_address ? snapshot->address : 0,
        };
    }

    if (progress->ending != WORKER_DIED)
        return (struct fault){.kind = FAULT_HANG};
    if (WIFSIGNALED(progress->wait_status))
        return (struct fault){.signal = WTERMSIG(progress->wait_status)};
    return (struct fault){.message = g_strdup_printf("the driver ended the process with status %d",
                                                     WEXITSTATUS(progress->wait_status))};
}

/* The trace knows host memory by the application's addresses. */
static uint64_t address_in_application(const struct worker_output *left, uint64_t address)
{
    FOR_EACH (region, left->builder->objects) {
        uint64_t offset = address - (left->progress->arena + region->place);
        if (region->object->kind == OBJECT_HOST && offset < region->size)
            return region->object->address + offset;
    }
    return address;
}

static void end_in_fault(const struct worker_output *left, int thread_id,
                         struct replay_result *result)
{
    result->ending = ENDING_FAULT;
    result->fault.during_exit = left->progress->exiting;

    struct inflight_calls inflight = inflight_calls_of(left->builder, left->results, thread_id);
    uint64_t address = result->fault.address;
    result->fault.address = address_in_application(left, address);
    fault_locate(&result->fault, &result->stack, &inflight);
    result->fault.address = address;

    struct report as_report = {.fault = result->fault, .threads = {&result->stack, 1}};
    SCOPED(signature) signature = report_signature(&as_report);
    result->detail = g_steal_pointer(&signature.title);
}

static void read_fault(const struct worker_output *left, struct replay_result *result)
{
    bool has_snapshot = left->progress->ending == WORKER_FAULTED;
    int thread_id = has_snapshot ? left->progress->snapshot.thread_id
                                 : blocked_thread(left->builder, left->results);

    AUTO(report) inspection = read_inspection(left);
    result->fault = inspection && has_snapshot ? TAKE(inspection->fault)
                                               : fault_without_inspection(left->progress);
    if (inspection) {
        FOR_EACH (thread, inspection->threads) {
            bool is_stuck = !has_snapshot && stack_works_on_kernel(thread);
            if ((is_stuck || thread->thread_id == thread_id) && result->stack.frames.count == 0)
                result->stack = stack_copy(thread);
        }
    }
    if (result->fault.signal == SIGABRT)
        driver_message_read(result->output, &result->fault, NULL);
    end_in_fault(left, thread_id, result);
}

static void read_rejection(const struct worker_output *left, struct replay_result *result)
{
    const struct script_builder *builder = left->builder;
    uint32_t step = left->progress->rejected_step;
    const struct call *call =
        step < builder->script.origins.count
            ? trace_call(builder->original, builder->script.origins.items[step].began)
            : NULL;
    result->ending = ENDING_REJECTED;
    if (!call)
        return;

    result->call_number = call->began;
    result->status = left->results[step].status;
    result->detail = device_replay(builder->device)
                         ->lacks_after(builder->device, call, result->status, result->build_log);
    if (result->detail) {
        result->ending = ENDING_UNSUPPORTED;
        return;
    }

    if (call_has(call, EFFECT_BUILD)) {
        result->ending = ENDING_BUILD_FAILED;
        result->detail = build_log_summary(builder->original, call, result->build_log);
    }

    g_autofree char *status = status_text(result->status);
    if (!result->detail)
        result->detail = g_strdup_printf("%s returned %s", call_api(call)->name, status);
}

/* A replay goes on after a call that had failed before, whatever its error is now. */
static void read_lacks(const struct script_builder *builder, struct replay_result *result)
{
    for (size_t i = 0; i < result->calls.count; i++) {
        const struct call *call = builder->original->calls.items[i];
        struct call_result *now = &result->calls.items[i];
        if (call->status && now->status && now->status != call->status)
            now->lack = device_replay(builder->device)
                            ->lacks_after(builder->device, call, now->status, result->build_log);
    }
}

static bool ended_well(const struct progress *progress)
{
    return progress->ending == WORKER_FINISHED ||
           (progress->ending == WORKER_DIED && progress->exiting && progress->wait_status == 0);
}

static struct error *read_ending(const struct worker_output *left, struct replay_result *result)
{
    const struct progress *progress = left->progress;
    if (progress->ending == WORKER_FAILED)
        return error_new(ERROR_FAILED, "%s", progress->text);
    if (*progress->text)
        result->build_log = g_strdup(progress->text);
    read_lacks(left->builder, result);

    int device_status = device_fault_status(left->builder, left->results);
    if (device_status) {
        result->fault = (struct fault){.kind = FAULT_DEVICE, .status = device_status};
        end_in_fault(left, 0, result);
    } else if (progress->ending == WORKER_REJECTED) {
        read_rejection(left, result);
    } else if (progress->ending == WORKER_CANCELLED) {
        result->ending = ENDING_CANCELLED;
    } else if (progress->ending == WORKER_SPINS && device_is_checker(left->builder->device) &&
               !left->builder->options->expects_hang && left->builder->options->hang_timeout <= 0) {
        result->ending = ENDING_TIMED_OUT;
    } else if (!ended_well(progress)) {
        read_fault(left, result);
    }
    return NULL;
}

struct error *result_read(const struct script_builder *builder, const struct worker_files *files,
                          struct replay_result *result)
{
    const struct script_header *script = &builder->script.header;
    g_autofree char *copy = copy_out(files->progress, 0, progress_contents_offset(script));
    struct worker_output left = {
        .builder = builder,
        .files = files,
        .progress = (struct progress *)copy,
        .slots = (const uint64_t *)(copy + sizeof(struct progress)),
        .results = (const struct step_result *)(copy + progress_results_offset(script)),
    };
    result->cpu_seconds = left.progress->cpu_seconds;
    left.progress->text[PROGRESS_TEXT_SIZE - 1] = '\0';

    read_calls(&left, result);
    read_placements(&left, result);
    read_contents(&left, result);
    if (device_is_checker(builder->device))
        read_checker_findings(&left, result);
    return read_ending(&left, result);
}
