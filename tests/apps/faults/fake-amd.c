// As ROCm's libamdocl64.so: no call learns of a fault. A thread of the HSA runtime does, and either
// ends the process itself or, for an address beyond the GPU's range, calls this library, which
// does.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fake-vendor.h"

const char fake_vendor_platform[] = "AMD Accelerated Parallel Processing";

void fake_hsa_interrupt(uint64_t address, void (*on_queue_error)(const char *));

static void on_queue_error(const char *error)
{
    char message[256];
    snprintf(message, sizeof message, "Callback: Queue %p aborting with error : %s code: 0x29",
             (void *)message, error);
    fprintf(stderr, ":0:%-25s:2992: 4026031038 us:  %s\n", "rocdevice.cpp", message);
    abort();
}

int fake_vendor_meet_fault(enum fake_wait wait, uint64_t address)
{
    (void)wait;
    fake_hsa_interrupt(address, on_queue_error);
    for (;;)
        pause();
}
