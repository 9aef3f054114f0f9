/* The statements of one function, with repeated stretches folded into loops. */
#pragma once

#include "core/base/list.h"
#include "source/text/number_type.h"

/* In a step's text it stands for the next of the step's numbers. No quoted text can hold it. */
#define NUMBER_MARK "\x01"

enum {
    DEEPEST_LOOP = 3
};

/* A number that may differ from one round of the loops around it to the next. */
struct step_number {
    struct number_type type;
    LIST_OF(uint64_t) bits; /* for each round; those of an inner loop lie together */
    int depth;
    size_t rounds[DEEPEST_LOOP]; /* of those loops, from the inside */
    const char *variables[DEEPEST_LOOP];
};

struct step {
    const char *text; /* whole lines; equal texts are one string of the `texts` chunk */
    LIST_OF(struct step_number) numbers;
    bool opens_paragraph;
    bool uses_status; /* it needs a variable of that name */
};

struct steps {
    struct step *items;
    size_t count;
};

enum loop_style {
    LOOP_BRACES,
    LOOP_INDENTATION
};

/* "5 + 2 * i". The caller frees it. */
char *counter_text(int64_t first, int64_t stride, const char *variable);

/* Lines that do `body` so many times. The caller frees them. */
char *loop_text(enum loop_style style, const char *variable, uint64_t rounds, const char *body);

/* Whether the number has a whole value in that round which is small enough to count with. */
bool step_number_counts(const struct step_number *number, size_t round, int64_t *value);

void step_drop_numbers(struct step *step);
void steps_clear(struct steps *steps);

void steps_fold(struct steps *steps, enum loop_style style, GStringChunk *texts);

/* The steps must have no numbers left; see loop_numbers.h. */
void steps_append(GString *code, const struct step *steps, size_t count, int indent);

/* Indents each line, and breaks one that would pass CODE_WIDTH after a comma between brackets. */
void lines_append(GString *code, const char *lines, int indent);
