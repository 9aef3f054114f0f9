/* What the system's linker finds by name alone, as ldconfig lists it. It is read once. */
#pragma once

#include "core/base/list.h"

/* The path of this machine's kind of library of that name, or NULL. */
const char *linker_cache_find(const char *name);

/* The folders that hold any library, each once. */
const struct string_list *linker_cache_folders(void);
