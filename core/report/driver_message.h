/*
 * What AMD's and Intel's GPU runtimes, and drivers written in Rust, print just before they abort.
 * The same reader serves a capture, a replay and pasted text, so white space does not count.
 */
#pragma once

#include "core/report/device_info.h"
#include "core/report/symptoms/fault.h"

/*
 * Whether the text, which may be NULL or the fault's own message, holds such words. They become the
 * fault's message. Where they tell of a kernel's fault, its kind becomes FAULT_DEVICE, with the
 * address and the access that they give; a GPU gives only the page of an address. Else the kind
 * stays. `device`, which may be NULL, gets the platform and version, where it has none.
 */
bool driver_message_read(const char *text, struct fault *fault, struct device_info *device);

/* Whether a message from there, which may be NULL, is a driver's own. */
bool driver_message_is_abort(const char *message);
