#include "collector/recorder/crash/surroundings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/recorder/python/tracebacks.h"

#define HANDLER_NAME "crashtool-handler"

/* From the library's folder: in a build or an installation, in a multiarch one, and bundled. */
static const char *const handler_folders[] = {"../libexec/crashtool", "../../libexec/crashtool",
                                              "."};

/* Resolved on loading, as it may be relative and the application may change its folder. */
__attribute__((constructor)) static void resolve_own_path(void)
{
    own_path();
}

static void find_own_mapping(char *path, size_t size)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;

    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *dash;
        uintptr_t start = strtoull(line, &dash, 16);
        uintptr_t end = strtoull(dash + 1, NULL, 16);
        if ((uintptr_t)own_path >= start && (uintptr_t)own_path < end) {
            line[strcspn(line, "\n")] = '\0';
            text_copy(path, size, strchr(line, '/'));
            break;
        }
    }
    free(line);
    fclose(maps);
}

const char *own_path(void)
{
    static char path[PATH_MAX];
    Dl_info library;
    if (path[0] || !dladdr(own_path, &library))
        return path;

    /* In a loader's place, the dynamic linker knows this library by the loader's path. */
    if (!strstr(library.dli_fname, "/libcrashtool.so") || !realpath(library.dli_fname, path))
        find_own_mapping(path, sizeof path);
    return path;
}

static void find_handler(void)
{
    const char *library = own_path();
    const char *slash = strrchr(library, '/');
    int folder_length = slash ? (int)(slash - library) : 0;

    /* Backwards, so that a failure names the usual place. */
    for (size_t i = sizeof handler_folders / sizeof *handler_folders; i-- > 0;) {
        snprintf(watched.handler, sizeof watched.handler, "%.*s/%s/" HANDLER_NAME, folder_length,
                 library, handler_folders[i]);
        if (access(watched.handler, X_OK) == 0)
            return;
    }
}

static void find_abort(void)
{
    Dl_info library;
    const ElfW(Sym) *symbol = NULL;
    void *start = dlsym(RTLD_NEXT, "abort");
    if (start && dladdr1(start, &library, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
        watched.abort_start = (uintptr_t)start;
        watched.abort_end = watched.abort_start + symbol->st_size;
    }
    watched.abort_record = dlsym(RTLD_DEFAULT, "__abort_msg");
}

/* What the process was started with lies on the first stack, above the count of arguments. */
static void find_inherited_test(void)
{
    extern void *__libc_stack_end;
    const char *test = getenv(TEST_VARIABLE);
    if ((uintptr_t)test > (uintptr_t)__libc_stack_end)
        watched.inherited_test = test;
}

void surroundings_look_up(void)
{
    find_inherited_test();
    find_handler();
    find_abort();
    watched.has_python = python_tracebacks_look_up();
    dlerror();
}
