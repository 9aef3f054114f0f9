/* What goes to and from crashtool-syntax. */
#pragma once

#include <stdint.h>

/* Holds an empty file for each header in angle brackets, where the arguments have it searched. */
#define EMPTY_HEADERS "/empty-headers"

enum syntax_question {
    ASK_NODES, /* an array of struct node */
    ASK_FACTS, /* a struct source_facts, as JSON */
};

/* The texts follow in this order. */
struct syntax_request {
    uint32_t question;
    uint32_t arguments_size; /* for clang, one on each line */
    uint32_t macros_size;    /* directives that come before the source */
    uint32_t source_size;
};

/* The answer follows; it is empty for a source with errors. */
struct syntax_reply {
    uint64_t warnings; /* a bit for each kind, by the hash of its name */
    uint64_t size;
};
