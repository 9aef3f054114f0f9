/*
 * The functions of a program, as far as its tokens show them. Macros are not expanded, so a rule
 * takes what it finds here as a lead, and is careful with what it does not find.
 */
#pragma once

#include "core/base/tokens.h"
#include "core/model/program.h"

/* The tokens from `first` up to, but without, `end`. */
struct span {
    size_t first;
    size_t end;
};

struct span_list {
    struct span *items;
    size_t count;
};

void span_list_clear(struct span_list *spans);

struct function {
    char *name;
    int line;
    struct span parameters; /* between the parentheses */
    struct span body;       /* between the braces */
    bool is_defined;        /* else it is only declared, and has no body */
    bool is_conditional;    /* an #if stands around it or in it */
    bool is_overloaded;     /* another definition has its name */
};

struct outline {
    struct source source;
    struct token_list tokens; /* without those of directives */
    LIST_OF(struct function) functions;
    GHashTable *definitions;
};

/* All zero is an empty outline too. */
struct outline outline_of(const struct trace *trace, uint32_t program);
void outline_clear(struct outline *outline);

/* The first definition with that name, or NULL. */
const struct function *outline_function(const struct outline *outline, const char *name);

/* The function that is called at the token `at`, if this source defines it; else NULL. */
const struct function *outline_callee(const struct outline *outline, size_t at);

/* The function `name` and all that it calls, directly or not, as `const struct function *`. */
GPtrArray *outline_reachable(const struct outline *outline, const char *name);

/* Whether the token at `at` exists and has that text. */
bool outline_has(const struct outline *outline, size_t at, const char *text);
bool outline_is_word(const struct outline *outline, size_t at);

/* What stands between the bracket at `open` and the one that closes it. */
struct span outline_inside(const struct outline *outline, size_t open);

/* The pieces between the span's own commas. */
struct span_list outline_split(const struct outline *outline, struct span span);

/* The source of a span, with single blanks; and of one token. The caller frees each. */
char *outline_text(const struct outline *outline, struct span span);
char *outline_word(const struct outline *outline, size_t at);
