/* A kernel's parameters as its source declares them, in CUDA C++ or in Python. */
#pragma once

#include "source/text/fields.h"

struct declaration {
    LIST_OF(uint64_t) sizes;  /* of each parameter that the driver sees; 0 where it is not known */
    struct field_list fields; /* one with no size stands for all of its parameter */
};

void declaration_clear(struct declaration *declaration);

/* Adds a parameter that is one field. It takes over the type. */
void declaration_add(struct declaration *declaration, const char *name, struct source_type type);

/* `name` has a template's arguments, as in "gather<float>". False where it is not found. */
bool declaration_from_cpp(const char *source, const char *options, const char *name,
                          struct declaration *declaration);

/* Only the types, from a name that C++ has mangled. */
bool declaration_from_symbol(const char *symbol, struct declaration *declaration);

/* The arguments that Numba or Triton make of a function's parameters. */
bool declaration_from_python(const char *source, const char *symbol, const struct launch *launch,
                             struct declaration *declaration);
