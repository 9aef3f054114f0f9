/* Lays out types of CUDA C++ from the source's tokens: numbers, pointers, structs and templates. */
#pragma once

#include "core/base/tokens.h"
#include "source/text/fields.h"

struct type_scope {
    const struct token_list *tokens; /* of the whole source */
    GHashTable *aliases;
};

struct type_scope type_scope_new(const struct token_list *tokens, const char *options);
void type_scope_clear(struct type_scope *scope);

struct type_layout {
    struct field_list fields; /* its numbers and pointers; one with no name is the whole */
    uint64_t size;
    uint64_t alignment;
};

void type_layout_clear(struct type_layout *layout);

/* False, with an empty layout, for a type that tokens do not show in full. */
bool type_lay_out(const struct type_scope *scope, const char *written, struct type_layout *layout);

/* A pointer or a number that is written with the language's own words. */
struct source_type plain_type(const char *written);

/*
 * `text` with a template's arguments for its parameters. The template is declared before the token
 * `at`, and `use` is like "span<float>". The caller frees it.
 */
char *with_template_arguments(const char *text, const struct token_list *tokens, size_t at,
                              const char *use);

/* The texts between the commas of the brackets that open at `open`, which may be angle brackets. */
struct string_list texts_in_brackets(const struct token_list *tokens, size_t open);

/* A variable as it is declared: "const float *values", "int sides[3] = {}". */
struct declarator {
    char *type;
    char *name;
    char *length; /* of an array, as an expression; else NULL */
};

struct declarator declarator_from(const char *text);
void declarator_clear(struct declarator *declarator);
