// A library with SIZE bytes of static TLS, aligned to ALIGNMENT. As it starts, it says what a
// restart of its process could have changed.
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#ifndef SIZE
#define SIZE 4096
#endif
#ifndef ALIGNMENT
#define ALIGNMENT 16
#endif

__thread char storage[SIZE] __attribute__((tls_model("initial-exec"), aligned(ALIGNMENT))) = {7};

static void *read_storage(void *first)
{
    storage[SIZE - 1] = 1;
    *(char *)first = storage[0];
    return NULL;
}

__attribute__((constructor)) static void describe_start(int count, char **arguments)
{
    char first = 0;
    pthread_t thread;
    if (pthread_create(&thread, NULL, read_storage, &first) == 0)
        pthread_join(thread, NULL);

    char name[NAME_MAX];
    prctl(PR_GET_NAME, name);
    printf("storage %d, name %s, path %s, arguments", first, name, (char *)getauxval(AT_EXECFN));
    for (int i = 0; i < count; i++)
        printf(" [%s]", arguments[i]);
    puts("");
    fflush(stdout);
}
