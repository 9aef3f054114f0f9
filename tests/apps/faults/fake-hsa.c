// As ROCm's libhsa-runtime64.so, below fake-amd.c.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "fake-vendor.h"

static uint64_t fault_address;
static void (*queue_callback)(const char *);

static void *handle_events(void *agent)
{
    if (fault_address - FAKE_BUFFER_ADDRESS > UINT32_MAX)
        queue_callback("HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION: The agent attempted to access "
                       "memory beyond the largest legal address.");

    fprintf(stderr,
            "Memory access fault by GPU node-%u (Agent handle: %p) on address %p. Reason: %s.\n", 1,
            agent, (void *)(fault_address & ~UINT64_C(0xfff)),
            "Page not present or supervisor privilege");
    abort();
}

void fake_hsa_interrupt(uint64_t address, void (*on_queue_error)(const char *))
{
    static pthread_t thread;
    fault_address = address;
    queue_callback = on_queue_error;
    pthread_create(&thread, NULL, handle_events, &thread);
}
