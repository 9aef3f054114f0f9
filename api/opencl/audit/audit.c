/*
 * libcrashtool-audit.so, for LD_AUDIT. When a process is about to load an OpenCL loader that knows
 * no layers, this gives it the recorder, which forwards to that loader. Unlike LD_PRELOAD it also
 * catches dlopen(), and it leaves every other process as it is. It links libc alone.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/cuda/audit/audit.h"
#include "collector/audit/real_loader.h"
#include "collector/audit/restart.h"

#define EXPORTED __attribute__((visibility("default")))
#define RECORDER_NAME "libcrashtool.so"

static char recorder[PATH_MAX];
static char real_loader[PATH_MAX];
static bool is_starting; /* the program's own libraries are being loaded, and none has run */

static bool mentions(const void *contents, size_t size, const char *word)
{
    return memmem(contents, size, word, strlen(word)) != NULL;
}

static bool is_loader_without_layers(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    struct stat status;
    size_t size = fstat(file, &status) == 0 ? status.st_size : 0;
    const Elf64_Ehdr *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (contents == MAP_FAILED)
        return false;

    bool is_it = size > sizeof *contents && contents->e_ident[EI_CLASS] == ELFCLASS64 &&
                 mentions(contents, size, "clGetPlatformIDs") &&
                 !mentions(contents, size, "OPENCL_LAYERS");
    munmap((void *)contents, size);
    return is_it;
}

/* The recorder forwards to one loader, so a second one in the process is left alone. */
static bool take_place_of(const char *path)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return false;
    if (real_loader[0])
        return strcmp(resolved, real_loader) == 0;
    if (access(recorder, R_OK) != 0 || !is_loader_without_layers(resolved))
        return false;

    memcpy(real_loader, resolved, sizeof real_loader);
    return true;
}

EXPORTED unsigned la_version(unsigned version)
{
    Dl_info self;
    const char *slash = dladdr(recorder, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (slash) {
        snprintf(recorder, sizeof recorder, "%.*s/" RECORDER_NAME, (int)(slash - self.dli_fname),
                 self.dli_fname);
    }
    restart_take_over();
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* The first object is the program itself, whose TLS the dynamic linker has counted. */
EXPORTED unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    (void)cookie;
    if (space == LM_ID_BASE && !object->l_prev)
        is_starting = true;
    else if (is_starting && strchr(object->l_name, '/'))
        restart_if_short_of_tls(object);
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    if (flag == LA_ACT_CONSISTENT)
        is_starting = false;
}

/* The dynamic linker calls this with the name as given, and then with each path that it tries. */
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    (void)flag;
    if (strcmp(name, REAL_LOADER_NAME) == 0)
        return real_loader[0] ? real_loader : NULL;

    if (strcmp(name, RECORDER_ALIAS) == 0)
        return recorder;
    if (cuda_audit_knows(name))
        return cuda_audit_search(name, recorder);

    /* Other libraries begin alike, such as Intel's compiler. */
    const char *slash = strrchr(name, '/');
    size_t length = strlen(LOADER_PREFIX);
    bool is_named_so = slash && strncmp(slash + 1, LOADER_PREFIX, length) == 0 &&
                       (slash[1 + length] == '.' || slash[1 + length] == '-');
    return is_named_so && take_place_of(name) ? recorder : (char *)name;
}
