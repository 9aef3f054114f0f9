#include "api/cuda/capture/nvrtc.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "collector/recorder/entry/imports.h"
#include "source/includes/includes.h"
#include "source/includes/source_cache.h"

enum {
    /* A template library's headers are not kept, as the PTX can be replayed without them. */
    LARGEST_HEADERS = 256 << 10
};

static struct {
    int (*nvrtcCreateProgram)(void **, const char *, const char *, int, const char *const *,
                              const char *const *);
    int (*nvrtcCompileProgram)(void *, int, const char *const *);
    int (*nvrtcGetPTX)(void *, char *);
    int (*nvrtcGetPTXSize)(void *, size_t *);
    int (*nvrtcGetCUBIN)(void *, char *);
    int (*nvrtcGetCUBINSize)(void *, size_t *);
} real;

/* The program that this thread made last. */
static __thread struct {
    void *program;
    struct pack source;
    struct pack options;
    struct pack headers; /* as includes_gather() gives them */
    struct pack header_names;
} latest;

/* A header that the program supplies itself may be included in either way. */
static void add_header(const char *name, const char *text)
{
    static const char *const marks[] = {"\"\"", "<>"};
    pack_add_text(&latest.header_names, name);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        SCOPED_PACK operand = {0};
        pack_append(&operand, &marks[i][0], 1);
        pack_append(&operand, name, strlen(name));
        pack_append(&operand, &marks[i][1], 1);

        pack_add_text(&latest.headers, NULL);
        pack_add(&latest.headers, operand.bytes, operand.size);
        pack_add_text(&latest.headers, name);
        pack_add_text(&latest.headers, text);
    }
}

static int create_program(void **program, const char *source, const char *name, int count,
                          const char *const *headers, const char *const *names)
{
    int status = real.nvrtcCreateProgram(program, source, name, count, headers, names);
    if (status != 0)
        return status;

    latest.program = *program;
    latest.source.size = latest.options.size = latest.headers.size = latest.header_names.size = 0;
    pack_append(&latest.source, source, strlen(source));
    for (int i = 0; i < count; i++)
        add_header(names[i], headers[i]);
    return status;
}

static int compile_program(void *program, int count, const char *const *options)
{
    int status = real.nvrtcCompileProgram(program, count, options);
    for (int i = 0; status == 0 && program == latest.program && i < count; i++) {
        pack_append(&latest.options, " ", i > 0);
        pack_append(&latest.options, options[i], strlen(options[i]));
    }
    return status;
}

/* Whether there is any: a program that is compiled for linking has none. */
static bool add_ptx(void *program, struct pack *origin)
{
    size_t size = 0;
    char *ptx = real.nvrtcGetPTXSize(program, &size) == 0 && size > 1 ? malloc(size) : NULL;
    bool has_ptx = ptx && real.nvrtcGetPTX(program, ptx) == 0;
    pack_add_text(origin, has_ptx ? ptx : NULL);
    free(ptx);
    return has_ptx;
}

/* The entry has the PTX between the options and the headers. */
static void keep_origin(void *program, struct slice binary)
{
    if (program != latest.program || binary.size == 0)
        return;

    SCOPED_PACK headers = {0};
    pack_append(&headers, latest.headers.bytes, latest.headers.size);
    includes_gather(pack_slice(&latest.source), pack_slice(&latest.options),
                    pack_slice(&latest.header_names), &headers);

    SCOPED_PACK origin = {0};
    pack_add(&origin, latest.source.bytes, latest.source.size);
    pack_add(&origin, latest.options.bytes, latest.options.size);
    if (!add_ptx(program, &origin) || headers.size <= LARGEST_HEADERS)
        pack_append(&origin, headers.bytes, headers.size);
    source_cache_put(binary, pack_slice(&origin));
}

static int get_ptx(void *program, char *ptx)
{
    int status = real.nvrtcGetPTX(program, ptx);
    if (status == 0)
        keep_origin(program, (struct slice){ptx, strlen(ptx)});
    return status;
}

static int get_cubin(void *program, char *cubin)
{
    size_t size = 0;
    int status = real.nvrtcGetCUBIN(program, cubin);
    if (status == 0 && real.nvrtcGetCUBINSize(program, &size) == 0)
        keep_origin(program, (struct slice){cubin, size});
    return status;
}

#define FIND(name) (real.name = dlsym(library, #name))

void nvrtc_listen(void)
{
    const char *path = imports_find_library("libnvrtc.so");
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library || !(FIND(nvrtcCreateProgram) && FIND(nvrtcCompileProgram) && FIND(nvrtcGetPTX) &&
                      FIND(nvrtcGetPTXSize) && FIND(nvrtcGetCUBIN) && FIND(nvrtcGetCUBINSize)))
        return;

    static const struct import replacements[] = {
        {"nvrtcCreateProgram", create_program},
        {"nvrtcCompileProgram", compile_program},
        {"nvrtcGetPTX", get_ptx},
        {"nvrtcGetCUBIN", get_cubin},
        {NULL, NULL},
    };
    imports_replace_in_users(path, replacements);
}

/* A program may compile before its first call of the driver. */
__attribute__((constructor)) static void listen_from_start(void)
{
    nvrtc_listen();
}
