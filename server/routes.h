/* The table of routes.def, and the handlers that it names, which the api_*.c files define. */
#pragma once

#include "server/request.h"

#define API_PREFIX "/api/v1/"

/* An admin may use every route. */
enum access {
    ANYONE,
    SUBMITTER,
    JOB_OWNER, /* the token of the job that the path's first * names */
    ADMIN,
};

enum body_kind {
    NO_BODY,
    JSON_BODY,
    TEXT_BODY,
    REPORT_BODY,
};

/* Fills the reply, or fails and leaves it without contents. */
typedef struct error *route_handler(struct request *request);

struct route {
    const char *method;
    const char *path;
    enum access access;
    enum body_kind body;
    route_handler *handle;
};

#define ROUTE(method, path, access, body, handler) route_handler handler;
#include "server/routes.def"
#undef ROUTE

/* For all that lies outside the API. */
route_handler get_page;

/* Sets the request's route and its parts. */
MUST_CHECK struct error *route_find(struct request *request);

/* In bytes. */
uint64_t route_body_limit(const struct request *request);

/* The number in the path of a job's route; 0, which no job has, for what is no number. */
int64_t request_job_id(const struct request *request);
