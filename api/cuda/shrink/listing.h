/* PTX as a list of statements that can be cut and written again. Any text is accepted. */
#pragma once

#include "core/base/list.h"

enum ptx_line_kind {
    LINE_SETTING,  /* .version and the like */
    LINE_VARIABLE, /* outside functions; or a prototype */
    LINE_HEAD,     /* of a function, whose body follows */
    LINE_OPENING,
    LINE_CLOSING,
    LINE_DECLARATION,
    LINE_LABEL,
    LINE_INSTRUCTION,
};

struct ptx_line {
    enum ptx_line_kind kind;
    char *text;
    int depth; /* of the braces around it */
    bool is_gone;
};

struct ptx_listing {
    struct ptx_line *items;
    size_t count;
};

/* Comments and debug information are left out. */
struct ptx_listing ptx_listing_read(const char *ptx);
void ptx_listing_clear(struct ptx_listing *listing);

/* One statement a line, without those that are gone. The caller frees it. */
char *ptx_listing_text(const struct ptx_listing *listing);

/* The index after the brace that closes the one at `opening`. */
size_t ptx_block_end(const struct ptx_listing *listing, size_t opening);

/* The names in any part of a statement: registers, labels, variables and functions. */
struct string_list ptx_names_in(const char *text);

/* What a variable, a head or a label is called, or NULL. The caller frees it. */
char *ptx_line_name(const struct ptx_line *line);

/* An instruction in its parts. */
struct ptx_instruction {
    char *guard;  /* "@!%p1", or "" */
    char *opcode; /* "ld.global.f32" */
    char *result; /* the operand that it sets, or "" */
    char *inputs; /* the other operands */
};

struct ptx_instruction ptx_instruction_of(const struct ptx_line *line);
void ptx_instruction_clear(struct ptx_instruction *instruction);

/* Whether its opcode starts with one of these, which have blanks between them. */
bool ptx_instruction_is(const struct ptx_instruction *instruction, const char *opcodes);
