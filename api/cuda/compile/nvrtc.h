/* Compiles CUDA C++ to PTX with NVRTC, which is loaded only for that. */
#pragma once

/* The name under which lines of the module's own source are reported. */
#define NVRTC_SOURCE_NAME "source.cu"

/* A pattern for the options, besides macros, that change the code of nvcc and NVRTC alike. */
#define SHAPING_OPTIONS                                                                            \
    "--?((std|ftz|prec-div|prec-sqrt|fmad|maxrregcount)=[\\w+]+|use_fast_math|G|device-debug|"     \
    "restrict)"

/*
 * Gives a status of the driver's, and `ptx` with 0, or else `log`; the caller frees either.
 * `options` may be NULL, and `architecture` is 90 for sm_90.
 */
int nvrtc_compile(const char *source, const char *options, int architecture, char **ptx,
                  char **log);
