// What tells one vendor's fake driver from another's; fake-gpu.c is the rest.
#pragma once

#include <stdint.h>

#define FAKE_BUFFER_ADDRESS 0x7f0000000000

enum fake_wait {
    FAKE_FINISH,
    FAKE_TRANSFER,
    FAKE_WAIT_FOR_EVENTS,
    FAKE_EVENT_STATE,
    FAKE_CALLBACK,
};

extern const char fake_vendor_platform[];

// What the application is told after a kernel has stored at that address, if the process lives on.
int fake_vendor_meet_fault(enum fake_wait wait, uint64_t address);
