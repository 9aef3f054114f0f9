/*
 * Stands in front of whoever else handles the signals of a fault. That handler runs first, and only
 * a signal that it leaves fatal is reported.
 */
#pragma once

#include "collector/recorder/crash/watched.h"

enum {
    /* How many different handlers one signal may have had behind ours. */
    SIGNAL_LINK_COUNT = 16
};

/* Each link has an entry function of its own, as others restore what they once found installed. */
struct signal_link {
    struct sigaction earlier;
    bool keep_blocked; /* although the earlier handler asked for SA_NODEFER */
};

/* Link 0 stands for the default action. */
extern struct signal_link signal_links[NSIG][SIGNAL_LINK_COUNT];

/* These three are SIGNAL-SAFE. */
bool signal_action_is_ours(const struct sigaction *action);
void signal_install(int signal, int link);
void signal_take_request(int signal, siginfo_t *info, void *context);

/* For exit(): reports the signal whose earlier handler is calling it, if any. */
void signals_report_abandoned(void);

/* Goes in front again wherever someone has taken a signal. One thread at a time. */
void signals_arm(void);
