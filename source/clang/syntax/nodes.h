/* Turns libclang's cursors into nodes with tidy bounds: inside their parent, apart from siblings.
 */
#pragma once

#include <clang-c/Index.h>

#include "core/base/list.h"
#include "source/clang/node.h"

struct node_list {
    struct node *items;
    size_t count;
};

/* The caller frees the items. */
struct node_list nodes_of_unit(CXTranslationUnit unit, CXFile file, const char *source);
