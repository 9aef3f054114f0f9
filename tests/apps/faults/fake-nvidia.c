// The codes of NVIDIA's driver 580. Callbacks are told that even the launch at fault completed.
#include "fake-vendor.h"

const char fake_vendor_platform[] = "Fake GPU";

int fake_vendor_meet_fault(enum fake_wait wait, uint64_t address)
{
    static const int codes[] = {
        [FAKE_FINISH] = -36,        [FAKE_TRANSFER] = -5, [FAKE_WAIT_FOR_EVENTS] = -9999,
        [FAKE_EVENT_STATE] = -9999, [FAKE_CALLBACK] = 0,
    };
    (void)address;
    return codes[wait];
}
