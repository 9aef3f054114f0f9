/* For what fills a folder, and must overwrite nothing. */
#pragma once

#include "core/base/error.h"

/* An empty file system may have it. */
#define FILE_SYSTEMS_FOLDER "lost+found"

/* A missing folder is fine, and so are entries whose names start with a dot. */
MUST_CHECK struct error *folder_check_empty(const char *folder);
