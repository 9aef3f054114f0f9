/* A kernel is given the application's own memory, less aligned than the parameter's type needs. */
#include <signal.h>

#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

enum {
    LARGEST_ALIGNMENT = 128 /* of any built-in type */
};

struct pointer {
    uint32_t region; /* 0 where the driver chose the address */
    uint64_t address;
    uint64_t alignment;
};

static struct pointer pointer_of(const struct diagnosis_context *context,
                                 const struct launch_argument *argument)
{
    const struct object_facts *memory = model_object(context->model, argument->value->object);
    bool is_pointer = argument->value->kind == VALUE_POINTER;
    const struct value *value =
        is_pointer ? argument->value : model_object(context->model, memory->whole)->host;
    uint64_t offset = is_pointer ? 0 : memory->offset;

    const struct object *region = value ? trace_object(context->trace, value->object) : NULL;
    uint64_t address = region ? region->address + value->number + offset : 0;
    if (address % LARGEST_ALIGNMENT == 0)
        return (struct pointer){0};
    return (struct pointer){region->id, address, address & -address};
}

/* With all such host memory moved to a fully aligned address; undecided where there is none. */
static enum trial try_aligned(struct diagnosis_context *context)
{
    AUTO(trace) aligned = trace_copy(context->trace);
    bool is_changed = false;

    FOR_EACH (argument, context->launch.arguments) {
        struct pointer pointer = pointer_of(context, argument);
        if (trace_object_kind(aligned, pointer.region) != OBJECT_HOST)
            continue;

        trace_object(aligned, pointer.region)->address =
            trace_object(context->trace, pointer.region)->address -
            pointer.address % LARGEST_ALIGNMENT;
        is_changed = true;
    }
    return is_changed ? try_change(context, aligned, "with the host memory aligned")
                      : TRIAL_UNDECIDED;
}

static bool check_argument(struct diagnosis_context *context, size_t index)
{
    const struct launch *launch = &context->launch;
    const struct launch_argument *argument = &launch->arguments.items[index];
    struct pointer pointer = pointer_of(context, argument);
    uint64_t needed = pointer.region ? bound_type(context, argument)->alignment : 0;
    if (pointer.alignment >= needed)
        return false;

    add_evidence(context, "The pointer is 0x%" PRIx64 ".", pointer.address);
    cite_call(context, "Made by",
              model_object(context->model, bound_object(context, argument))->maker);
    return conclude(context, SHOWS_VIOLATION,
                    "The host pointer behind %s of kernel %s is misaligned: it is only %" PRIu64
                    "-byte aligned, and its type, %s, needs %" PRIu64 " bytes.",
                    argument_phrase(context, launch, index), launch->name, pointer.alignment,
                    keep(context, type_pointee_text(bound_type(context, argument))), needed);
}

/* The types are content, but a cast in the kernel, or the driver, counts on more. */
static bool blame_nobody(struct diagnosis_context *context)
{
    SCOPED(string_list) pointers = {0};
    for (size_t i = 0; i < context->launch.arguments.count; i++) {
        struct pointer pointer = pointer_of(context, &context->launch.arguments.items[i]);
        if (pointer.region)
            string_list_add(&pointers, "%s is only %" PRIu64 "-byte aligned",
                            argument_phrase(context, &context->launch, i), pointer.alignment);
    }

    return conclude(context, BLAMES_NOBODY,
                    "Kernel %s faults on misaligned host memory: %s; align it to %d bytes.",
                    context->launch.name, keep(context, string_list_in_prose(&pointers)),
                    LARGEST_ALIGNMENT);
}

bool rule_misalignment(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    bool may_be_alignment = fault->access == ACCESS_PROTECTION || fault->signal == SIGBUS ||
                            fault->kind == FAULT_DEVICE;
    if (!is_kernel_fault(context) || !may_be_alignment)
        return false;

    enum trial trial = try_aligned(context);
    if (trial == TRIAL_UNCHANGED)
        return false;
    if (trial == TRIAL_CURED)
        add_evidence(context, "With the same data fully aligned, the fault goes away.");

    for (size_t i = 0; i < context->launch.arguments.count; i++) {
        if (check_argument(context, i))
            return true;
    }
    return trial == TRIAL_CURED && blame_nobody(context);
}
