/* The half of signals.h that runs outside signal handlers. */
#include <dlfcn.h>

#include "collector/recorder/crash/signals.h"

static const int fault_signals[] = {FAULT_SIGNALS};

static int links_used[NSIG];

/* Python's faulthandler raises the signal anew, which unblocked would end the process unseen. */
static bool is_pythons(const struct sigaction *action)
{
    Dl_info handler;
    Dl_info python;
    void *any_function = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    return any_function && dladdr(action->sa_handler, &handler) && dladdr(any_function, &python) &&
           handler.dli_fbase == python.dli_fbase;
}

/* Negative where all are taken. */
static int link_for(int signal, const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL)
        return 0;

    for (int link = 1; link <= links_used[signal]; link++) {
        const struct sigaction *known = &signal_links[signal][link].earlier;
        if (known->sa_handler == action->sa_handler && known->sa_flags == action->sa_flags)
            return link;
    }
    if (links_used[signal] == SIGNAL_LINK_COUNT - 1)
        return -1;

    int link = ++links_used[signal];
    signal_links[signal][link] =
        (struct signal_link){*action, (action->sa_flags & SA_NODEFER) && is_pythons(action)};
    return link;
}

static void arm_signal(int signal)
{
    struct sigaction action;
    if (sigaction(signal, NULL, &action) != 0 || signal_action_is_ours(&action))
        return;

    int link = link_for(signal, &action);
    if (link >= 0)
        signal_install(signal, link);
}

static void arm_requests(void)
{
    struct sigaction action;
    if (sigaction(REQUEST_SIGNAL, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;

    action.sa_sigaction = signal_take_request;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(REQUEST_SIGNAL, &action, NULL);
}

void signals_arm(void)
{
    for (size_t i = 0; i < sizeof fault_signals / sizeof *fault_signals; i++)
        arm_signal(fault_signals[i]);
    arm_requests();
}
