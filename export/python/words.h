/* What an API gives for programs in Python. */
#pragma once

#include "export/listing/listing.h"

struct python_words {
    const char *package;          /* its name in prose */
    const char *module;           /* and in an import */
    const char *choice_of_device; /* lines that set `platform` and `device` from sys.argv */
    unsigned always_needs;        /* for those lines */

    /* They come after NumPy's. `needs` are enum python_need. */
    void (*append_imports)(GString *code, unsigned needs);
    void (*append_helpers)(GString *code, unsigned needs); /* or NULL */

    /* A package has its own names for everything, so it writes each call whole. */
    void (*write_call)(struct listing *listing, const struct call *call);

    /* The address that a VALUE_POINTER into SVM is; NULL where NumPy holds that memory. */
    const char *(*address)(struct listing *listing, const struct value *pointer);
};
