/* What an API gives for programs in C. Its calls are written from the table, unless it writes them.
 */
#pragma once

#include "export/listing/listing.h"

struct c_argument {
    struct listing *listing;
    const struct call *call;
    const struct api_parameter *parameter;
    const struct value *value;
};

struct c_callback {
    const char *parameters; /* the object is `subject`, and the last is `user` */
    const char *unused;     /* casts to void of all but the last */
};

struct c_words {
    const char *header;
    const char *const *handle_types; /* by enum object_kind; for SVM only if it is no pointer */
    char *(*number_type)(const char *name); /* for "uint" or "float"; the caller frees it */
    bool is_also_cpp;                       /* a C++ compiler must take the program too */
    const char *status_type;
    const char *success;

    const char *callback_convention;    /* stands before a callback's name */
    const struct c_callback *callbacks; /* by enum api_callback, up to CALLBACK_SVM_FREE */
    const char *check;                  /* defines CHECK(status) */
    const char *poll;                   /* defines poll_until_complete(event) */
    const char *print_build_log;        /* defines print_build_log(program) */
    const char *choice_of_device;       /* lines that fill platforms[p] and devices[d] from argv */

    /* What must be defined before the header. */
    void (*append_definitions)(GString *code, const struct trace *trace);

    /* These may be NULL. One that writes its own calls needs none of the operations below. */
    void (*append_helpers)(const struct listing *listing, GString *code);
    void (*write_call)(struct listing *listing, const struct call *call);

    /* Whether a number of this type has 64 bits, and not 32. */
    bool (*is_wide)(const char *type);

    /* An expression for a valid pointer to one of the API's own structs; NULL for all else. */
    const char *(*argument)(const struct c_argument *argument);
};
