/*
 * crashtool-sender: sends the reports of the spool that have consent, where only the recorder is
 * installed. The handler starts it after a crash, and anyone may, to send what still waits.
 */
#include <stdio.h>
#include <stdlib.h>

#include "upload/uploads.h"

int main(void)
{
    AUTO(error) error = uploads_send_in_background(NULL);
    if (error)
        fprintf(stderr, "crashtool-sender: %s\n", error->message);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
