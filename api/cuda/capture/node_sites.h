/* Where the application made the launches that streams captured into graphs. */
#pragma once

#include <stdint.h>

struct launch_site {
    uint16_t native;
    uint16_t python;
};

/* For the node that the driver's stream has just added. */
void node_sites_note(uint64_t stream, struct launch_site site);

/* Zeros where it is not known. */
struct launch_site node_site(uint64_t node);
