#include "collector/audit/tls_table.h"

#include <string.h>

enum {
    /* The first table has 14 spare slots, of which audit libraries take some. */
    MANY_LIBRARIES = 8,
    SLOTS = 4096,
    /* The table's length stands before its start, and its generation in its first slot. */
    EXTRA_SLOTS = 2,
};

/* glibc's dtv_t. */
struct slot {
    size_t counter;
    void *memory;
};

static void lengthen_table(void)
{
#ifdef __x86_64__
    static struct slot longer[SLOTS + EXTRA_SLOTS];
    struct slot *table;
    __asm__ volatile("mov %%fs:8, %0" : "=r"(table));
    if (table[-1].counter >= SLOTS)
        return;

    memcpy(longer, table - 1, (table[-1].counter + EXTRA_SLOTS) * sizeof *table);
    longer[0].counter = SLOTS;
    __asm__ volatile("mov %0, %%fs:8" : : "r"(longer + 1) : "memory");
#endif
}

void tls_table_count_library(void)
{
    static int count;
    if (++count == MANY_LIBRARIES)
        lengthen_table();
}
