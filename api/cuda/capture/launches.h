/* Launches, which come by the million, and so have a shorter way into the log than other calls. */
#pragma once

#include "api/cuda/capture/functions.h"
#include "api/cuda/capture/node_sites.h"
#include "source/includes/pack.h"

struct launch_shape {
    uint64_t function;
    uint64_t grid[3];
    uint64_t block[3];
    uint64_t cluster[3];
    uint32_t shared;
    bool is_cooperative;
};

/* As the application gives them; one is null. */
struct launch_arguments {
    void **parameters;
    void **extra;
};

/* Their layout and then their bytes, as a record holds them. */
struct packed_arguments {
    struct slice bytes; /* with none where they are unknown */
    uint64_t misfit;    /* the size of a buffer that does not fit the parameters, or 0 */
};

/* Appends them to `space`, which the result points into. */
struct packed_arguments launch_pack(const struct parameter_layout *layout,
                                    struct launch_arguments arguments, struct pack *space);

/* Logs a launch that a graph has made already. A site of zeros stands for the call's own. */
void launch_record_done(struct driver_call *call, uint64_t stream, const struct launch_shape *shape,
                        const struct packed_arguments *arguments, struct launch_site site);
