/* Finds a function's definition among tokens. No macro is expanded: of two, the first counts. */
#pragma once

#include "core/base/tokens.h"

/* Indexes of tokens. */
struct definition_tokens {
    size_t name;
    size_t close; /* the bracket after the parameters */
    size_t body;  /* the opening brace, where there is one */
};

/* The index after any `__attribute__((…))` at `index`. */
size_t skip_attributes_at(const struct token_list *tokens, size_t index);

/* For a name with a bracket after it. */
struct definition_tokens definition_tokens_at(const struct token_list *tokens, size_t name);

bool definition_find(const struct token_list *tokens, const char *name,
                     struct definition_tokens *found);

/* Of its tokens, so layout and comments do not count; or NULL. Buckets' keys hold it. */
char *definition_digest(const char *source, const char *name);

/* The line of its name, or 0. */
int definition_line(const char *source, const char *name);

/* "blur" for a kernel that is called "image::blur<float>". The caller frees it. */
char *name_in_source(const char *kernel);

/* Whether they are equal, or one is the other as its source calls it. Either may be NULL. */
bool kernel_names_agree(const char *first, const char *second);
