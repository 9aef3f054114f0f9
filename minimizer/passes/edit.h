/* A change to a unit's text, as runs of tokens and what takes their place. */
#pragma once

#include "source/clang/unit.h"

struct splice {
    size_t begin;
    size_t end;
    char *text;
};

/* Splices may be added in any order. One inside another is lost. */
struct edit {
    const struct unit *unit;
    LIST_OF(struct splice) splices;
};

void edit_clear(struct edit *edit);
void edit_replace(struct edit *edit, size_t begin, size_t end, const char *text);
void edit_remove(struct edit *edit, const struct node *node);

/* Removes a parameter or an argument with its comma. */
void edit_remove_item(struct edit *edit, const struct node *node);

/* Removes a variable or field, with its whole declaration where it stands alone. */
void edit_remove_declarator(struct edit *edit, const struct node *node);

/* Puts an expression's text in the place of `node`, in brackets if it needs them there. */
void edit_substitute(struct edit *edit, const struct node *node, const struct node *expression);

/* The edited source, not laid out. The caller frees it. */
char *edit_result(struct edit *edit);
