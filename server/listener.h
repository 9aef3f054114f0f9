/* The listening socket, and the addresses of clients. */
#pragma once

#include <sys/socket.h>

#include "core/base/error.h"

struct listener {
    int socket;
    int port;
    bool is_loopback;
    char *url;
};

/* `address` is HOST:PORT or [IPV6]:PORT; without HOST it is loopback. */
MUST_CHECK struct error *listener_open(const char *address, const char *scheme,
                                       struct listener *listener);
void listener_clear(struct listener *listener);

bool address_is_loopback(const struct sockaddr *address);

/* Reads a numeric IPv4 or IPv6 address. */
bool address_parse(const char *text, struct sockaddr_storage *address);

/* Equal for the addresses of one subscriber, who in IPv6 has a whole /64. */
uint64_t address_owner(const struct sockaddr *address);
