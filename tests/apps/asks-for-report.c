/* Asks for a report when it finds a result wrong, goes on, and later crashes. */
#include <crashtool.h>

#include "host.h"

int main(void)
{
    crashtool_start("asker", "1.0");
    open_device();
    new_buffer(64, NULL);
    printf("%d\n", crashtool_report("the sum is 7, not 8"));
    fflush(stdout);

    new_buffer(128, NULL);
    abort();
}
