/* What `crashtool run` was asked to do. */
#pragma once

#include <stdbool.h>

struct supervision {
    char **command;
    double hang_timeout; /* in seconds; 0 for none */
    bool exact;
    bool no_data;
    void (*tell)(const char *notice);
};
