/*
 * Takes requests from libmicrohttpd through the limits and access checks to their handlers. Each
 * connection has a thread, so a handler may wait for the disk.
 */
#pragma once

#include "server/state.h"

MUST_CHECK struct error *http_start(struct server *server);

/* Takes no new requests, and waits a few seconds for those under way. */
void http_stop(struct server *server);
