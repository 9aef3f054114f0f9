/* Changes to a whole trace, made in place, that leave it one which can be replayed. */
#pragma once

#include "core/trace/trace.h"

/* Moves every call outside a callback to the first thread. */
void trace_use_one_thread(struct trace *trace);

/* Makes the trace end by waiting for the command, so that it is done before the process is. */
void trace_add_finish(struct trace *trace, const struct call *command);

/* Takes out the calls that release or free the object. */
void trace_drop_releases(struct trace *trace, uint32_t object);

/* Takes out the kernel's argument `index`; the later ones move up. */
void trace_drop_argument(struct trace *trace, uint32_t kernel, uint64_t index);

/* Makes the host region no longer than the calls need it. */
void trace_fit_region(struct trace *trace, uint32_t region);

/* Gives the buffer that the call at `index` makes another size, cutting its contents to fit. */
void trace_resize_buffer(struct trace *trace, size_t index, uint64_t size);

/* Makes each buffer `first` bytes larger, and `step` more than the one before. */
void trace_grow_buffers(struct trace *trace, uint64_t first, uint64_t step);

/* Puts directives before the program's source, whose lines keep their numbers. */
void trace_add_prelude(struct trace *trace, uint32_t program, const char *prelude);
