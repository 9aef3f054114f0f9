#include "source/clang/syntax/functions.h"

#include "source/clang/syntax/types.h"

struct gathering {
    CXFile file;
    const char *source;
    struct source_facts facts;
    LIST_OF(CXCursor) cursors;        /* of the functions */
    GHashTable *definitions;          /* from a function's USR to its index, plus 1 */
    struct source_function *function; /* whose body is being read */
};

static char *name_of(CXCursor cursor)
{
    return take_string(clang_getCursorSpelling(cursor));
}

/* Where the cursor is written, or the macro that it comes from is used; 0 in another file. */
static int line_of(const struct gathering *gathering, CXCursor cursor)
{
    CXFile file = NULL;
    unsigned line = 0;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, &line, NULL, NULL);
    return file && clang_File_isEqual(file, gathering->file) ? (int)line : 0;
}

/* ---- Bodies */

static char *text_of(const struct gathering *gathering, CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    unsigned begin = 0;
    unsigned end = 0;
    clang_getFileLocation(clang_getRangeStart(range), NULL, NULL, NULL, &begin);
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);

    bool is_here = begin < end && end <= strlen(gathering->source);
    return is_here ? g_strndup(gathering->source + begin, end - begin) : name_of(cursor);
}

static enum CXChildVisitResult find_string(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                           CXClientData string)
{
    if (cursor.kind != CXCursor_StringLiteral)
        return CXChildVisit_Recurse;

    *(char **)string = name_of(cursor);
    return CXChildVisit_Break;
}

static struct source_call describe_call(const struct gathering *gathering, CXCursor cursor)
{
    CXCursor callee = clang_getCursorReferenced(cursor);
    g_autofree char *key = take_string(clang_getCursorUSR(callee));
    struct source_call call = {
        .name = name_of(cursor),
        .line = line_of(gathering, cursor),
        .callee = GPOINTER_TO_UINT(g_hash_table_lookup(gathering->definitions, key)),
    };

    int count = clang_Cursor_isVariadic(callee) ? clang_Cursor_getNumArguments(cursor) : 0;
    for (int i = 0; i < count; i++) {
        CXCursor value = clang_Cursor_getArgument(cursor, i);
        struct source_argument *argument = list_add(&call.arguments);
        argument->text = text_of(gathering, value);
        clang_visitChildren(value, find_string, &argument->string);
    }
    return call;
}

/* A variable in local memory counts whatever its type, as it takes room that a group shares. */
static bool is_array(CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    return cursor.kind == CXCursor_VarDecl &&
           (type.kind == CXType_ConstantArray || space_of(type) == SPACE_LOCAL);
}

static struct source_array describe_array(const struct gathering *gathering, CXCursor cursor)
{
    CXType type = clang_getCursorType(cursor);
    return (struct source_array){name_of(cursor), line_of(gathering, cursor), space_of(type),
                                 MAX(clang_Type_getSizeOf(type), 0)};
}

static enum CXChildVisitResult visit_body(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData data)
{
    struct gathering *gathering = data;
    if (cursor.kind == CXCursor_CallExpr)
        *list_add(&gathering->function->calls) = describe_call(gathering, cursor);
    else if (is_array(cursor))
        *list_add(&gathering->function->arrays) = describe_array(gathering, cursor);
    return CXChildVisit_Recurse;
}

/* ---- The top level */

/* libclang shows most attributes only in print. */
static char *printed_declaration(CXCursor cursor)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    char *text = take_string(clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

static void add_function(struct gathering *gathering, CXCursor cursor)
{
    g_autofree char *key = take_string(clang_getCursorUSR(cursor));
    struct source_function *function = list_add(&gathering->facts.functions);
    *function = (struct source_function){
        .name = name_of(cursor),
        .line = line_of(gathering, cursor),
        .is_defined = clang_isCursorDefinition(cursor),
        .is_overloaded = strchr(key, '#') != NULL,
        .has_parameters = true,
        .attributes = printed_declaration(cursor),
        .result = describe_type(clang_getCursorResultType(cursor)),
    };
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        CXCursor parameter = clang_Cursor_getArgument(cursor, i);
        *list_add(&function->parameters) = (struct source_parameter){
            name_of(parameter), describe_type(clang_getCursorType(parameter))};
    }

    *list_add(&gathering->cursors) = cursor;
    if (function->is_defined)
        g_hash_table_insert(gathering->definitions, g_steal_pointer(&key),
                            GSIZE_TO_POINTER(gathering->cursors.count));
}

static void add_expansion(struct gathering *gathering, CXCursor cursor)
{
    CXCursor definition = clang_getCursorReferenced(cursor);
    CXString file;
    clang_getPresumedLocation(clang_getCursorLocation(definition), &file, NULL, NULL);
    g_autofree char *name = take_string(file);

    int line = line_of(gathering, definition);
    if (line > 0 || strcmp(name, "<command line>") == 0)
        *list_add(&gathering->facts.expansions) =
            (struct source_expansion){name_of(cursor), line_of(gathering, cursor), line};
}

static enum CXChildVisitResult visit_top(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                         CXClientData data)
{
    struct gathering *gathering = data;
    if (line_of(gathering, cursor) == 0)
        return CXChildVisit_Continue;

    if (cursor.kind == CXCursor_FunctionDecl)
        add_function(gathering, cursor);
    else if (cursor.kind == CXCursor_MacroExpansion)
        add_expansion(gathering, cursor);
    else if (is_array(cursor))
        *list_add(&gathering->facts.arrays) = describe_array(gathering, cursor);
    return CXChildVisit_Continue;
}

struct source_facts facts_of_unit(CXTranslationUnit unit, CXFile file, const char *source)
{
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {.file = file, .source = source, .definitions = definitions};
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_top, &gathering);

    /* Only now is it known which of the functions that a body calls are defined. */
    for (size_t i = 0; i < gathering.cursors.count; i++) {
        gathering.function = &gathering.facts.functions.items[i];
        clang_visitChildren(gathering.cursors.items[i], visit_body, &gathering);
    }

    g_free(gathering.cursors.items);
    return gathering.facts;
}
