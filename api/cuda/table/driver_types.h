/*
 * The structs and numbers of CUDA's driver that crashtool uses, so that it builds with no toolkit.
 * tests/apps/cuda/matches_the_header.cu holds them against the real cuda.h.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CUDA_DRIVER_NAME "libcuda.so.1"

enum cuda_status {
#define STATUS(name, number) CODE_##name = (number),
#include "api/cuda/table/statuses.def"
};

/* After one of these the context is lost, and every later call gives the same. */
static inline bool cuda_status_is_sticky(int status)
{
    return status == CODE_CUDA_ERROR_ILLEGAL_ADDRESS || status == CODE_CUDA_ERROR_LAUNCH_TIMEOUT ||
           status == CODE_CUDA_ERROR_ASSERT ||
           (status >= CODE_CUDA_ERROR_HARDWARE_STACK_ERROR &&
            status <= CODE_CUDA_ERROR_LAUNCH_FAILED);
}

enum {
    STREAM_LEGACY = 1,
    STREAM_PER_THREAD = 2,
    STREAM_NON_BLOCKING = 1,
    EVENT_WITHOUT_TIMING = 2,
    LOOK_UP_PER_THREAD_STREAM = 2,
    HOST_PORTABLE_AND_MAPPED = 3,
    ATTACH_GLOBAL = 1,

    EXTRA_BUFFER = 1,
    EXTRA_BUFFER_SIZE = 2,
    LAUNCH_COOPERATIVE = 2,
    LAUNCH_CLUSTER = 4,

    DEVICE_MOST_THREADS = 1,
    DEVICE_SHARED_MEMORY = 8,
    DEVICE_MAJOR = 75,
    DEVICE_MINOR = 76,
};

enum cuda_memory_type {
    MEMORY_TYPE_HOST = 1,
    MEMORY_TYPE_DEVICE,
    MEMORY_TYPE_ARRAY,
    MEMORY_TYPE_UNIFIED,
};

struct cuda_plane_side {
    size_t x;
    size_t y;
    enum cuda_memory_type type;
    uint64_t host;
    uint64_t device;
    uint64_t array;
    size_t pitch;
};

struct cuda_plane_copy {
    struct cuda_plane_side from;
    struct cuda_plane_side to;
    size_t width;
    size_t height;
};

struct cuda_box_side {
    size_t x;
    size_t y;
    size_t z;
    size_t level;
    enum cuda_memory_type type;
    uint64_t host;
    uint64_t device;
    uint64_t array;
    uint64_t context; /* of a copy between peers alone */
    size_t pitch;
    size_t height;
};

struct cuda_box_copy {
    struct cuda_box_side from;
    struct cuda_box_side to;
    size_t width;
    size_t height;
    size_t depth;
};

static inline struct cuda_box_side cuda_box_side_of(const struct cuda_plane_side *side,
                                                    size_t height)
{
    return (struct cuda_box_side){
        side->x,      side->y,     .type = side->type,   .host = side->host,
        side->device, side->array, .pitch = side->pitch, side->y + height};
}

static inline struct cuda_box_copy cuda_box_of_plane(const struct cuda_plane_copy *plane)
{
    return (struct cuda_box_copy){cuda_box_side_of(&plane->from, plane->height),
                                  cuda_box_side_of(&plane->to, plane->height), plane->width,
                                  plane->height, 1};
}

struct cuda_fill {
    uint64_t to;
    size_t pitch;
    unsigned value;
    unsigned element_size;
    size_t width; /* in elements */
    size_t height;
};

struct cuda_launch_attribute {
    unsigned id;
    unsigned padding;
    unsigned value[16];
};

struct cuda_launch_config {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared;
    uint64_t stream;
    struct cuda_launch_attribute *attributes;
    unsigned attribute_count;
};

struct cuda_kernel_node {
    uint64_t function;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared;
    void **parameters;
    void **extra;
    uint64_t kernel; /* this and the next came with CUDA 12 */
    uint64_t context;
};

enum cuda_node_type {
    NODE_KERNEL,
    NODE_COPY,
    NODE_FILL,
    NODE_HOST,
    NODE_GRAPH,
    NODE_EMPTY,
    NODE_EVENT_WAIT,
    NODE_EVENT_RECORD,
    NODE_ALLOCATION = 10,
    NODE_FREE,
};

struct cuda_plane_array {
    size_t width;
    size_t height;
    unsigned format;
    unsigned channels;
};

struct cuda_box_array {
    size_t width;
    size_t height;
    size_t depth;
    unsigned format;
    unsigned channels;
    unsigned flags;
};

enum cuda_resource_type {
    RESOURCE_ARRAY,
    RESOURCE_LEVELS,
    RESOURCE_LINEAR,
    RESOURCE_PITCHED,
};

struct cuda_resource {
    enum cuda_resource_type type;
    uint64_t object; /* the array, or the memory's address */
    uint64_t rest[15];
    unsigned flags;
};

struct cuda_sampling {
    unsigned words[26];
};

enum {
    PHYSICAL_PINNED = 1,
    LOCATION_DEVICE = 1,
    ACCESS_READ_AND_WRITE = 3,
};

struct cuda_physical_memory {
    unsigned type;
    unsigned handle_types;
    unsigned location_type;
    int device;
    uint64_t reserved[2];
};

struct cuda_memory_access {
    unsigned location_type;
    int device;
    unsigned flags;
};

/* A launch's arguments, where they are given as one buffer. */
struct cuda_extra {
    const void *buffer;
    size_t size;
};

static inline struct cuda_extra cuda_read_extra(void **extra)
{
    struct cuda_extra read = {0};
    for (; extra && extra[0]; extra += 2) {
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            read.buffer = extra[1];
        else if ((uintptr_t)extra[0] == EXTRA_BUFFER_SIZE && extra[1])
            read.size = *(const size_t *)extra[1];
    }
    return read;
}
