/*
 * Passes only propose. Each call gives the first candidate that the pass has not offered yet, which
 * is never larger than the trace that it was made from; or NULL. The search judges it.
 */
#pragma once

#include "core/base/hash.h"
#include "minimizer/oracle/bug_test.h"
#include "minimizer/passes/edit.h"
#include "minimizer/passes/offers.h"
#include "minimizer/passes/parsed_trace.h"

enum pass_scope {
    SCOPE_TRACE,
    SCOPE_CALL,
    SCOPE_MODULE, /* each call that makes a program of one */
    SCOPE_UNIT,
    SCOPE_NODE,
};

enum pass_stage {
    STAGE_TRIM,   /* takes away what the fault does not reach, and makes later candidates cheap */
    STAGE_SLICED, /* takes away what a slice has left idle */
    STAGE_CUT,
};

/* What a pass works on. */
struct subject {
    const struct parsed_trace *parsed;
    const struct trace *trace; /* the parsed one's */
    const struct clues *clues;
    struct offers *offers;
    struct parser *parser;
    bool is_trusted;

    /* As far as the pass's scope gives them. */
    size_t index;
    const struct call *call;
    const struct unit *unit;
    const struct node *node;
};

struct pass {
    struct trace *(*propose)(const struct subject *subject);
    const char *id;
    const char *name;
    enum pass_scope scope;
    enum pass_stage stage;
};

#define PASS(function, ...) struct trace *function(const struct subject *subject);
#include "minimizer/passes/passes.def"

extern const struct pass passes[];
extern const size_t pass_count;

/* `subject` needs only what every scope has. */
struct trace *pass_propose(const struct pass *pass, struct subject subject);

/* ---- For passes */

/* Whether the change that these numbers stand for is yet to be offered. */
#define IS_NEW(subject, ...) offers_add((subject)->offers, KEY(__VA_ARGS__))

/* Returns from the calling function if the expression gives a candidate. */
#define PROPOSE(expression)                                                                        \
    do {                                                                                           \
        struct trace *proposed = (expression);                                                     \
        if (proposed)                                                                              \
            return proposed;                                                                       \
    } while (0)

/* Tries all of `count` things, then each half, the later first, and so on down to single ones. */
struct halving {
    const struct subject *subject;
    const void *things;
    struct trace *(*without)(const struct halving *halving, size_t begin, size_t end);
    bool (*is_empty)(const struct halving *halving, size_t begin, size_t end); /* or NULL */
};

struct trace *propose_halves(const struct halving *halving, size_t count);

/* A copy of the trace, and its own copy of the subject's call. */
struct trace *copy_for_call(const struct subject *subject, struct call **call);

struct trace *with_source(const struct subject *subject, const char *text);

/* NULL where the edit does nothing, or would add tokens. */
struct trace *with_edit(const struct subject *subject, struct edit *edit);

/* Offers the text in the place of a run of tokens; NULL where that is not new. */
struct trace *propose_text(const struct subject *subject, size_t begin, size_t end,
                           const char *text);

uint64_t node_key(const struct unit *unit, const struct node *node);
