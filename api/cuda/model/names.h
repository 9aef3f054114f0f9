/* The name by which a user knows a kernel. */
#pragma once

/* A demangled name, without the tags and the module that Numba adds. The caller frees it. */
char *cuda_plain_name(const char *demangled);
