/* Who may make a request: tokens, the browser's cookie, cross-site checks and the rate limit. */
#pragma once

#include "server/request.h"

/* Decides by the headers alone, and sets the request's token. */
MUST_CHECK struct error *access_check(struct request *request);

/* A submitter may have been let in by known_tokens.h. Sets `refusal` if its token has gone. */
MUST_CHECK struct error *access_confirm_submitter(struct request *request, struct db *db,
                                                  struct error **refusal);

/* Refuses with 401 where the secret is no good. */
MUST_CHECK struct error *access_find_token(struct request *request, const char *secret,
                                           struct bearer_token *token);

/* Refuses what a page of another site could have made a browser send. */
MUST_CHECK struct error *access_check_same_site(struct request *request);

/* Gives the browser the session's secret to keep for that long; 0 seconds takes it away. */
void access_set_cookie(struct request *request, const char *secret, int seconds);
