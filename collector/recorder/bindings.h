/* The arguments that each kernel has now. Everything here needs the lock. */
#pragma once

#include "collector/recorder/draft.h"
#include "collector/recorder/objects.h"

/* Whether setting these bytes changes nothing, so that no trace needs the call. */
bool bindings_are_same(const struct thread *thread, const uint64_t *words);

/* After a clSetKernelArg or a clSetKernelArgSVMPointer has succeeded. */
void bindings_set(struct draft *draft);

void bindings_clone(const struct live_object *kernel, struct live_object *clone, uint64_t tick);

/* Visits the whole of each memory object and SVM region that a launch of the kernel may touch. */
typedef void memory_visitor(struct live_object *memory, void *context);
void bindings_visit_memory(const struct live_object *kernel, memory_visitor *visit, void *context);
