#include "api/opencl/replay/icd.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

struct error *icd_read_file(const char *path, char **library)
{
    char text[PATH_MAX] = "";
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 || read(file, text, sizeof text - 1) < 0)
        return error_from_errno("cannot read %s", path);

    if (g_str_has_prefix(text, ELFMAG)) {
        *library = g_canonicalize_filename(path, NULL);
        return NULL;
    }

    text[strcspn(text, "\r\n")] = '\0';
    if (*g_strstrip(text) == '\0' || !g_utf8_validate(text, -1, NULL))
        return error_new(ERROR_INVALID, "%s names no library; an .icd file holds a driver's path",
                         path);
    *library = strchr(text, '/') ? g_canonicalize_filename(text, NULL) : g_strdup(text);
    return NULL;
}

/* "pocl" for pocl.icd and for libpocl.so.2. */
static char *name_after(const char *path)
{
    const char *name = path_last_name(path);
    if (g_str_has_suffix(name, ".icd"))
        return g_strndup(name, strlen(name) - strlen(".icd"));

    name += g_str_has_prefix(name, "lib") ? strlen("lib") : 0;
    return g_strndup(name, strcspn(name, "."));
}

static void add_file(struct device_list *drivers, const char *path)
{
    g_autofree char *name = name_after(path);
    g_autofree char *library = NULL;
    AUTO(error) error = g_str_has_suffix(path, ".icd") ? icd_read_file(path, &library) : NULL;
    if (!error)
        device_list_add_driver(drivers, API_OPENCL, name, library ?: path);
}

static const char *setting_or(const char *name, const char *otherwise)
{
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

/* OCL_ICD_VENDORS is a folder, an .icd file, or a library. */
void icd_find_drivers(struct device_list *drivers)
{
    const char *folder = setting_or("OPENCL_VENDOR_PATH", SYSTEM_VENDORS);
    const char *chosen = setting_or("OCL_ICD_VENDORS", folder);
    bool names_icd = g_str_has_suffix(chosen, ".icd");
    g_autofree char *in_folder = g_build_filename(folder, chosen, NULL);

    if (names_icd ||
        (strstr(path_last_name(chosen), ".so") && !g_file_test(chosen, G_FILE_TEST_IS_DIR))) {
        add_file(drivers, names_icd && access(in_folder, F_OK) == 0 ? in_folder : chosen);
    } else {
        g_auto(GStrv) paths = NULL;
        AUTO(error) error = folder_list(chosen, ".icd", &paths);
        for (char **path = paths; !error && *path; path++)
            add_file(drivers, *path);
    }

    g_auto(GStrv) libraries = g_strsplit(setting_or("OCL_ICD_FILENAMES", ""), ":", -1);
    for (char **library = libraries; *library; library++) {
        if (**library)
            add_file(drivers, *library);
    }
}

/* A folder with a closing slash suits every loader. */
struct error *icd_select_driver(const struct device *device, struct sandbox_job *job)
{
    g_autofree char *vendors = g_build_filename(job->folder, "vendors/", NULL);
    g_autofree char *icd_file = g_build_filename(vendors, "driver.icd", NULL);
    g_autofree char *line = g_strconcat(device->library, "\n", NULL);

    /* An earlier job in this folder may have left a link in its place. */
    g_autofree char *earlier = g_build_filename(job->folder, "vendors", NULL);
    folder_remove(earlier);
    TRY(folder_make(vendors));
    TRY(file_write(icd_file, line, strlen(line)));

    string_list_add(&job->environment, "OCL_ICD_VENDORS=%s", vendors);
    return NULL;
}
