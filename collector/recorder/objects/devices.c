#include "collector/recorder/objects/devices.h"

static const struct journal_device *find(uint64_t handle)
{
    const struct journal *journal = session.journal;
    for (uint32_t i = 0; i < journal->device_count; i++) {
        if (journal->devices[i].handle == handle)
            return &journal->devices[i];
    }
    return NULL;
}

bool devices_can_add(uint64_t handle)
{
    return !find(handle) && session.journal->device_count < JOURNAL_DEVICES;
}

void devices_add(const struct journal_device *device)
{
    LOCK_SCOPE;
    struct journal *journal = session.journal;
    if (devices_can_add(device->handle)) {
        journal->devices[journal->device_count] = *device;
        journal->device_count++;
    }
}

bool devices_is_cpu(uint64_t device)
{
    const struct journal_device *described = find(device);
    return described && described->is_cpu;
}
