#include "runner/devices/program_device.h"

#include "runner/apis/checker.h"
#include "runner/apis/replay.h"
#include "runner/devices/devices.h"

struct error *program_device_settings(const char *name, bool forgives, struct string_list *settings)
{
    SCOPED(device) device = {0};
    TRY(device_choose(name, NULL, &device));
    if (!device_replay(&device)->can_choose_for_programs)
        return error_new(ERROR_USAGE,
                         "--device takes a CUDA device; an OpenCL program chooses its own");

    SCOPED(sandbox_job) job = {0};
    TRY(device_replay(&device)->select_driver(&device, &job));
    FOR_EACH (setting, job.environment)
        string_list_add(settings, "%s", *setting);

    const char *const *harmless = api_checkers[device.api]->harmless_settings;
    for (; forgives && device_is_checker(&device) && *harmless; harmless++)
        string_list_add(settings, "%s", *harmless);
    return NULL;
}
