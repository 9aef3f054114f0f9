#include "core/base/paths.h"

#include "core/base/scope.h"

#define HELPER_FOLDER "/libexec/crashtool"

char *path_of_home(void)
{
    const char *chosen = g_getenv("CRASHTOOL_HOME");
    if (chosen && *chosen)
        return g_canonicalize_filename(chosen, NULL);
    return g_build_filename(g_get_user_data_dir(), "crashtool", NULL);
}

char *path_in_home(const char *name)
{
    g_autofree char *home = path_of_home();
    return g_build_filename(home, name, NULL);
}

char *path_of_spool(void)
{
    return path_in_home("spool");
}

/* Helpers lie two folders below the prefix, every other executable one. */
char *path_of_part(const char *relative)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/usr/bin/crashtool");
    const char *up = g_str_has_suffix(folder, HELPER_FOLDER) ? "../.." : "..";

    g_autofree char *path = g_build_filename(folder, up, relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *path_of_helper(const char *name)
{
    g_autofree char *relative = g_strconcat(HELPER_FOLDER "/crashtool-", name, NULL);
    return path_of_part(relative);
}

const char *path_last_name(const char *path)
{
    if (!path)
        return "";

    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
