/* Which of a report's build options may reach a compiler. */
#pragma once

/*
 * Keeps definitions and the switches that only change how the source compiles. Drops all that could
 * name a file or load code: -I too, as a replayed source holds its headers. The caller frees it.
 */
char *build_options_keep_safe(const char *options);
