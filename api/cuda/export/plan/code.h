/* The form in which a program holds a module. */
#pragma once

#include "export/listing/listing.h"

enum code_form {
    CODE_SOURCE, /* for nvcc */
    CODE_PTX,
    CODE_BINARY,
};

enum code_form code_form_of(const struct call *load);

/* Source gets the macros of its options, and PTX loses its comments and debug information. */
GBytes *code_of(const struct call *load);

/* Those of its options that shape the code, besides macros, as nvcc takes them. */
struct string_list code_options(const struct call *load);

/*
 * For the binary of the module at fault, the name of the file that it gets beside the program.
 * NULL for any other, which counts as data.
 */
const char *code_file(struct listing *listing, const struct call *load);

/* What the kernel's PTX says of a parameter's alignment, or 0. */
size_t code_parameter_alignment(const struct listing *listing, const struct call *launch,
                                size_t index);
