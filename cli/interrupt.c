#include "cli/interrupt.h"

#include <signal.h>

#include "core/base/scope.h"

static atomic_bool interrupted;

static void note_interrupt(int signal G_GNUC_UNUSED)
{
    interrupted = true;
}

const atomic_bool *stop_on_interrupt(void)
{
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &interrupted;
}
