/* Uploads that the application did not make. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Adds a step that fills the buffer or SVM region that `maker` made. It takes over `contents`. */
struct call *upload_add(struct reading *reading, const struct call *maker, uint32_t queue,
                        struct value contents, uint64_t began, uint32_t thread);
