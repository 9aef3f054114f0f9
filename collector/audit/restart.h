/*
 * Starts the program again, before any of its code has run, where its libraries need more static
 * TLS than there is room for (see static_tls.h).
 */
#pragma once

#include <link.h>

/* Takes out of the environment what an earlier start left there. Call it first. */
void restart_take_over(void);

/* For each library that is loaded at the start. It returns only if this process goes on. */
void restart_if_short_of_tls(const struct link_map *library);
