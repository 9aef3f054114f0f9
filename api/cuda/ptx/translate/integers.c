/* Arithmetic and logic on integers and predicates. */
#include "api/cuda/ptx/translate/instructions.h"

#define EITHER_ORIGIN "origin_of_sum($1, $2)"
#define PRODUCT "(($W)$a * $b)"
#define PRODUCT_24 "((s64)($T)(($T)((u32)$a << 8) >> 8) * ($T)(($T)((u32)$b << 8) >> 8))"
#define JOINED "((u64)$b << 32 | $a)"

/*
 * $a to $d are inputs of the instruction's type, $B to $D the same as u32, and $w the third at
 * twice the width. $T is the type, $W the wider, $N its bits and $S whether it
 * is signed. $1 to $3 are the inputs' origins. The first row whose modifiers it has counts.
 */
static const struct operation {
    const char *opcode;
    const char *modifiers[2];
    const char *value;
    const char *origin;
} operations[] = {
    {"add", {"sat"}, "clamp((s64)$a + $b, INT32_MIN, INT32_MAX)", NULL},
    {"sub", {"sat"}, "clamp((s64)$a - $b, INT32_MIN, INT32_MAX)", NULL},
    {"add", {NULL}, "$a + $b", EITHER_ORIGIN},
    {"sub", {NULL}, "$a - $b", "origin_of_difference($1, $2)"},
    {"mul", {"lo"}, "(u64)$a * $b", NULL},
    {"mul", {"hi"}, PRODUCT " >> $N", NULL},
    {"mul", {"wide"}, PRODUCT, NULL},
    {"mad", {"lo"}, "(u64)$a * $b + $c", "$3"},
    {"mad", {"hi"}, "(" PRODUCT " >> $N) + $c", NULL},
    {"mad", {"wide"}, PRODUCT " + $w", "$3"},
    {"mul24", {"lo"}, PRODUCT_24, NULL},
    {"mul24", {"hi"}, PRODUCT_24 " >> 16", NULL},
    {"mad24", {"lo"}, PRODUCT_24 " + $c", "$3"},
    {"sad", {NULL}, "$c + ($a < $b ? $b - $a : $a - $b)", NULL},
    {"div", {NULL}, "$b == 0 ? ($T)-1 : $S && $b == ($T)-1 ? ($T)-$a : $a / $b", NULL},
    {"rem", {NULL}, "$b == 0 ? ($T)-1 : $S && $b == ($T)-1 ? 0 : $a % $b", NULL},
    {"abs", {NULL}, "$a < 0 ? -$a : $a", NULL},
    {"neg", {NULL}, "-$a", "origin_of_difference(0, $1)"},
    {"min", {NULL}, "$a < $b ? $a : $b", "$1 == $2 ? $1 : 0"},
    {"max", {NULL}, "$a > $b ? $a : $b", "$1 == $2 ? $1 : 0"},
    {"and", {NULL}, "$a & $b", "($b | 0xfff) == ($T)-1 ? $1 : 0"},
    {"or", {NULL}, "$a | $b", EITHER_ORIGIN},
    {"xor", {NULL}, "$a ^ $b", NULL},
    {"not", {NULL}, "~$a", "origin_of_difference(0, $1)"},
    {"cnot", {NULL}, "!$a", NULL},
    {"shl", {NULL}, "$B >= $N ? 0 : (u64)$a << $B", NULL},
    {"shr", {NULL}, "$B >= $N ? ($S && $a < 0 ? ($T)-1 : 0) : $a >> $B", NULL},
    {"shf", {"l", "wrap"}, JOINED " << ($C & 31) >> 32", NULL},
    {"shf", {"r", "wrap"}, JOINED " >> ($C & 31)", NULL},
    {"shf", {"l", "clamp"}, JOINED " << ($C > 32 ? 32 : $C) >> 32", NULL},
    {"shf", {"r", "clamp"}, JOINED " >> ($C > 32 ? 32 : $C)", NULL},
    {"popc", {NULL}, "__builtin_popcountll($a)", NULL},
    {"clz", {NULL}, "$a ? __builtin_clzll($a) - (64 - $N) : $N", NULL},
    {"brev", {NULL}, "reverse_bits($a, $N)", NULL},
    {"bfind", {"shiftamt"}, "find_top_bit($a, $N, 1)", NULL},
    {"bfind", {NULL}, "find_top_bit($a, $N, 0)", NULL},
    {"fns", {NULL}, "find_nth_bit($a, $b, $c)", NULL},
    {"bfe", {NULL}, "extract_bits($a, $B, $C, $N, $S)", NULL},
    {"bfi", {NULL}, "insert_bits($a, $b, $C, $D, $N)", NULL},
    {"bmsk", {"clamp"}, "insert_bits(-1, 0, $a > 32 ? 32 : $a, $b > 32 ? 32 : $b, 32)", NULL},
    {"bmsk", {"wrap"}, "insert_bits(-1, 0, $a & 31, $b & 31, 32)", NULL},
    {"szext", {"clamp"}, "extract_bits($a, 0, $B > 32 ? 32 : $B, 32, $S)", NULL},
    {"szext", {"wrap"}, "extract_bits($a, 0, $B & 31, 32, $S)", NULL},
    {"prmt", {NULL}, "permute_bytes($a, $b, $c)", NULL},
    {"lop3", {NULL}, "look_up_logic($a, $b, $c, $d)", NULL},
};

