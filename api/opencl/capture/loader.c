#include "api/opencl/capture/loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/audit/real_loader.h"
#include "collector/recorder/crash/surroundings.h"
#include "collector/recorder/entry/imports.h"

#define LAYERS_VARIABLE "OPENCL_LAYERS"
#define SYSTEM_LOADER LOADER_PREFIX ".so.1"

static bool is_in_this_library(const void *address)
{
    Dl_info theirs;
    Dl_info ours;
    return dladdr(address, &theirs) && dladdr(is_in_this_library, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* Under the audit library, the loader's name leads back to the recorder. */
static void *open_unless_ourselves(const char *name)
{
    void *library = name ? dlopen(name, RTLD_LAZY | RTLD_LOCAL) : NULL;
    void *function = library ? dlsym(library, "clGetPlatformIDs") : NULL;
    return function && !is_in_this_library(function) ? library : NULL;
}

void *loader_open(void)
{
    void *loader = getenv("LD_AUDIT") ? open_unless_ourselves(REAL_LOADER_NAME) : NULL;
    if (!loader && dlsym(RTLD_NEXT, "clGetPlatformIDs"))
        loader = RTLD_NEXT;

    /* A Python extension's loader is in no global scope, and may be a renamed copy. */
    if (!loader)
        loader = open_unless_ourselves(imports_find_library(LOADER_PREFIX));
    if (!loader)
        loader = open_unless_ourselves(SYSTEM_LOADER);
    if (!loader)
        loader = open_unless_ourselves(REAL_LOADER_NAME);
    dlerror();
    return loader;
}

void loader_request_layer(void)
{
    const char *present = getenv(LAYERS_VARIABLE);
    if (present && strstr(present, "libcrashtool"))
        return;

    char *layers;
    bool has_others = present && *present;
    if (asprintf(&layers, "%s%s%s", own_path(), has_others ? ":" : "", has_others ? present : "") <
        0)
        return;
    setenv(LAYERS_VARIABLE, layers, 1);
    free(layers);
}

/* Preloading alone misses a program that finds OpenCL with dlopen() and dlsym(). */
__attribute__((constructor)) static void request_layer_if_preloaded(void)
{
    const char *preloaded = secure_getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "libcrashtool"))
        loader_request_layer();
}
