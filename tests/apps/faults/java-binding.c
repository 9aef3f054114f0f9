// A native library that sets up OpenCL when a JVM loads it.
#define CL_TARGET_OPENCL_VERSION 120
#include "../host.h"

#define JNI_VERSION_1_6 0x10006

int JNI_OnLoad(void *machine, void *reserved)
{
    (void)machine;
    (void)reserved;
    open_device();
    return JNI_VERSION_1_6;
}
