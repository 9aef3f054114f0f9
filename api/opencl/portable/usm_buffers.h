/* Buffers in the place of the allocations of a trace whose USM has become SVM. */
#pragma once

#include "core/edit/portable.h"

/* Whether any aligned word of its contents or arguments is an address in an allocation. */
bool usm_data_holds_pointers(const struct trace *trace);

/* What the trace does that buffers cannot, as a phrase; or NULL. */
const char *usm_buffers_hindrance(const struct trace *trace);

/* An api_porter, for a trace with no hindrance. */
bool usm_buffers_port(struct porting *porting, const struct call *call);
