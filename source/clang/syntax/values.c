#include "source/clang/syntax/values.h"

#include <glib.h>

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static CXType component_of(CXType type)
{
    return type.kind == CXType_ExtVector ? clang_getCanonicalType(clang_getElementType(type))
                                         : type;
}

static bool converts(CXCursor cursor)
{
    if (cursor.kind != CXCursor_CallExpr)
        return cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_CStyleCastExpr ||
               cursor.kind == CXCursor_CompoundAssignOperator;

    CXString name = clang_getCursorSpelling(cursor);
    const char *text = clang_getCString(name);
    bool is_conversion = g_str_has_prefix(text, "convert_") && !strstr(text, "_sat");
    clang_disposeString(name);
    return is_conversion;
}

static bool is_constant(CXCursor cursor)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool has_value = result && clang_EvalResult_getKind(result) == CXEval_Float;
    clang_EvalResult_dispose(result);
    return has_value;
}

struct conversion conversion_of(CXCursor value, CXCursor parent)
{
    CXType type = type_of(value);
    CXType from = component_of(type);
    if (from.kind != CXType_Float && from.kind != CXType_Double)
        return (struct conversion){0};

    CXType to = component_of(type_of(parent));
    if (to.kind < CXType_Char_U || to.kind > CXType_LongLong || !converts(parent) ||
        is_constant(value))
        return (struct conversion){0};

    return (struct conversion){
        .float_size = clang_Type_getSizeOf(from),
        .width = type.kind == CXType_ExtVector ? clang_getNumElements(type) : 1,
        .integer_size = clang_Type_getSizeOf(to),
        .is_signed = to.kind >= CXType_Char_S,
    };
}

static enum CXChildVisitResult find_array(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData array)
{
    *(CXCursor *)array = cursor;
    bool wraps = cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr;
    return wraps ? CXChildVisit_Recurse : CXChildVisit_Break;
}

struct bounds bounds_of(CXCursor subscript)
{
    if (subscript.kind != CXCursor_ArraySubscriptExpr)
        return (struct bounds){0};

    CXCursor array = subscript;
    clang_visitChildren(subscript, find_array, &array);

    /* A parameter is a pointer, however it is declared. */
    CXType type = type_of(array);
    if (type.kind != CXType_ConstantArray ||
        clang_getCursorReferenced(array).kind == CXCursor_ParmDecl)
        return (struct bounds){0};
    return (struct bounds){CLAMP(clang_getArraySize(type), 0, UINT32_MAX),
                           CLAMP(clang_Type_getSizeOf(type_of(subscript)), 0, UINT32_MAX)};
}

struct number_form number_form_of(CXCursor value)
{
    CXType type = type_of(value);
    CXType component = component_of(type);
    bool is_float = component.kind == CXType_Float || component.kind == CXType_Double;
    bool is_integer = component.kind >= CXType_Bool && component.kind <= CXType_LongLong;
    if (!is_float && !is_integer)
        return (struct number_form){0};

    return (struct number_form){
        .size = clang_Type_getSizeOf(component),
        .width = type.kind == CXType_ExtVector ? clang_getNumElements(type) : 1,
        .is_float = is_float,
        .is_signed = component.kind >= CXType_Char_S,
    };
}
