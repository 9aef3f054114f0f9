/* Lays out OpenCL C as a person would write it. Any text is accepted. */
#pragma once

/* The same tokens, without comments; directives stay as they were. The caller frees the result. */
char *format_source(const char *source);
