#include "runner/source_target.h"

#include "runner/replay_once.h"

static GBytes *run_probe(const struct source_target *target, const struct trace *probe)
{
    struct replay_options options = {
        .trusted = target->trusted,
        .read_before = probe->calls.items[probe->calls.count - 1]->began,
        .skip_stack = true,
    };

    SCOPED(replay_result) result = {0};
    AUTO(error) error = replay_once(probe, target->device, &options, &result);
    return error || result.contents.count != 1 ? NULL : g_bytes_ref(result.contents.items[0].bytes);
}

struct source_target source_target_for(const struct device *device,
                                       const struct device_info *description, bool trusted)
{
    return (struct source_target){
        .trusted = trusted,
        .description = device ? &device->info : description,
        .run_probe = device ? run_probe : NULL,
        .device = device,
    };
}
