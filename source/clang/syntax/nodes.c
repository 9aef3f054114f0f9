#include "source/clang/syntax/nodes.h"

#include <limits.h>

#include "core/base/tokens.h"
#include "source/clang/syntax/types.h"
#include "source/clang/syntax/values.h"

struct builder {
    CXFile file;
    const char *source;
    struct token_list tokens;
    struct node_list nodes;
};

/* Where the children of one node go. */
struct place {
    struct builder *builder;
    uint32_t parent;
    uint32_t last_child; /* or 0 */
    uint32_t free_from;  /* the first token that no child has taken */
    uint32_t limit;
};

static const struct {
    enum CXCursorKind cursor;
    enum node_kind node;
} kinds[] = {
    {CXCursor_FunctionDecl, NODE_FUNCTION},
    {CXCursor_FunctionTemplate, NODE_FUNCTION},
    {CXCursor_CXXMethod, NODE_FUNCTION},
    {CXCursor_Constructor, NODE_FUNCTION},
    {CXCursor_ConversionFunction, NODE_FUNCTION},
    {CXCursor_ParmDecl, NODE_PARAMETER},
    {CXCursor_VarDecl, NODE_VARIABLE},
    {CXCursor_TypedefDecl, NODE_TYPEDEF},
    {CXCursor_TypeAliasDecl, NODE_TYPEDEF},
    {CXCursor_ClassTemplate, NODE_TYPEDEF}, /* it has no layout to keep data in step with */
    {CXCursor_ClassDecl, NODE_RECORD},
    {CXCursor_StructDecl, NODE_RECORD},
    {CXCursor_UnionDecl, NODE_RECORD},
    {CXCursor_EnumDecl, NODE_RECORD},
    {CXCursor_EnumConstantDecl, NODE_ENUMERATOR},
    {CXCursor_FieldDecl, NODE_FIELD},
    {CXCursor_CompoundStmt, NODE_BLOCK},
    {CXCursor_DeclStmt, NODE_DECLARATION},
    {CXCursor_IfStmt, NODE_IF},
    {CXCursor_ForStmt, NODE_FOR},
    {CXCursor_WhileStmt, NODE_CONTROL},
    {CXCursor_CXXForRangeStmt, NODE_CONTROL},
    {CXCursor_DoStmt, NODE_CONTROL},
    {CXCursor_SwitchStmt, NODE_CONTROL},
    {CXCursor_LabelStmt, NODE_LABEL},
    {CXCursor_CaseStmt, NODE_LABEL},
    {CXCursor_DefaultStmt, NODE_LABEL},
    {CXCursor_ReturnStmt, NODE_RETURN},
    {CXCursor_UnexposedStmt, NODE_CONTROL},
    {CXCursor_DeclRefExpr, NODE_NAME},
    {CXCursor_IntegerLiteral, NODE_LITERAL},
    {CXCursor_FloatingLiteral, NODE_LITERAL},
    {CXCursor_StringLiteral, NODE_LITERAL},
    {CXCursor_CharacterLiteral, NODE_LITERAL},
    {CXCursor_CXXBoolLiteralExpr, NODE_LITERAL},
    {CXCursor_CallExpr, NODE_CALL},
    {CXCursor_ArraySubscriptExpr, NODE_POSTFIX},
    {CXCursor_MemberRefExpr, NODE_POSTFIX},
    {CXCursor_ParenExpr, NODE_PARENTHESES},
    {CXCursor_UnaryOperator, NODE_UNARY},
    {CXCursor_CStyleCastExpr, NODE_UNARY},
    {CXCursor_BinaryOperator, NODE_BINARY},
    {CXCursor_CompoundAssignOperator, NODE_BINARY},
};

/* C++ calls constructors and operators where the source shows no call. */
static bool is_unwritten_call(CXCursor cursor)
{
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    return clang_getCursorReferenced(cursor).kind == CXCursor_Constructor ||
           (g_str_has_prefix(name, "operator") && !g_ascii_isalnum(name[strlen("operator")]) &&
            name[strlen("operator")] != '_');
}

/* NODE_UNIT for a cursor that gets no node. */
static enum node_kind kind_of(CXCursor cursor)
{
    if (cursor.kind == CXCursor_CallExpr && is_unwritten_call(cursor))
        return NODE_EXPRESSION;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].cursor == cursor.kind)
            return kinds[i].node;
    }
    if (clang_isExpression(cursor.kind))
        return NODE_EXPRESSION;
    return clang_isStatement(cursor.kind) ? NODE_JUMP : NODE_UNIT;
}

/* ---- Positions */

