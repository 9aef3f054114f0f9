#include "stack/inspect.h"

#include "core/base/paths.h"
#include "core/report/frames.h"
#include "stack/python_stacks.h"
#include "stack/signal_fault.h"

struct inspection {
    const struct inspection_request *request;
    struct report *report;
    struct symbols *symbols;
    struct memory *memory;
    struct unwinder *unwinder;
    struct python_stacks *python;
};

static void move_python_frames(struct python_stack *from, struct stack *stack)
{
    if (stack->python_frames.count == 0)
        stack->python_frames = TAKE(from->stack.python_frames);
}

/* Python knows a thread by its pthread_t, which for all but the first lies atop its stack. */
static void claim_python_stack(struct inspection *inspection, struct stack *stack,
                               const struct activations *activations)
{
    const struct maps *maps = symbols_maps(inspection->symbols);
    uint64_t outermost = activations->items[activations->count - 1].registers[REGISTER_SP];
    const struct mapping *mapping = maps_mapping_at(maps, outermost);

    FOR_EACH (python, inspection->python->list) {
        if (mapping && maps_mapping_at(maps, python->thread) == mapping)
            move_python_frames(python, stack);
    }
}

static struct stack *add_empty_thread(struct inspection *inspection, int id)
{
    struct stack *stack = list_add(&inspection->report->threads);
    stack->thread_id = id;
    stack->thread_name = thread_name(inspection->request->process, id);
    return stack;
}

/* Python lists its first thread last. */
static void give_main_thread_its_python_stack(struct inspection *inspection)
{
    int main_thread = inspection->report->application.process_id;
    size_t count = inspection->python->list.count;
    struct python_stack *first = count ? &inspection->python->list.items[count - 1] : NULL;
    if (!first || first->stack.python_frames.count == 0)
        return;

    FOR_EACH (stack, inspection->report->threads) {
        if (stack->thread_id == main_thread) {
            move_python_frames(first, stack);
            return;
        }
    }
    if (inspection->report->threads.count > 0)
        move_python_frames(first, add_empty_thread(inspection, main_thread));
}

/* Takes over the activations. */
static void add_thread(struct inspection *inspection, int id, struct activations activations)
{
    struct stack *stack = add_empty_thread(inspection, id);
    symbols_add_activations(inspection->symbols, &activations, inspection->memory, stack);
    claim_python_stack(inspection, stack, &activations);

    if (activations.count == UNWIND_FRAME_LIMIT) {
        string_list_add(&inspection->report->notes,
                        "The backtrace of thread %d is cut after %d functions.", id,
                        UNWIND_FRAME_LIMIT);
    }
    g_free(activations.items);
}

static bool is_in_recorder(const struct inspection *inspection, const struct activation *activation)
{
    const struct image *image =
        maps_image_at(symbols_maps(inspection->symbols), activation->registers[REGISTER_PC]);
    return image && g_str_has_prefix(path_last_name(image->first->path), "libcrashtool");
}

/* At a device fault the thread is in the recorder, on its way back from the call that failed. */
static void drop_recorder(const struct inspection *inspection, struct activations *activations)
{
    size_t count = 0;
    while (count + 1 < activations->count && is_in_recorder(inspection, &activations->items[count]))
        count++;
    activations_drop_first(activations, count);
}

static void add_faulting_thread(struct inspection *inspection)
{
    const struct thread_snapshot *snapshot = inspection->request->snapshot;
    struct activations activations = unwind(inspection->unwinder, snapshot->registers);
    if (!snapshot->signal) {
        activations.items[0].interrupted = false;
        drop_recorder(inspection, &activations);
    } else {
        fault_describe_signal(&inspection->report->fault, snapshot, &activations,
                              inspection->symbols, inspection->memory);
    }
    add_thread(inspection, snapshot->thread_id, activations);
}

/* A thread may be waiting in the recorder's signal handler; what counts is where it came from. */
static void add_stopped_thread(struct inspection *inspection, const struct stopped_thread *thread)
{
    struct activations activations = unwind(inspection->unwinder, thread->registers);
    size_t interrupted = activations_find_interrupted(&activations);

    for (size_t i = 0; i < interrupted; i++) {
        if (is_in_recorder(inspection, &activations.items[i])) {
            activations_drop_first(&activations, interrupted);
            break;
        }
    }
    add_thread(inspection, thread->id, activations);
}

static void add_stopped_threads(struct inspection *inspection,
                                const struct stopped_threads *stopped)
{
    int first = inspection->request->first_thread;
    size_t missing = 0;

    FOR_EACH (thread, stopped->list) {
        if (thread->id == first && thread->has_registers)
            add_stopped_thread(inspection, thread);
    }
    FOR_EACH (thread, stopped->list) {
        if (!thread->has_registers)
            missing++;
        else if (thread->id != first)
            add_stopped_thread(inspection, thread);
    }

    if (missing > 0) {
        string_list_add(&inspection->report->notes,
                        "%zu %s no backtrace: ptrace was forbidden, or could not stop %s.", missing,
                        missing == 1 ? "thread has" : "threads have", missing == 1 ? "it" : "them");
    }
}

/* In a hang, a thread that is stuck in a kernel tells more than the one that waits for it. */
static void put_busy_thread_first(struct report *report)
{
    FOR_EACH (stack, report->threads) {
        if (stack_works_on_kernel(stack)) {
            struct stack busy = *stack;
            memmove(report->threads.items + 1, report->threads.items,
                    (stack - report->threads.items) * sizeof busy);
            report->threads.items[0] = busy;
            return;
        }
    }
}

void inspect_process(const struct inspection_request *request, struct report *report)
{
    const struct thread_snapshot *snapshot = request->snapshot;
    SCOPED(stopped_threads) stopped_here = {0};
    if (!request->stopped && !(snapshot && request->one_thread))
        stopped_here = threads_stop(request->process, snapshot ? snapshot->thread_id : 0);

    g_autofree char *maps = request->symbols ? NULL : maps_text_of(request->process);
    AUTO(symbols) own_symbols = request->symbols ? NULL : symbols_new(maps, request->detail);
    struct symbols *symbols = request->symbols ? request->symbols : own_symbols;
    AUTO(memory) memory =
        memory_new(request->process, request->core, symbols_maps(symbols), snapshot);
    AUTO(unwinder) unwinder = unwinder_new(memory, symbols_maps(symbols));
    SCOPED(python_stacks) python = python_stacks_parse(request->python);
    struct inspection inspection = {request, report, symbols, memory, unwinder, &python};

    if (snapshot)
        add_faulting_thread(&inspection);
    add_stopped_threads(&inspection, request->stopped ? request->stopped : &stopped_here);
    if (!snapshot)
        put_busy_thread_first(report);
    give_main_thread_its_python_stack(&inspection);
    symbols_add_modules(symbols, report);
}
