/*
 * The syntax tree that crashtool-syntax makes with libclang.
 * Positions are indexes into the list that tokenize() gives for the same text.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum node_kind {
    NODE_UNIT,

    NODE_FUNCTION,
    NODE_PARAMETER,
    NODE_VARIABLE,
    NODE_TYPEDEF,
    NODE_RECORD, /* a struct, union or enum */
    NODE_ENUMERATOR,
    NODE_FIELD,

    /* A statement includes its semicolon. */
    NODE_BLOCK,
    NODE_DECLARATION,
    NODE_EVALUATION, /* an expression and a semicolon */
    NODE_IF,
    NODE_FOR,
    NODE_CONTROL, /* while, do or switch */
    NODE_LABEL,   /* case and default too */
    NODE_RETURN,
    NODE_JUMP, /* or any other statement without parts */

    NODE_NAME,
    NODE_LITERAL,
    NODE_CALL,
    NODE_POSTFIX, /* a subscript, a member or a vector's component */
    NODE_PARENTHESES,
    NODE_UNARY, /* casts too */
    NODE_BINARY,
    NODE_EXPRESSION,

    NODE_KINDS
};

enum node_trait {
    NODE_IS_NUMERIC = 1 << 0, /* a scalar or a vector */
    NODE_IS_POINTER = 1 << 1,
    NODE_IS_VOLATILE = 1 << 2,
    NODE_IS_DEFINITION = 1 << 3,
    NODE_HAS_RESULT = 1 << 4, /* of a function */
};

/* How a float that is no constant becomes an integer, by a cast that does not saturate. */
struct conversion {
    uint8_t float_size; /* of one component; 0 for a value that is not converted */
    uint8_t width;      /* 1 for a scalar */
    uint8_t integer_size;
    uint8_t is_signed;
};

/* Of the array that a subscript takes an element of, where its declaration fixes them. */
struct bounds {
    uint32_t length; /* or 0 */
    uint32_t element_size;
};

/* The type of an expression that is a number. */
struct number_form {
    uint8_t size;  /* of one component; 0 for any other value */
    uint8_t width; /* 1 for a scalar */
    uint8_t is_float;
    uint8_t is_signed;
};

/* Nodes stand in a list, each before its descendants. The first is the whole unit. */
struct node {
    uint32_t kind;
    uint32_t traits;
    uint32_t parent;
    uint32_t descendants;
    uint32_t begin;
    uint32_t end;
    uint32_t name;   /* of a declaration; for one with none, where libclang places it */
    uint32_t record; /* `name` of the struct that a declaration is or points to, plus 1; or 0 */
    uint32_t callee; /* `name` of the operator that an expression calls, plus 1; or 0 */
    uint32_t size;   /* in bytes, of a record, a field, or what a parameter is or points to */
    uint32_t offset; /* of a field */
    struct conversion conversion;
    struct bounds bounds;
    struct number_form number;
};

static inline bool node_is_statement(const struct node *node)
{
    return node->kind >= NODE_BLOCK && node->kind <= NODE_JUMP;
}

static inline bool node_is_expression(const struct node *node)
{
    return node->kind >= NODE_NAME;
}

/* The node after its descendants. */
static inline const struct node *node_after(const struct node *node)
{
    return node + 1 + node->descendants;
}

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (const struct node *child = (parent) + 1; child < node_after(parent);                      \
         child = node_after(child))

#define FOR_EACH_DESCENDANT(below, above)                                                          \
    for (const struct node *below = (above) + 1; below < node_after(above); below++)
