/*
 * Works through db/announcements.h, with a thread for each receiver so that none holds up another.
 * An announcement is removed only once its receiver has taken it. One announcer at most may work on
 * a home.
 */
#pragma once

#include "announce/settings.h"

/* Is told, on any thread, what an operator would want in a log. */
typedef void announcer_logger(const char *format, ...) G_GNUC_PRINTF(1, 2);

struct announcer;

/* The settings must outlast it. With NULL for them, no further announcements are noted. */
MUST_CHECK struct error *announcer_start(const struct announce_settings *settings, bool jobs_run,
                                         announcer_logger *log, struct announcer **announcer);

/* Gives attempts that are under way a few seconds. */
void announcer_free(struct announcer *announcer);
DEFINE_AUTO(announcer)
