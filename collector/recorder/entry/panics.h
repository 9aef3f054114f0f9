/* Rust prints a panic itself and then aborts, so the C library never has its message. */
#pragma once

/* From now on, keeps as the crash's message a panic of the program, and of the library there,
 * unless that is NULL. */
void panics_listen(const void *address_in_library);
