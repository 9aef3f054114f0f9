/* The service: the HTTP API, the pages, the job queue and retention, on the home's database. */
#pragma once

#include "server/options.h"

struct server;

/* Returns once it is taking requests. The options must outlast the server. */
MUST_CHECK struct error *server_start(const struct server_options *options, struct server **server);

/* "http://127.0.0.1:8470" */
const char *server_url(const struct server *server);

/* A URL that signs one browser in, soon; NULL where the server cannot know its readers' address. */
MUST_CHECK struct error *server_sign_in_link(struct server *server, char **link);

/*
 * Ends connections that are too slow, and prunes a little when that is due. To be called about once
 * a second, by one thread.
 */
void server_keep_house(struct server *server);

/* Lets requests under way finish, for a few seconds, and puts running jobs back in the queue. */
void server_free(struct server *server);
DEFINE_AUTO(server)
