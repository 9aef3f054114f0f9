/*
 * Plants a slip in the kernels of a packaged library. Loaded before OpenCL, it makes each SLIP_FROM
 * in a program's source a SLIP_TO.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *joined(cl_uint count, const char **strings, const size_t *lengths)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? lengths[i] : strlen(strings[i]), stream);
    fclose(stream);
    return text;
}

static char *with_slips(const char *rest, const char *from, const char *to)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (const char *found; (found = strstr(rest, from)); rest = found + strlen(from))
        fprintf(stream, "%.*s%s", (int)(found - rest), rest, to);
    fputs(rest, stream);
    fclose(stream);
    return text;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    __typeof__(clCreateProgramWithSource) *create = dlsym(RTLD_NEXT, __func__);
    char *whole = joined(count, strings, lengths);
    char *harmed = with_slips(whole, getenv("SLIP_FROM"), getenv("SLIP_TO"));

    cl_program program = create(context, 1, (const char **)&harmed, NULL, status);
    free(harmed);
    free(whole);
    return program;
}
