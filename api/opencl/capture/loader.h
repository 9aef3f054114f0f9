/* Finds the OpenCL loader behind the recorder, where the recorder is preloaded or linked. */
#pragma once

/* A handle for dlsym(), or NULL where the system has no loader. */
void *loader_open(void);

/* Names this library in OPENCL_LAYERS, for calls that reach the loader without passing it. */
void loader_request_layer(void);
