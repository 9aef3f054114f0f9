/* Describes in the journal the devices that the application finds or uses. */
#pragma once

#include "collector/recorder/journal/session.h"

/* Whether it is new, and there is room for it. */
bool devices_can_add(uint64_t handle);
void devices_add(const struct journal_device *device);

/* False too for a device that was never described. */
bool devices_is_cpu(uint64_t device);
