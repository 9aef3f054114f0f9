/*
 * What a trace's calls did, worked out once: objects and their lives, launches, accesses to memory,
 * and order. Building it takes linear time, and a question a binary search unless it says
 * otherwise.
 *
 * Time is a call's number: "at `number`" means just before that call, and UINT64_MAX the trace's
 * end.
 */
#pragma once

#include "core/model/accesses.h"
#include "core/model/launch.h"
#include "core/model/objects.h"
#include "core/model/order.h"
#include "core/model/program.h"

/* The model may be asked only while the trace's calls and objects stay as they are. */
struct model *model_new(const struct trace *trace);
void model_free(struct model *model);
DEFINE_AUTO(model)
