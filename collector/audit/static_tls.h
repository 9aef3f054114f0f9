/*
 * Under LD_AUDIT the dynamic linker sizes each thread's static TLS before it has seen the program's
 * libraries, so theirs must fit in the spare room that is meant for dlopen(). A tunable sets that.
 */
#pragma once

#include <stdlib.h>
#include <string.h>

#define TUNABLES_VARIABLE "GLIBC_TUNABLES"
#define SPARE_TLS_TUNABLE "glibc.rtld.optional_static_tls="

enum {
    DEFAULT_SPARE_TLS = 512,
    /* Libraries may take this much of the spare room; a program that needs more starts again. */
    BORROWED_TLS = 1024,
    /* What `run` adds, to give back what those libraries and the recorder take. */
    RETURNED_TLS = 2 * BORROWED_TLS,
};

/* The spare room that these tunables, which may be NULL, ask for. The last setting holds. */
static inline size_t spare_tls_of(const char *tunables)
{
    size_t spare = DEFAULT_SPARE_TLS;
    while (tunables && (tunables = strstr(tunables, SPARE_TLS_TUNABLE))) {
        tunables += strlen(SPARE_TLS_TUNABLE);
        spare = strtoul(tunables, NULL, 0);
    }
    return spare;
}
