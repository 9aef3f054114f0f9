/* The device's memory, which is this process's. The driver's lock guards all of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "api/cuda/ptx/translate/interface.h"

enum allocation_kind {
    ALLOCATED_ON_DEVICE,
    ALLOCATED_ON_HOST,
    ALLOCATED_BY_APPLICATION, /* and only registered */
    ALLOCATED_AS_RANGE,       /* which is one with those that it touches */
    ALLOCATED_FOR_MODULE,
    ALLOCATED_BY_KERNEL,
};

/* One that is freed is kept, with a region of no size, until another takes its place. */
struct allocation {
    struct region region;
    uint64_t size;
    enum allocation_kind kind;
};

/* Zeros, at `wanted` if that is not 0 and can be had. NULL where there is no memory. */
struct allocation *allocation_new(uint64_t wanted, uint64_t size, enum allocation_kind kind);
void allocation_free(struct allocation *allocation);

/* The live one that the address lies in, or NULL. */
struct allocation *allocation_at(uint64_t address);

/* The nearest, freed or not; NULL where there is none. */
const struct allocation *allocation_near(uint64_t address);

/* Whether the bytes lie in one allocation, or in ranges that follow each other. */
bool allocations_hold(uint64_t address, uint64_t size);

void allocations_bounds(uint64_t *lowest, uint64_t *highest);
