#include "server/listener.h"

#include <arpa/inet.h>
#include <netdb.h>

#include "core/base/files.h"

#define LOOPBACK "127.0.0.1"

enum {
    MAPPED_IPV4_OFFSET = 12
};

static struct error *split_address(const char *address, char **host, char **port)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?:(?|\\[(.+)\\]|([^:]*)):)?(\\d+)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits = NULL;
    if (g_regex_match(form, address, 0, &match))
        digits = g_match_info_fetch(match, 2);
    if (!digits || !g_ascii_string_to_unsigned(digits, 10, 0, UINT16_MAX, NULL, NULL))
        return error_new(ERROR_USAGE, "'%s' is not an address like " LOOPBACK ":8470", address);

    g_autofree char *name = g_match_info_fetch(match, 1);
    *host = g_strdup(*name ? name : LOOPBACK);
    *port = g_steal_pointer(&digits);
    return NULL;
}

static struct error *bind_to(const struct addrinfo *place, const char *address, int *bound)
{
    AUTO_FD made = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int on = 1;
    if (made < 0 || setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
        bind(made, place->ai_addr, place->ai_addrlen) < 0 || listen(made, SOMAXCONN) < 0) {
        AUTO(error) cause = error_from_errno("cannot listen on %s", address);
        return error_new(ERROR_FAILED, "%s; choose another address with --listen", cause->message);
    }

    *bound = g_steal_fd(&made);
    return NULL;
}

static void describe(struct listener *listener, const char *scheme, const char *host)
{
    /* It has room for both families, and the port has the same place in each. */
    struct sockaddr_in6 bound = {0};
    socklen_t size = sizeof bound;
    getsockname(listener->socket, (struct sockaddr *)&bound, &size);

    listener->port = ntohs(bound.sin6_port);
    listener->is_loopback = address_is_loopback((struct sockaddr *)&bound);
    listener->url =
        g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, listener->port, "", NULL, NULL);
}

struct error *listener_open(const char *address, const char *scheme, struct listener *listener)
{
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    TRY(split_address(address, &host, &port));

    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *places = NULL;
    int failure = getaddrinfo(host, port, &wanted, &places);
    if (failure)
        return error_new(ERROR_FAILED, "cannot listen on %s: %s", address, gai_strerror(failure));

    struct error *error = bind_to(places, address, &listener->socket);
    freeaddrinfo(places);
    if (!error)
        describe(listener, scheme, host);
    return error;
}

void listener_clear(struct listener *listener)
{
    descriptor_close(&listener->socket);
    g_clear_pointer(&listener->url, g_free);
}

static const struct in6_addr *ipv6_of(const struct sockaddr *address)
{
    return &((const struct sockaddr_in6 *)address)->sin6_addr;
}

/* Also where a socket for both families shows it as an IPv6 address. */
static bool read_ipv4(const struct sockaddr *address, uint32_t *number)
{
    if (address->sa_family == AF_INET)
        *number = ((const struct sockaddr_in *)address)->sin_addr.s_addr;
    else if (IN6_IS_ADDR_V4MAPPED(ipv6_of(address)))
        memcpy(number, ipv6_of(address)->s6_addr + MAPPED_IPV4_OFFSET, sizeof *number);
    else
        return false;

    *number = ntohl(*number);
    return true;
}

bool address_is_loopback(const struct sockaddr *address)
{
    uint32_t number;
    if (read_ipv4(address, &number))
        return number >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(ipv6_of(address));
}

bool address_parse(const char *text, struct sockaddr_storage *address)
{
    if (inet_pton(AF_INET, text, &((struct sockaddr_in *)address)->sin_addr) == 1)
        address->ss_family = AF_INET;
    else if (inet_pton(AF_INET6, text, &((struct sockaddr_in6 *)address)->sin6_addr) == 1)
        address->ss_family = AF_INET6;
    else
        return false;
    return true;
}

uint64_t address_owner(const struct sockaddr *address)
{
    uint32_t number;
    if (read_ipv4(address, &number))
        return number;

    uint64_t network;
    memcpy(&network, ipv6_of(address), sizeof network);
    return GUINT64_FROM_BE(network);
}
