#include "cli/progress_output.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/output.h"

static const double terminal_interval = 0.1;
static const double log_interval = 2;
static const char clear_line[] = "\r\033[K";

void print_progress(const struct progress *progress, void *unused G_GNUC_UNUSED)
{
    static double due;
    bool is_terminal = isatty(STDERR_FILENO);
    if (progress->seconds < due && !progress->is_milestone)
        return;
    if (!progress->is_milestone)
        due = progress->seconds + (is_terminal ? terminal_interval : log_interval);

    g_autofree char *line = g_strdup_printf("%.0f s: %" PRIu64 " tokens, %" PRIu64
                                            " calls, %" PRIu64 " bytes; %" PRIu64 " tried; %s",
                                            progress->seconds, progress->tokens, progress->calls,
                                            progress->data, progress->candidates, progress->step);
    if (is_terminal)
        fprintf(stderr, "%s%s", clear_line, line);
    else
        print_notice("%s", line);
}

void end_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs(clear_line, stderr);
}

void print_step(const char *step)
{
    print_notice("%s", step);
}
