/* What the audit library and the recorder agree on. */
#pragma once

/* Opening this name gives the loader that the audit library has put the recorder in place of. */
#define REAL_LOADER_NAME "libcrashtool-real-loader.so"

#define LOADER_PREFIX "libOpenCL"
