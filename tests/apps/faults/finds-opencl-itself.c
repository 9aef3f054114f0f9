// Opens the loader that its argument names, as hashcat and OpenCV do, and passes a bad handle.
// Given a second argument, it first opens and closes the loader to see whether there is a platform.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#define FIND(name) ((__typeof__(name) *)dlsym(loader, #name))

static void probe(const char *path)
{
    void *loader = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    cl_uint count;
    FIND(clGetPlatformIDs)(0, NULL, &count);
    dlclose(loader);
}

int main(int argc, char **argv)
{
    if (argc > 2)
        probe(argv[1]);

    void *loader = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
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
