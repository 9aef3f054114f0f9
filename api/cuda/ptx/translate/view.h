/*
 * For a debugger: gives each function its source's name, parameters and variables, which follow the
 * registers that hold them. The translation's own names go into a struct, where they are not seen.
 */
#pragma once

#include "api/cuda/ptx/translate/translator.h"

struct view *view_new(struct translator *translator);
void view_free(struct view *view);

/* Around the statements of the translator's function. The last adds its definition to `code`. */
void view_open_function(struct translator *translator);
void view_before_statement(struct translator *translator, const struct ptx_statement *statement);
void view_after_statement(struct translator *translator, const struct ptx_statement *statement);
void view_close_function(struct translator *translator, unsigned index, GString *code);

/* A label that only the debug information refers to. gdb would list it among the variables. */
bool view_is_mark(const struct ptx_statement *statement);
