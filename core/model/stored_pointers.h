/* Addresses of shared regions that lie inside a call's bytes: in a struct by value, or in data. */
#pragma once

#include "core/model/device_memory.h"

/* A trace's shared regions, ready to be searched. It borrows from the trace. */
struct region_set {
    LIST_OF(const struct object *) regions;
    uint64_t lowest;
    uint64_t highest;
};

struct region_set region_set_of(const struct trace *trace);
void region_set_clear(struct region_set *set);

/* Those that an aligned word of the call's argument or upload points into, each once. */
struct id_list region_set_pointed_to(const struct region_set *set, const struct call *call);

/* Whether `part` holds an address into a region that `whole` has, and has lost that region. */
bool trace_lost_pointed_region(const struct trace *part, const struct trace *whole);
