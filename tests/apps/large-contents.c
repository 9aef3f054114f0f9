/* Gives a driver that does nothing contents which are hard to copy, and then crashes. Byte N of
 * them is 1 + N % 251.
 *
 * Usage: large-contents after|during|hole|jump|guarded SIZE */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <CL/cl_icd.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 64 << 10
};

static const char *way;
static jmp_buf outside;
static __typeof__(clCreateBuffer) *drivers_create;

static cl_mem create(cl_context owner, cl_mem_flags flags, size_t size, void *data, cl_int *status)
{
    if (strcmp(way, "during") == 0)
        abort();
    if (strcmp(way, "jump") == 0)
        longjmp(outside, 1);
    if (strcmp(way, "hole") == 0)
        (void)*((volatile char *)data + size / 2);
    return drivers_create(owner, flags, size, data, status);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;

    way = argv[1];
    size_t size = atol(argv[2]);
    unsigned char *data = malloc(size);
    for (size_t i = 0; i < size; i++)
        data[i] = 1 + i % 251;

    open_device();
    cl_icd_dispatch *driver = *(cl_icd_dispatch **)queue;
    drivers_create = driver->clCreateBuffer;
    driver->clCreateBuffer = create;

    if (strcmp(way, "hole") == 0)
        mprotect((void *)((uintptr_t)(data + size / 2) & -PAGE), PAGE, PROT_NONE);
    if (strcmp(way, "guarded") == 0) {
        static _Alignas(PAGE) unsigned char variable[PAGE];
        mprotect(variable, PAGE, PROT_NONE);
        new_buffer(size, variable);
        abort();
    }

    if (setjmp(outside) != 0)
        way = "after";
    new_buffer(size, data);
    memset(data, 0, size);
    abort();
}
