#include "source/clang/syntax/types.h"

#include <limits.h>

char *take_string(CXString string)
{
    char *text = g_strdup(clang_getCString(string) ?: "");
    clang_disposeString(string);
    return text;
}

enum address_space space_of(CXType type)
{
    /* clang numbers the spaces of kernels as we do. */
    unsigned space = clang_getAddressSpace(clang_getCanonicalType(type));
    return space <= SPACE_PRIVATE ? space : SPACE_UNKNOWN;
}

/* Without the spaces that clang fills in. */
static char *spelling_of(CXType type)
{
    static const char *const noise[] = {" __private", "__private ", "__private", "__generic "};
    g_autofree char *spelling = take_string(clang_getTypeSpelling(type));
    GString *text = g_string_new(spelling);
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
        g_string_replace(text, noise[i], "", 0);
    return g_string_free(text, FALSE);
}

static char *number_name(CXType type)
{
    static const char *const scalars[] = {
        [CXType_Char_U] = "uchar",  [CXType_UChar] = "uchar", [CXType_UShort] = "ushort",
        [CXType_UInt] = "uint",     [CXType_ULong] = "ulong", [CXType_Char_S] = "char",
        [CXType_SChar] = "char",    [CXType_Short] = "short", [CXType_Int] = "int",
        [CXType_Long] = "long",     [CXType_Half] = "half",   [CXType_Float] = "float",
        [CXType_Double] = "double",
    };
    if (type.kind == CXType_Enum)
        type = clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type));

    bool is_vector = type.kind == CXType_ExtVector;
    size_t kind = clang_getCanonicalType(is_vector ? clang_getElementType(type) : type).kind;
    const char *scalar = kind < G_N_ELEMENTS(scalars) ? scalars[kind] : NULL;
    if (scalar && is_vector)
        return g_strdup_printf("%s%lld", scalar, clang_getNumElements(type));
    return g_strdup(scalar);
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    struct source_type *record = data;
    CXType type = clang_getCursorType(cursor);
    *list_add(&record->fields) = (struct source_field){
        .name = take_string(clang_getCursorSpelling(cursor)),
        .type = spelling_of(type),
        .offset = MAX(clang_Cursor_getOffsetOfField(cursor), 0) / CHAR_BIT,
        .size = MAX(clang_Type_getSizeOf(type), 0),
    };
    return CXVisit_Continue;
}

static void describe_kind(CXType type, struct source_type *described)
{
    described->number = number_name(type);
    described->kind = described->number ? TYPE_NUMBER : TYPE_OTHER;

    if (type.kind == CXType_Record) {
        described->kind = TYPE_RECORD;
        clang_Type_visitFields(type, add_field, described);
    } else if (type.kind == CXType_OCLSampler) {
        described->kind = TYPE_SAMPLER;
    } else if (type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLImage3dRW) {
        described->kind = TYPE_IMAGE;
        described->is_const = type.kind <= CXType_OCLImage3dRO;
        described->is_write_only = !described->is_const && type.kind <= CXType_OCLImage3dWO;
    }
}

struct source_type describe_type(CXType type)
{
    CXType canonical = clang_getCanonicalType(type);
    CXType target = clang_getArrayElementType(canonical);
    CXType qualified = canonical; /* an array has its elements' qualifiers */
    if (canonical.kind == CXType_Pointer)
        qualified = target = clang_getPointeeType(canonical);

    bool is_pointer = target.kind != CXType_Invalid;
    target = is_pointer ? clang_getCanonicalType(target) : canonical;

    struct source_type described = {
        .written = spelling_of(type),
        .canonical = spelling_of(canonical),
        .is_pointer = is_pointer,
        .space = space_of(qualified),
        .is_const = clang_isConstQualifiedType(qualified) || space_of(qualified) == SPACE_CONSTANT,
        .size = MAX(clang_Type_getSizeOf(target), 0),
        .alignment = MAX(clang_Type_getAlignOf(target), 0),
    };
    describe_kind(target, &described);
    return described;
}
