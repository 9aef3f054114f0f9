/*
 * Under LD_AUDIT, glibc before 2.41 makes the main thread's table of TLS blocks too short for a
 * program with many libraries. It grows the table with the dynamic linker's own allocator, and
 * aborts when dlopen() later hands that memory to realloc().
 */
#pragma once

/* For each library with TLS that is loaded at the start. It keeps the table from having to grow. */
void tls_table_count_library(void);
