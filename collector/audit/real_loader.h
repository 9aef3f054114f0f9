/* What the audit library and the recorder agree on. */
#pragma once

/* Opening this name gives the loader that the audit library has put the recorder in place of. */
#define REAL_LOADER_NAME "libcrashtool-real-loader.so"

/* Likewise for CUDA's driver, whose stand-in is linked to this name and the next. */
#define REAL_CUDA_NAME "libcrashtool-real-cuda.so"
#define RECORDER_ALIAS "libcrashtool-recorder.so"

#define LOADER_PREFIX "libOpenCL"
