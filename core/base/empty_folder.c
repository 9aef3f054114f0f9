#include "core/base/empty_folder.h"

#include "core/base/files.h"

struct error *folder_check_empty(const char *folder)
{
    g_auto(GStrv) paths = NULL;
    TRY(folder_list(folder, "", &paths));
    for (char **path = paths; *path; path++) {
        if (!g_str_has_suffix(*path, "/" FILE_SYSTEMS_FOLDER))
            return error_new(ERROR_FAILED, "%s is not empty; move it aside, or name another folder",
                             folder);
    }
    return NULL;
}
