/* Finds the names that privacy.h hides. */
#pragma once

#include "core/report/report.h"

/* A folder of homes and one of them, which is its group. A file in such a folder is no home. */
#define HOME_PATTERN                                                                               \
    "(?:[/\\\\](?:home\\d*|homes|Users|users|people)|(?<![\\w.])(?:/run)?/media)[/\\\\]"           \
    "(?![^/\\\\\\s]*\\.\\w{1,3}(?![\\w./\\\\-]))([^/\\\\\\s\"':,;()]+(?: \\w+(?=/))?)"

struct private_names {
    struct string_list homes; /* of this user, wherever they lie */
    struct string_list names; /* of users and hosts */
    /* The words of the report's code: a user "max" must not change what a kernel calls. */
    GHashTable *code_words;
};

struct private_names private_names_of(const struct report *report);
void private_names_clear(struct private_names *names);

struct token_list;

/* The index of the first token from `index` on that is code, and no literal or file's name. */
size_t next_code_token(const struct token_list *tokens, size_t index);
