// Opens the loader that its argument names, as hashcat and OpenCV do, and passes a bad handle.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#define FIND(name) ((__typeof__(name) *)dlsym(loader, #name))

int main(int argc, char **argv)
{
    void *loader = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!loader) {
        fprintf(stderr, "%s\n", dlerror());
        return 2;
    }

    cl_platform_id platform;
    cl_device_id device;
    FIND(clGetPlatformIDs)(1, &platform, NULL);
    FIND(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    FIND(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    return FIND(clRetainSampler)((cl_sampler)0x40);
}
