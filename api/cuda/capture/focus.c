#include "api/cuda/capture/focus.h"

#include "api/cuda/capture/streams.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/journal/copy_budget.h"

enum {
    /* Of each kernel, the launches whose inputs are taken unasked. */
    FIRST_LAUNCHES = 4,
};

static PER_JOURNAL atomic_bool has_run_binary_kernel;

/* Gives the size of all that the arguments point into. */
static size_t mark_inputs(struct slice arguments)
{
    size_t total = 0;
    FOR_EACH_OBJECT (region, OBJECT_SVM)
        region->memory.is_input = false;

    for (size_t at = 0; at + sizeof(uint64_t) <= arguments.size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, arguments.bytes + at, sizeof word);
        struct live_object *region = objects_find_svm(word);
        if (region && !region->memory.is_input) {
            region->memory.is_input = true;
            total += region->memory.size;
        }
    }
    return total;
}

void focus_note_launch(bool is_portable)
{
    if (!is_portable)
        atomic_store_explicit(&has_run_binary_kernel, true, memory_order_relaxed);
}

bool focus_before_launch(const struct launched_function *function, struct slice arguments)
{
    focus_note_launch(function->is_portable);

    bool would_help =
        function->is_portable && function->launches < FIRST_LAUNCHES && has_run_binary_kernel;
    if ((!function->is_in_focus && !would_help) || streams_capture() || session.no_data ||
        session.is_whole)
        return false;
    {
        LOCK_SCOPE;
        size_t size = mark_inputs(arguments);
        if (!function->is_in_focus &&
            (session.has_focus || !copy_budget_take(FOR_LARGE_COPIES, size)))
            return false;
    }

    checkpoints_take_inputs();
    has_run_binary_kernel = false;
    return true;
}
