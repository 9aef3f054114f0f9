/* Where each call has the parameters that the recorder reads often, looked up once. */
#pragma once

#include "core/trace/table.h"

/* Positions, or API_NONE. */
struct layout {
    int queue;
    int kernel;
    int index;
    int size;
    int argument;
    int status;
    int event;
    int blocking;
    int callback;
    int new_handles;
    bool binds_bytes; /* and not a pointer */
    bool writes_pointer;
    bool needs_event; /* it exists only to give one, and must fail with no place for it */
    bool sets_up;     /* a driver may start threads or take over signals in it */
};

extern struct layout layouts[CALL_LIMIT];

/* Before any call is recorded. */
void layouts_fill(void);
