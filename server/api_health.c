/* What a monitor or a load balancer asks. */
#include "server/routes.h"

struct error *get_health(struct request *request)
{
    if (!health_is_good(&request->server->health, request->server->connections))
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                              "submissions cannot be stored; see the server's disk and log");

    reply_json(request, json_pack("{ss ss}", "status", "ok", "version", CRASHTOOL_VERSION));
    return NULL;
}
