#include "collector/recorder/attachments/programs.h"

#include <stdlib.h>

#include "api/opencl/table/calls.h"
#include "collector/recorder/objects/objects.h"
#include "source/includes/includes.h"
#include "source/includes/source_cache.h"

enum {
    LONGEST_KERNEL_NAME = 1024
};

static struct slice attached(const struct journal_record *record, int subject)
{
    struct slice slice = {0};
    if (record)
        slice.bytes = record_bytes(record, subject, &slice.size);
    return slice;
}

/* Appends the program's strings, joined. False where it was not made from source. */
static bool join_source(uint64_t program, struct pack *text)
{
    LOCK_SCOPE;
    const struct journal_record *maker =
        object_deed(objects_find(program, OBJECT_PROGRAM), CALL_clCreateProgramWithSource);
    struct slice strings = attached(maker, clCreateProgramWithSource_sources);

    for (struct slice string; pack_next(&strings, &string);)
        pack_append(text, string.bytes, string.size);
    return text->size > 0;
}

void programs_attach_headers(struct draft *draft)
{
    const struct journal_record *record = draft->record;
    SCOPED_PACK source = {0};
    if (!join_source(record->words[clBuildProgram_program], &source))
        return;

    struct slice embedded = {0};
    if (record->call == CALL_clCompileProgram)
        embedded = attached(record, clCompileProgram_header_names);

    SCOPED_PACK headers = {0};
    includes_gather(pack_slice(&source), attached(record, clBuildProgram_options), embedded,
                    &headers);
    if (headers.size > 0)
        draft_attach(draft, ABOUT_HEADERS, headers.bytes, headers.size);
}

void programs_attach_extra_options(struct draft *draft)
{
    const char *options = getenv("POCL_EXTRA_BUILD_FLAGS");
    if (options && *options)
        draft_attach(draft, ABOUT_EXTRA_OPTIONS, options, strlen(options));
}

void programs_attach_kernel_names(struct draft *draft)
{
    struct slice handles = attached(draft->record, clCreateKernelsInProgram_kernels);
    const cl_kernel *kernels = (const void *)handles.bytes;
    SCOPED_PACK names = {0};

    for (size_t i = 0; i < handles.size / sizeof *kernels; i++) {
        char name[LONGEST_KERNEL_NAME] = "";
        driver.clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        pack_add_text(&names, name);
    }
    draft_attach(draft, ABOUT_KERNEL_NAMES, names.bytes, names.size);
}

static bool pack_origin(uint64_t program, struct pack *origin)
{
    LOCK_SCOPE;
    const struct journal_record *build =
        object_deed(objects_find(program, OBJECT_PROGRAM), CALL_clBuildProgram);
    SCOPED_PACK source = {0};
    if (!build || !join_source(program, &source))
        return false;

    struct slice options = attached(build, clBuildProgram_options);
    struct slice headers = attached(build, ABOUT_HEADERS);
    pack_add(origin, source.bytes, source.size);
    pack_add(origin, options.bytes, options.size);
    pack_append(origin, headers.bytes, headers.size);
    return true;
}

void programs_keep_source(cl_program program, unsigned char *const *binaries, size_t count)
{
    SCOPED_PACK origin = {0};
    size_t sizes[JOURNAL_DEVICES] = {0};
    if (!pack_origin((uint64_t)program, &origin) ||
        driver.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL) != 0)
        return;

    for (size_t i = 0; i < count && i < JOURNAL_DEVICES; i++) {
        if (sizes[i] > 0 && binaries[i])
            source_cache_put((struct slice){(char *)binaries[i], sizes[i]}, pack_slice(&origin));
    }
}
