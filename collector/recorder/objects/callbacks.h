/* The application's callbacks, for an API that stands in between to know which calls they make. */
#pragma once

#include "collector/recorder/journal/threads.h"

/* These lie outside the journal, as a forked child still needs those of its parent. */
struct registration {
    void (*function)(void);
    void *user_data;
    uint32_t number; /* the low half of the `began` of the call that registered it */
    bool comes_once;
    struct registration *next_free;
};

/* A lasting copy, which the driver is given as user data. NULL where there is no room. */
struct registration *callbacks_register(const struct registration *wanted);

/* Under the lock. Whether one of those that come once is still to come. */
bool callbacks_are_pending(void);

/* A callback that is running. */
struct visit {
    struct registration registration;
    struct thread *thread;
    struct nesting outer;
};

/* Around the application's function. The thread may be NULL. */
struct visit callback_enter(struct thread *thread, struct registration *registration);
void callback_leave(const struct visit *visit);

#define SCOPED_VISIT __attribute__((cleanup(callback_leave))) struct visit
