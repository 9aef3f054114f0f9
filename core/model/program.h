/* The source and build options of a trace's programs. */
#pragma once

#include "core/model/index.h"
#include "core/model/source.h"

/* Makes `text` the only string of a call that has MEANS_SOURCES. */
void call_set_source(struct call *maker, const char *text);

/* Makes `text` the program's only string, and drops its headers. */
void program_set_source(struct trace *trace, uint32_t program, const char *text);

struct program_list {
    uint32_t *items;
    size_t count;
};

void program_list_clear(struct program_list *programs);

/* Every program that was made from source. */
struct program_list trace_source_programs(const struct trace *trace);

/* The options of its last build, compile or link, or NULL. The caller frees them. */
char *model_options(const struct model *model, uint32_t program);

/* The program itself or, where it was linked, the units that went into it, in the order of ids. */
struct program_list model_units(const struct model *model, uint32_t program);

/* What the program was made from: its MEANS_SOURCES or its MEANS_BINARY, or else a VALUE_NULL. */
const struct value *model_made_with(const struct model *model, uint32_t object,
                                    enum api_meaning meaning);

/* The one of a program's units whose tokens define the function; else the program itself. */
uint32_t model_defining_unit(const struct model *model, uint32_t program, const char *function);
