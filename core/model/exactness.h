/*
 * Follows inexact data through a trace: from uploads into memory, by copies, and by launches into
 * all that they may write. In doubt, memory counts as touched by it.
 */
#pragma once

#include "core/model/model.h"

/*
 * The worst exactness of what the launches numbered `first` to `last` were given: their arguments,
 * and the memory that those name, as uploads, copies and earlier launches left it.
 */
enum exactness launch_input_exactness(const struct trace *trace, uint64_t first, uint64_t last);

/* The worst exactness of the call's own arguments. */
enum exactness call_exactness(const struct call *call);

/* What is known after some calls. The model must outlive it. */
struct exactness_flow *exactness_flow_new(const struct model *model);
void exactness_flow_free(struct exactness_flow *flow);
DEFINE_AUTO(exactness_flow)

/* Takes in the next of the model's calls. */
void exactness_flow_add(struct exactness_flow *flow, const struct call *call);

struct id_list {
    uint32_t *items;
    size_t count;
};

/*
 * The whole buffers, images and SVM regions that the launch, as the next call, would find with
 * inexact or missing contents. The caller frees the items.
 */
struct id_list exactness_flow_lost_inputs(struct exactness_flow *flow, const struct call *launch);
