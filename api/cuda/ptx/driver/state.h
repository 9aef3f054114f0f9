/*
 * `ptx` is a libcuda.so.1 that runs kernels on the processor. All work is done within its call, but
 * a fault is told only by a later one, as on a GPU.
 */
#pragma once

#include <glib.h>

#include "api/cuda/table/driver_types.h"

/* Defines a function of the driver. */
#define EXPORT(name, ...)                                                                          \
    __attribute__((visibility("default"))) int name(__VA_ARGS__);                                  \
    int name(__VA_ARGS__)

/* Gives it another name. */
#define ALSO(name, alias_name)                                                                     \
    __attribute__((visibility("default"), alias(#name))) __typeof__(name) alias_name;

enum {
    ARCHITECTURE = 90
};

/* Holds the one lock until the end of the scope. */
#define LOCK_DRIVER                                                                                \
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&driver_lock)
extern GRecMutex driver_lock;

/* As with a GPU, a child cannot use what its parent has started: from here on, its calls fail. */
int state_start(void);

/* How much kernels may have from malloc() at once. */
size_t device_heap_size(void);

void state_note_fault(int status);
void state_forget_fault(void);

/* Whether a kernel has faulted, so that no later work is done. */
bool state_has_faulted(void);

/* The status for a call that waits, which is the first to tell of a fault. */
int state_after_waiting(void);

/* The status for one that does not. */
int state_without_waiting(void);

/* Notes what the device does not have, and gives CUDA_ERROR_NOT_SUPPORTED. */
int state_lack(const char *format, ...) G_GNUC_PRINTF(1, 2);
