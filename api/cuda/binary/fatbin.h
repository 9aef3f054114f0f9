/* Takes a module's image apart. Images are untrusted in every byte. */
#pragma once

#include <glib.h>

#define CUBIN_MAGIC "\177ELF"

/* The image's PTX: itself, or a fatbin's newest. NULL where it has none. The caller frees it. */
char *image_ptx(const char *image, size_t size);

/* The cubin of a fatbin that holds just one; else NULL. */
GBytes *image_only_cubin(GBytes *image);

/*
 * A fatbin in which each cubin or PTX that `edit` gives another for is that one, uncompressed.
 * NULL where it gives none, or the image is no fatbin.
 */
typedef GBytes *entry_editor(GBytes *code, const void *context);
GBytes *image_edit_entries(GBytes *image, entry_editor *edit, const void *context);

/* A fatbin without the cubins that cannot run on that architecture; else the image as it is. */
GBytes *image_for_architecture(GBytes *image, unsigned architecture);

/* The image itself where it is a cubin, or the last of a fatbin's; else NULL. */
GBytes *image_last_cubin(GBytes *image);
