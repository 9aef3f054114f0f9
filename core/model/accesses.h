/* Which memory a call reads and writes. */
#pragma once

#include "core/model/index.h"

struct access {
    uint32_t object; /* as the call names it */
    uint32_t whole;  /* the allocation that holds the bytes */
    uint64_t offset; /* in that */
    uint64_t size;
    bool reads;
    bool writes;
    bool is_exact; /* it touches all these bytes; otherwise any of them */
    int argument;  /* of a launch: the index of the one that it comes by; else API_NONE */
};

struct access_list {
    struct access *items;
    size_t count;
};

/*
 * For a transfer, a host's store, a map, a launch, or a call that makes memory from the host's. A
 * launch may read all that is bound to it, and write what is not read-only; where it goes by
 * pointers that lie in memory is not known. A map stands for what the host may do in the mapping.
 */
struct access_list model_accesses(const struct model *model, const struct call *call);
void access_list_clear(struct access_list *accesses);
