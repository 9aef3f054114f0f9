/* Describes in the journal the devices that the application finds or uses. */
#pragma once

#include "collector/recorder/journal/session.h"

void devices_describe(cl_device_id device);
void devices_describe_context(cl_context context);

/* False too for a device that was never described. */
bool devices_is_cpu(uint64_t device);