static const struct ptx_type *wider(struct translator *translator, const struct ptx_type *type)
{
    return ptx_type_named(text(translator, "%c%d", type->name[0], 2 * type->bits));
}

static const char *part_named(struct translator *translator, char name, const struct ptx_type *type)
{
    if (name >= 'a' && name <= 'd')
        return input(translator, 1 + name - 'a', type);
    if (name >= 'B' && name <= 'D')
        return input_as(translator, 1 + name - 'A', "u32");
    if (name >= '1' && name <= '3')
        return origin_of(translator, operand_at(translator, name - '0'));

    switch (name) {
    case 'w':
        return wider(translator, type) ? input(translator, 3, wider(translator, type))
                                       : lack(translator);
    case 'T':
        return c_type(translator, type);
    case 'W':
        return text(translator, "%c%d", type->class == CLASS_SIGNED ? 's' : 'u',
                    MAX(2 * type->bits, 64));
    case 'N':
        return text(translator, "%d", type->bits);
    default:
        return type->class == CLASS_SIGNED ? "1" : "0";
    }
}

static const char *expand(struct translator *translator, const char *pattern,
                          const struct ptx_type *type)
{
    g_autoptr(GString) expanded = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        if (*at == '$')
            g_string_append(expanded, part_named(translator, *++at, type));
        else
            g_string_append_c(expanded, *at);
    }
    return text(translator, "(%s)", expanded->str);
}

static bool has_modifier(const struct translator *translator, const char *modifier)
{
    for (int i = 0; modifier && i < MOST_MODIFIERS; i++) {
        if (g_strcmp0(translator->modifiers[i], modifier) == 0)
            return true;
    }
    return !modifier;
}

static void apply(struct translator *translator, const struct operation *operation,
                  const struct ptx_type *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operation->modifiers) && operation->modifiers[i]; i++)
        takes(translator, operation->modifiers[i]);

    const char *value = expand(translator, operation->value, type);
    bool has_origin = operation->origin && type->bits >= 32;
    if (has_origin)
        emit(translator, "origin from = %s;", expand(translator, operation->origin, type));
    output(translator, type->class == CLASS_PREDICATE ? text(translator, "%s & 1", value) : value,
           has_origin ? "from" : NULL);
}

/* Sums of several words. A subtraction's carry is its borrow. */
static void carry_over(struct translator *translator, const char *opcode,
                       const struct ptx_type *type)
{
    const char *pattern = opcode[0] == 'a'          ? "(u128)(u$N)$a + (u$N)$b"
                          : opcode[0] == 's'        ? "(u128)(u$N)$a - (u$N)$b"
                          : takes(translator, "hi") ? "(u128)(u$N)(" PRODUCT " >> $N) + (u$N)$c"
                                                    : "(u128)(u$N)" PRODUCT " + (u$N)$c";
    const char *carry = !g_str_has_suffix(opcode, "c") ? ""
                        : opcode[0] == 's'             ? "- carry"
                                                       : "+ carry";
    takes(translator, "lo");
    emit(translator, "u128 sum = %s %s;", expand(translator, pattern, type), carry);
    if (takes(translator, "cc"))
        emit(translator, "carry = sum >> %d & 1;", type->bits);
    output(translator, "sum", NULL);
}

static void add_products(struct translator *translator, int count)
{
    const struct ptx_type *second = translator->types[1] ?: translator->types[0];
    int shift = count == 2 && TAKES_ONE_OF(translator, "lo", "hi") == 1 ? 16 : 0;
    output(translator,
           text(translator, "dot_with_bytes(%s, %s >> %d, %s, %d, %d, %d)",
                input_as(translator, 1, "u32"), input_as(translator, 2, "u32"), shift,
                input_as(translator, 3, "u32"), count, translator->types[0]->class == CLASS_SIGNED,
                second->class == CLASS_SIGNED),
           NULL);
}

bool translate_integer(struct translator *translator, const char *opcode)
{
    static const char *const carrying[] = {"add", "sub", "mad", "addc", "subc", "madc", NULL};
    const struct ptx_type *type = translator->types[0];
    if (!type || type->class == CLASS_FLOAT || type->bits > 64)
        return false;

    if (g_strv_contains(carrying, opcode) &&
        (g_str_has_suffix(opcode, "c") || has_modifier(translator, "cc"))) {
        carry_over(translator, opcode, type);
        return true;
    }
    if (strcmp(opcode, "dp4a") == 0 || strcmp(opcode, "dp2a") == 0) {
        add_products(translator, opcode[2] - '0');
        return true;
    }

    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        const struct operation *operation = &operations[i];
        if (strcmp(operation->opcode, opcode) == 0 &&
            has_modifier(translator, operation->modifiers[0]) &&
            has_modifier(translator, operation->modifiers[1])) {
            apply(translator, operation, type);
            return true;
        }
    }
    return false;
}
