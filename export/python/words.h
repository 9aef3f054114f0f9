/* What an API gives for programs in Python. */
#pragma once

#include "export/listing/listing.h"

struct python_words {
    const char *package;          /* its name in prose */
    const char *choice_of_device; /* lines that set `platform` and `device` from sys.argv */

    /* They come after NumPy's. `needs` are enum python_need. */
    void (*append_imports)(GString *code, unsigned needs);

    /* A package has its own names for everything, so it writes each call whole. */
    void (*write_call)(struct listing *listing, const struct call *call);
};
