#include "runner/worker/stack_filling.h"

#include <alloca.h>
#include <pthread.h>
#include <string.h>

#include "runner/worker/loaded_script.h"

enum {
    MOST_FILLED = 256 << 10,
    STACK_SHARE = 4,
    FILLING = 0x41, /* as a float about 12, which no tolerance takes for 0 */
};

__attribute__((noinline)) void stack_fill_if_asked(void)
{
    pthread_attr_t attributes;
    if (!loaded.header || !loaded.header->fills_stacks ||
        pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;

    size_t size = 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    size = size / STACK_SHARE < MOST_FILLED ? size / STACK_SHARE : MOST_FILLED;

    void *unused = memset(alloca(size + 1), FILLING, size);
    __asm__ volatile("" : : "r"(unused) : "memory");
}
