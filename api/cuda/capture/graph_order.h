/* The nodes of a graph in an order in which one stream could run them. */
#pragma once

#include "source/includes/pack.h"

/* Appends their handles. False where the driver does not tell. */
bool graph_order_nodes(uint64_t graph, struct pack *ordered);
