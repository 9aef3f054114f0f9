// As Intel's compute runtime, whose library is libigdrcl.so. Whichever call waits asks the kernel's
// driver for a page fault, prints it to both streams through a pointer to vfprintf, and aborts.
// With -DWITHOUT_ADDRESS it learns only that its context was reset, and gives error codes.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "fake-vendor.h"

const char fake_vendor_platform[] = "Intel(R) OpenCL Graphics";

int (*print_list)(FILE *, const char *, va_list) = vfprintf;

static void print(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(file, format, arguments);
    va_end(arguments);
}

static void print_fault(FILE *file, uint64_t address)
{
    print(file,
          "Segmentation fault from GPU at 0x%" PRIx64 ", ctx_id: 1 (CCS) type: 0 (NotPresent), "
          "level: 1 (PDE), access: 1 (Write), banned: 1, aborting.\n",
          address & ~UINT64_C(0xfff));
}

int fake_vendor_meet_fault(enum fake_wait wait, uint64_t address)
{
#ifdef WITHOUT_ADDRESS
    if (wait == FAKE_EVENT_STATE || wait == FAKE_CALLBACK)
        return -777;
    return wait == FAKE_WAIT_FOR_EVENTS ? -14 : -5;
#endif
    (void)wait;
    for (int i = 0; i < 100; i++)
        print(stdout, "line %d of what the kernel gave to printf\n", i);
    print_fault(stderr, address);
    print_fault(stdout, address);
    print(stdout, "Abort was called at 313 line in file:\n%s\n",
          "./shared/source/os_interface/linux/drm_neo.cpp");
    fflush(stdout);
    abort();
}
