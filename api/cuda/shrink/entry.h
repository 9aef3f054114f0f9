/*
 * Makes a kernel `extern "C"`, so that its symbol stays the same whatever becomes of its
 * parameters. A template gives way to the one instance that is launched. The caller frees each
 * text.
 */
#pragma once

#include <stddef.h>

/* The source with no `extern "C"`, and with plain reads for those through the read-only cache. */
char *source_for_search(const char *source);

/* `kernel` is as in "image::blur<float, 3>". NULL where the source does not define it. */
char *source_with_entry(const char *source, const char *kernel);
