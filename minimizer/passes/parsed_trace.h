/* A trace with its sources parsed: what the passes read. It never changes, so threads share it. */
#pragma once

#include "minimizer/search/size.h"
#include "source/clang/parser.h"

struct draft {
    struct trace *trace;
    struct size size;
    LIST_OF(struct unit) units;
};

/* Takes over the trace. Sources that are as in `earlier`, if given, are not parsed again. */
struct draft *draft_new(struct trace *trace, const struct draft *earlier, struct parser *parser);
struct draft *draft_share(struct draft *draft);
void draft_free(struct draft *draft); /* drops one reference */
DEFINE_AUTO(draft)

/* The parsed unit that defines the kernel, and that definition; or NULL. */
const struct unit *draft_find_kernel(const struct draft *draft, uint32_t kernel,
                                     const struct node **function);

/*
 * Readies a candidate that was made from the draft: sweeps and lays out each source that differs.
 * False where one no longer parses, or draws a new kind of warning.
 */
bool draft_polish(const struct draft *draft, struct trace *candidate, struct parser *parser);
