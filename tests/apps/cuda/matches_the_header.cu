/* Compiles, as C, only if what crashtool knows of CUDA's driver agrees with the toolkit's headers. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <cudaTypedefs.h>

#include "api/cuda/table/driver_types.h"

#define SAME(own, real) _Static_assert((long)(own) == (long)(real), #own);
#define SAME_SIZE(own, real) SAME(sizeof(struct own), sizeof(real))
#define SAME_PLACE(own, field, real, its_field) \
    SAME(offsetof(struct own, field), offsetof(real, its_field))

#define STATUS(name, number) SAME(number, name)
#include "api/cuda/table/statuses.def"

/* Each function exists, and so does the version from which its base name leads to it. */
#define PLAIN_ENTRY_false(name, base, since) PFN_##base##_v##since name##_type = 0;
#define PLAIN_ENTRY_true(name, base, since)
#define ENTRY(name, base, since, hook, is_per_thread) \
    void *name##_address = (void *)name;              \
    PLAIN_ENTRY_##is_per_thread(name, base, since)
#include "api/cuda/capture/driver_functions.def"

SAME(STREAM_LEGACY, CU_STREAM_LEGACY)
SAME(STREAM_PER_THREAD, CU_STREAM_PER_THREAD)
SAME(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING)
SAME(EVENT_WITHOUT_TIMING, CU_EVENT_DISABLE_TIMING)
SAME(LOOK_UP_PER_THREAD_STREAM, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
SAME(HOST_PORTABLE_AND_MAPPED, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP)
SAME(ATTACH_GLOBAL, CU_MEM_ATTACH_GLOBAL)
SAME(EXTRA_BUFFER, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
SAME(EXTRA_BUFFER_SIZE, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
SAME(LAUNCH_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
SAME(LAUNCH_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
SAME(DEVICE_MOST_THREADS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
SAME(DEVICE_SHARED_MEMORY, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)
SAME(DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
SAME(DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
SAME(MEMORY_TYPE_HOST, CU_MEMORYTYPE_HOST)
SAME(MEMORY_TYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED)
SAME(NODE_GRAPH, CU_GRAPH_NODE_TYPE_GRAPH)
SAME(NODE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_EVENT_RECORD)
SAME(NODE_FREE, CU_GRAPH_NODE_TYPE_MEM_FREE)
SAME(RESOURCE_PITCHED, CU_RESOURCE_TYPE_PITCH2D)
SAME(PHYSICAL_PINNED, CU_MEM_ALLOCATION_TYPE_PINNED)
SAME(LOCATION_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE)
SAME(ACCESS_READ_AND_WRITE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)

SAME_SIZE(cuda_plane_copy, CUDA_MEMCPY2D_v2)
SAME_PLACE(cuda_plane_copy, to.device, CUDA_MEMCPY2D_v2, dstDevice)
SAME_SIZE(cuda_box_copy, CUDA_MEMCPY3D_v2)
SAME_PLACE(cuda_box_copy, to.pitch, CUDA_MEMCPY3D_v2, dstPitch)
SAME_PLACE(cuda_box_copy, to.context, CUDA_MEMCPY3D_PEER, dstContext)
SAME_SIZE(cuda_fill, CUDA_MEMSET_NODE_PARAMS_v1)
SAME_PLACE(cuda_fill, element_size, CUDA_MEMSET_NODE_PARAMS_v1, elementSize)
SAME_SIZE(cuda_launch_attribute, CUlaunchAttribute)
SAME_PLACE(cuda_launch_attribute, value, CUlaunchAttribute, value)
SAME_SIZE(cuda_launch_config, CUlaunchConfig)
SAME_PLACE(cuda_launch_config, stream, CUlaunchConfig, hStream)
SAME_SIZE(cuda_kernel_node, CUDA_KERNEL_NODE_PARAMS_v2)
SAME_PLACE(cuda_kernel_node, kernel, CUDA_KERNEL_NODE_PARAMS_v2, kern)
SAME_SIZE(cuda_plane_array, CUDA_ARRAY_DESCRIPTOR_v2)
SAME_SIZE(cuda_box_array, CUDA_ARRAY3D_DESCRIPTOR_v2)
SAME_SIZE(cuda_resource, CUDA_RESOURCE_DESC)
SAME_PLACE(cuda_resource, flags, CUDA_RESOURCE_DESC, flags)
SAME_SIZE(cuda_sampling, CUDA_TEXTURE_DESC)
SAME_SIZE(cuda_physical_memory, CUmemAllocationProp)
SAME_PLACE(cuda_physical_memory, device, CUmemAllocationProp, location.id)
SAME_SIZE(cuda_memory_access, CUmemAccessDesc)
