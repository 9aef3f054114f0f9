/* The parts of a frame that several tools print alike. Each reads from the start of `rest`. */
#pragma once

#include "core/trace/stack.h"
#include "import/text/span.h"

/* A word that nothing closes, so that only the gaps show where it ends. */
struct span field_take_word(struct span *rest);

/* The same for the last word of a record, which may fill all the lines that are left. */
struct span field_take_last_word(struct span *rest);

/* A library's path, or else a word. */
struct span field_take_module(struct span *rest);

/* "file.c:12" or "file.c:12:5". */
bool field_take_source(struct span *rest, struct frame *frame);

/* Whether a list of arguments with values, "(name=…", starts here. */
bool field_is_arguments(struct span rest);
void field_take_arguments(struct span *rest, struct frame *frame);

/* All of `rest`, as "function (module+0x12)" or "function file.c:12", and what may follow. */
bool field_read_symbolized(struct span rest, struct frame *frame);

/* Demangles the name, and leaves it out where it only says that there is none. */
void field_set_function(struct frame *frame, struct span name);

/* Of a declaration it keeps the name, as the demangler would write it. */
void field_shorten_function(struct frame *frame);

/* Both of those. */
void field_set_declared_function(struct frame *frame, struct span declaration);

/* The name of the program that a command line starts, or NULL. The caller frees it. */
char *field_program(struct span command);

/* The number of a signal in any of a tool's spellings: "SIGSEGV", "SEGV", "EXC_BAD_ACCESS". */
int field_signal(struct span rest);
