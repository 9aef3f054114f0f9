/* The statements of one function, with repeated stretches folded into loops. */
#pragma once

#include "core/base/list.h"

/* In a step's text it stands for the step's counter. No quoted text can hold it. */
#define COUNTER_MARK "\x01"

struct step {
    const char *text; /* whole lines; equal texts are one string of the `texts` chunk */
    int64_t counter;  /* a number that may go up or down evenly from one round to the next */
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

void steps_fold(struct steps *steps, enum loop_style style, GStringChunk *texts);

void steps_append(GString *code, const struct step *steps, size_t count, int indent);

/* Indents each line, and breaks one that would pass CODE_WIDTH after a comma between brackets. */
void lines_append(GString *code, const char *lines, int indent);
