#include "api/cuda/audit/audit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/cuda/table/driver_types.h"
#include "api/cuda/table/libraries.h"
#include "collector/audit/real_loader.h"

#define STAND_IN "crashtool/libcuda-stand-in.so"

static char driver[PATH_MAX];
static char stand_in[PATH_MAX];

bool cuda_audit_knows(const char *name)
{
    const char *slash = strrchr(name, '/');
    const char *file = slash ? slash + 1 : name;
    return strcmp(name, REAL_CUDA_NAME) == 0 || strcmp(file, CUDA_DRIVER_NAME) == 0 ||
           strcmp(file, "libcuda.so") == 0;
}

/* The toolkit's stub only lets programs link. */
static bool take_driver(const char *name)
{
    const char *chosen = getenv(CUDA_DRIVER_VARIABLE);
    if (chosen && !strchr(chosen, '/'))
        chosen = NULL;

    char resolved[PATH_MAX];
    if ((!chosen && !strchr(name, '/')) || !realpath(chosen ?: name, resolved) ||
        strstr(resolved, "/stubs/"))
        return false;

    if (!driver[0])
        memcpy(driver, resolved, sizeof driver);
    return strcmp(driver, resolved) == 0;
}

char *cuda_audit_search(const char *name, const char *recorder)
{
    if (strcmp(name, REAL_CUDA_NAME) == 0)
        return driver[0] ? driver : NULL;

    const char *slash = strrchr(recorder, '/');
    snprintf(stand_in, sizeof stand_in, "%.*s/" STAND_IN, slash ? (int)(slash - recorder) : 0,
             recorder);
    return access(stand_in, R_OK) == 0 && take_driver(name) ? stand_in : (char *)name;
}