/* The first token at or after the location; the count for one in another file. */
static uint32_t token_at(const struct builder *builder, CXSourceLocation location)
{
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);

    /* clang_File_isEqual() takes all files that exist only in memory for one. */
    if (file != builder->file)
        return builder->tokens.count;

    size_t low = 0;
    size_t high = builder->tokens.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (builder->tokens.items[middle].text < builder->source + offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const struct builder *builder, uint32_t index, const char *text)
{
    return index < builder->tokens.count && token_is(&builder->tokens.items[index], text);
}

/* The next of the two marks outside brackets, or `limit`. */
static uint32_t find_mark(const struct builder *builder, uint32_t from, uint32_t limit,
                          const char *mark, const char *other_mark)
{
    uint32_t index = from;
    while (index < limit && !is_at(builder, index, mark) && !is_at(builder, index, other_mark)) {
        if (is_at(builder, index, "(") || is_at(builder, index, "["))
            index = token_list_match(&builder->tokens, index);
        index++;
    }
    return MIN(index, limit);
}

/* libclang leaves out some qualifiers and attributes, and the semicolon. */
static void widen_top_level(const struct place *place, struct node *node)
{
    const struct builder *builder = place->builder;
    while (node->begin > place->free_from && !builder->tokens.items[node->begin - 1].in_directive &&
           !is_at(builder, node->begin - 1, "{") && !is_at(builder, node->begin - 1, "}") &&
           !is_at(builder, node->begin - 1, ":") &&
           !(place->parent != 0 && is_at(builder, node->begin - 1, ";")))
        node->begin--;

    if (node->kind != NODE_FUNCTION || !(node->traits & NODE_IS_DEFINITION))
        node->end = MIN(find_mark(builder, node->end, place->limit, ";", ",") + 1, place->limit);
}

static void widen_parameter(const struct place *place, struct node *node)
{
    const struct builder *builder = place->builder;
    while (node->begin > place->free_from && !is_at(builder, node->begin - 1, "(") &&
           !is_at(builder, node->begin - 1, ","))
        node->begin--;
    node->end = find_mark(builder, node->end, place->limit, ",", ")");
}

static void widen(const struct place *place, struct node *node)
{
    const struct builder *builder = place->builder;
    bool is_closed = node->kind == NODE_BLOCK || is_at(builder, node->end - 1, ";");

    if (place->parent == 0 ||
        (node->kind == NODE_FUNCTION && !node_is_statement(&builder->nodes.items[place->parent])))
        widen_top_level(place, node);
    else if (node->kind == NODE_PARAMETER)
        widen_parameter(place, node);
    else if (node_is_statement(node) && !is_closed && is_at(builder, node->end, ";"))
        node->end++;
}

/* ---- Types */

static uint32_t traits_of(CXCursor cursor, CXType type)
{
    bool is_scalar = type.kind >= CXType_Bool && type.kind <= CXType_LongDouble;
    uint32_t traits = 0;
    if (is_scalar || type.kind == CXType_Half || type.kind == CXType_ExtVector)
        traits |= NODE_IS_NUMERIC;
    if (type.kind == CXType_Pointer)
        traits |= NODE_IS_POINTER;
    if (clang_isVolatileQualifiedType(type))
        traits |= NODE_IS_VOLATILE;
    if (clang_isDeclaration(cursor.kind) && clang_isCursorDefinition(cursor))
        traits |= NODE_IS_DEFINITION;
    if (kind_of(cursor) == NODE_FUNCTION && clang_getResultType(type).kind != CXType_Void)
        traits |= NODE_HAS_RESULT;
    return traits;
}

static void describe_declaration(const struct builder *builder, CXCursor cursor, CXType type,
                                 struct node *node)
{
    node->name =
        CLAMP(token_at(builder, clang_getCursorLocation(cursor)), node->begin, node->end - 1);
    if (node->kind == NODE_RECORD || node->kind == NODE_FIELD)
        node->size = MAX(clang_Type_getSizeOf(type), 0);
    if (node->kind == NODE_FIELD)
        node->offset = MAX(clang_Cursor_getOffsetOfField(cursor), 0) / CHAR_BIT;

    CXType target = type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
    if (node->kind == NODE_PARAMETER)
        node->size = MAX(clang_Type_getSizeOf(target), 0);
    if (target.kind == CXType_Record) {
        CXCursor record = clang_getTypeDeclaration(target);
        node->record = token_at(builder, clang_getCursorLocation(record)) + 1;
    }
}

/* ---- Building */

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

/* Whether an expression stands where a statement belongs, rather than in a head's brackets. */
static bool is_evaluation(const struct place *place, const struct node *node)
{
    const struct builder *builder = place->builder;
    const struct node *parent = &builder->nodes.items[place->parent];
    if (!node_is_expression(node) || !node_is_statement(parent) || !is_at(builder, node->end, ";"))
        return false;

    if (parent->kind == NODE_FOR)
        return node->begin > token_list_match(&builder->tokens, parent->begin + 1);
    return parent->kind != NODE_RETURN && parent->kind != NODE_EVALUATION;
}

