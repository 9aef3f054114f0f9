/* One program's source with its tokens and syntax tree. */
#pragma once

#include "core/base/tokens.h"
#include "core/model/model.h"
#include "source/clang/node.h"

struct unit {
    enum api_id api;
    uint32_t program;
    char *text;
    char *options; /* or NULL */
    struct token_list tokens;
    uint64_t *sums; /* for unit_key() */

    /* Filled by parser_parse(). There are no nodes where libclang cannot parse the text. */
    struct node *nodes;
    size_t node_count;
    uint64_t warnings;

    bool has_no_unused_code;
};

/* Copies the strings. */
struct unit unit_make(uint32_t program, const char *text, const char *options);
struct unit unit_of_program(const struct model *model, uint32_t program);
struct unit unit_with_text(const struct unit *unit, const char *text);
void unit_clear(struct unit *unit);

#define FOR_EACH_NODE(each, unit)                                                                  \
    for (const struct node *each = (unit)->nodes; each < (unit)->nodes + (unit)->node_count; each++)

/* Positions are indexes of tokens; one past either end is no token, and so matches nothing. */
bool unit_has(const struct unit *unit, size_t index, const char *text);
bool unit_has_any(const struct unit *unit, size_t index, const char *const *texts);
bool unit_same_token(const struct unit *unit, size_t index, size_t other);

/* Whether the token at `index` is the name at `name`, and not a member called the same. */
bool unit_mentions(const struct unit *unit, size_t index, size_t name);
size_t unit_count_mentions(const struct unit *unit, size_t begin, size_t end, size_t name);

/* Equal for runs of the same tokens, wherever they stand. */
uint64_t unit_key(const struct unit *unit, size_t begin, size_t end);

/* A run of tokens as it was written: its bounds in the text, or a copy that the caller frees. */
const char *unit_start(const struct unit *unit, size_t index);
const char *unit_end(const struct unit *unit, size_t begin, size_t end);
char *unit_slice(const struct unit *unit, size_t begin, size_t end);

const struct node *node_parent(const struct unit *unit, const struct node *node);
const struct node *node_last_child(const struct node *node); /* or NULL */

/* Whether the expression is assigned to, stepped, or has its address taken. */
bool node_is_written(const struct unit *unit, const struct node *node);

/* These give NULL where there is none. */
const struct node *node_enclosing(const struct unit *unit, const struct node *node,
                                  enum node_kind kind);
const struct node *node_nth_child(const struct node *node, enum node_kind kind, size_t index);
const struct node *unit_function(const struct unit *unit, const char *name); /* its definition */
const struct node *call_callee(const struct unit *unit, const struct node *call);
const struct node *call_nth_argument(const struct node *call, size_t index);
