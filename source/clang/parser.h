/*
 * Reads source in other processes, which are sandboxed for a stranger's report: crashtool-syntax
 * parses and cpp expands macros. A parser serves one thread, and must not outlive it.
 */
#pragma once

#include "core/base/error.h"
#include "source/clang/device_macros.h"

struct parser;

/* The target must outlive it. */
MUST_CHECK struct error *parser_open(struct source_target *target, struct parser **parser);
void parser_free(struct parser *parser);
DEFINE_AUTO(parser)

/* Gives the unit its nodes. False where it has errors, or libclang crashes or hangs on it. */
bool parser_parse(struct parser *parser, struct unit *unit);

/* Likewise, and false where clang has only stand-ins for the built-ins, which give no true types.
 */
bool parser_parse_typed(struct parser *parser, struct unit *unit);

/* Fills zeroed facts; false likewise. */
bool parser_read_facts(struct parser *parser, const struct unit *unit, struct source_facts *facts);

/*
 * The unit's text with its own macros and conditionals resolved; the language's macros stay as
 * they are. NULL on failure. The caller frees it.
 */
char *parser_expand(struct parser *parser, const struct unit *unit);

/* Likewise, with the markers from which source_from_text() tells each line's place in the unit. */
char *parser_expand_marked(struct parser *parser, const struct unit *unit);