static struct place open_node(struct place *place, const struct node *node)
{
    struct node_list *nodes = &place->builder->nodes;
    place->last_child = nodes->count;
    place->free_from = node->end;

    struct node *added = list_add(nodes);
    *added = *node;
    added->parent = place->parent;
    return (struct place){place->builder, place->last_child, 0, node->begin, node->end};
}

static void close_node(const struct place *inside)
{
    struct node_list *nodes = &inside->builder->nodes;
    nodes->items[inside->parent].descendants = nodes->count - inside->parent - 1;
}

/* In `typedef struct {…} name` the struct comes twice: alone, then inside the typedef. */
static void drop_enclosed_record(struct place *place, const struct node *node)
{
    struct node_list *nodes = &place->builder->nodes;
    const struct node *last = &nodes->items[place->last_child];
    if (last->kind != NODE_RECORD || node->begin > last->name)
        return;

    place->free_from = MIN(last->begin, node->begin);
    nodes->count = place->last_child;
    place->last_child = 0;
}

/* Gives an expression of unknown kind, or an implicit cast, the place of what it wraps. */
static bool merges_with_parent(const struct place *place, const struct node *node)
{
    struct node *parent = &place->builder->nodes.items[place->parent];
    if (!node_is_expression(parent) || parent->begin != node->begin || parent->end != node->end)
        return false;

    if (parent->kind == NODE_EXPRESSION && node_is_expression(node)) {
        parent->kind = node->kind;
        parent->traits = node->traits;
    }
    if (node_is_expression(node))
        parent->number = node->number;
    if (node->conversion.float_size)
        parent->conversion = node->conversion;
    if (node->callee)
        parent->callee = node->callee;
    if (node->bounds.length)
        parent->bounds = node->bounds;
    return true;
}

static void add_with_children(struct place *place, CXCursor cursor, const struct node *node)
{
    struct place inside = open_node(place, node);
    clang_visitChildren(cursor, visit, &inside);
    close_node(&inside);
}

static void add_evaluation(struct place *place, CXCursor cursor, const struct node *node)
{
    struct node statement = {.kind = NODE_EVALUATION, .begin = node->begin, .end = node->end + 1};
    struct place inside = open_node(place, &statement);
    add_with_children(&inside, cursor, node);
    close_node(&inside);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct place *place = data;
    const struct builder *builder = place->builder;
    CXSourceRange range = clang_getCursorExtent(cursor);
    struct node node = {
        .kind = kind_of(cursor),
        .begin = token_at(builder, clang_getRangeStart(range)),
        .end = token_at(builder, clang_getRangeEnd(range)),
    };
    bool only_encloses = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                         cursor.kind == CXCursor_UnexposedDecl;
    if (only_encloses && place->parent == 0)
        return CXChildVisit_Recurse;
    if (node.kind == NODE_UNIT || node.begin >= node.end)
        return CXChildVisit_Continue;

    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    node.traits = traits_of(cursor, type);
    if (cursor.kind == CXCursor_FunctionTemplate && is_at(builder, node.end - 1, "}"))
        node.traits |= NODE_IS_DEFINITION;
    node.conversion = conversion_of(cursor, parent);
    node.bounds = bounds_of(cursor);
    node.number = number_form_of(cursor);
    if (cursor.kind == CXCursor_CallExpr && node.kind == NODE_EXPRESSION)
        node.callee =
            token_at(builder, clang_getCursorLocation(clang_getCursorReferenced(cursor))) + 1;
    if (clang_isDeclaration(cursor.kind)) {
        describe_declaration(builder, cursor, type, &node);
        drop_enclosed_record(place, &node);
        /* Each of `float a, b` starts at the type. */
        if (node.begin < place->free_from)
            node.begin = node.name;
    }
    if (merges_with_parent(place, &node))
        return CXChildVisit_Recurse;

    widen(place, &node);
    if (node.begin < place->free_from || node.end > place->limit)
        return CXChildVisit_Continue;

    if (is_evaluation(place, &node) && node.end < place->limit)
        add_evaluation(place, cursor, &node);
    else
        add_with_children(place, cursor, &node);
    return CXChildVisit_Continue;
}

struct node_list nodes_of_unit(CXTranslationUnit unit, CXFile file, const char *source)
{
    struct builder builder = {.file = file, .source = source, .tokens = tokenize(source)};
    struct place outside = {.builder = &builder};
    struct node whole = {.kind = NODE_UNIT, .end = builder.tokens.count};
    add_with_children(&outside, clang_getTranslationUnitCursor(unit), &whole);

    token_list_clear(&builder.tokens);
    return builder.nodes;
}
