#include "collector/handler/reader/window.h"

static bool is_recorded_work(const struct call *call)
{
    return call->status == 0 && !call->restores;
}

static void mark_outstanding(struct reading *reading)
{
    /* NVIDIA's driver tells of completion for the very launch that faulted. */
    bool trusts_callbacks =
        !reading->file->journal->crash.device_status || reading_api_device(reading)->marks_progress;
    g_autofree bool *is_over = g_new0(bool, reading->steps.count + 1);
    for (size_t i = 0; i < reading->steps.count; i++) {
        const struct step *step = &reading->steps.items[i];
        is_over[i] = is_recorded_work(step->call) && step->call->ended &&
                     (call_blocks(step->call) || (step->completed && trusts_callbacks));
    }

    g_autofree const struct call **waiters = model_waiters(reading->model, is_over);
    for (size_t i = 0; i < reading->steps.count; i++) {
        struct step *step = &reading->steps.items[i];
        step->outstanding = is_recorded_work(step->call) && call_has(step->call, EFFECT_ENQUEUE) &&
                            !(step->call->ended && waiters[i]);
    }
}

/* Whether the queue runs one command at a time, and a watched one's callback comes as it ends. */
static bool shows_progress(const struct reading *reading, uint32_t queue,
                           const struct call *command)
{
    if (reading_api_device(reading)->marks_progress)
        return !(reading->file->journal->flags & JOURNAL_PROGRESS_MISSED);

    const struct call *maker = model_object(reading->model, queue)->maker;
    const struct journal_device *device = maker ? reading_device(reading, maker) : NULL;
    return device && device->calls_back_at_once &&
           model_is_in_order(reading->model, queue, command->began);
}

void window_find(struct reading *reading, struct inflight_calls *inflight)
{
    mark_outstanding(reading);

    /* Queues on which nothing after an unfinished, watched command can have started. */
    g_autoptr(GHashTable) stuck = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps) {
        uint32_t queue = step->outstanding ? call_value(step->call, MEANS_QUEUE)->object : 0;
        if (!step->outstanding || g_hash_table_contains(stuck, GUINT_TO_POINTER(queue)))
            continue;

        bool is_followed = shows_progress(reading, queue, step->call);
        if (call_has(step->call, EFFECT_LAUNCH)) {
            inflight->earliest_launch = inflight->earliest_launch ?: step->call;
            inflight->latest_launch = step->call;
            step->may_be_running = is_followed && !reading_api_device(reading)->marks_progress;
        }
        if (is_followed && step->record && (step->record->flags & RECORD_WATCHED))
            g_hash_table_add(stuck, GUINT_TO_POINTER(queue));
    }
}
