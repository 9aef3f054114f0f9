#include "api/cuda/ptx/translate/floats.h"

#include "api/cuda/ptx/translate/instructions.h"

/* Of a, b and c. An approximation is worked out in doubles, which errs less than a GPU may. */
static const struct {
    const char *opcode;
    size_t inputs;
    const char *value;
    const char *single; /* where that would round twice */
} operations[] = {
    {"add", 2, "a + b", NULL},
    {"sub", 2, "a - b", NULL},
    {"mul", 2, "a * b", NULL},
    {"div", 2, "a / b", NULL},
    {"rcp", 1, "1 / a", NULL},
    {"fma", 3, "__builtin_fma(a, b, c)", "__builtin_fmaf(a, b, c)"},
    {"mad", 3, "__builtin_fma(a, b, c)", "__builtin_fmaf(a, b, c)"},
    {"sqrt", 1, "__builtin_sqrt(a)", "__builtin_sqrtf(a)"},
    {"rsqrt", 1, "1 / __builtin_sqrt(a)", NULL},
    {"sin", 1, "__builtin_sin(a)", NULL},
    {"cos", 1, "__builtin_cos(a)", NULL},
    {"lg2", 1, "__builtin_log2(a)", NULL},
    {"ex2", 1, "__builtin_exp2(a)", NULL},
    {"tanh", 1, "__builtin_tanh(a)", NULL},
    {"abs", 1, "__builtin_fabs(a)", NULL},
    {"neg", 1, "-a", NULL},
    {"min", 2, "lesser(a, b)", NULL},
    {"max", 2, "greater(a, b)", NULL},
    {"copysign", 2, "__builtin_copysign(b, a)", NULL},
};

struct float_mode takes_float_mode(struct translator *translator)
{
    static const char *const roundings[] = {"NEAREST", "TO_ZERO", "DOWNWARD", "UPWARD"};
    int rounding = TAKES_ONE_OF(translator, "rn", "rz", "rm", "rp");
    return (struct float_mode){roundings[MAX(rounding, 0)], takes(translator, "ftz"),
                               takes(translator, "sat"), takes(translator, "relu")};
}

static const char *flushed(struct translator *translator, const char *number,
                           const struct ptx_type *type)
{
    int exponent_bits = type->bits - 1 - type->fraction_bits;
    return text(translator, "flushed(%s, 0x1p%d)", number, 2 - (1 << (exponent_bits - 1)));
}

const char *float_from(struct translator *translator, const char *bits, const struct ptx_type *type,
                       int lane, bool flushes)
{
    const char *number = type->bits == 16 ? text(translator, "from_half(%s >> %d, %d)", bits,
                                                 16 * lane, type->fraction_bits)
                                          : text(translator, "from_f%d(%s)", type->bits, bits);
    return flushes ? flushed(translator, number, type) : number;
}

const char *float_to(struct translator *translator, const char *number, const struct ptx_type *type,
                     const struct float_mode *mode)
{
    if (mode->flushes)
        number = flushed(translator, number, type);
    if (mode->saturates)
        number = text(translator, "saturated(%s)", number);
    if (mode->drops_negatives)
        number = text(translator, "({ double n = %s; n < 0 ? 0 : n; })", number);
    if (type->bits == 16)
        return text(translator, "(u32)to_half(%s, %d, %s)", number, type->fraction_bits,
                    mode->rounding);
    return text(translator, "to_f%d(%s)", type->bits, number);
}

static void emit_lane(struct translator *translator, const char *value, size_t inputs, int lane,
                      const struct float_mode *mode)
{
    const struct ptx_type *type = translator->types[0];
    const char *number = type->bits == 32 ? "float" : "double";
    bool is_directed = strcmp(mode->rounding, "NEAREST") != 0;

    emit(translator, "{");
    for (size_t i = 0; i < inputs; i++)
        emit(translator, "%s%s %c = %s;", is_directed ? "volatile " : "", number, (char)('a' + i),
             float_from(translator, input(translator, 1 + i, type), type, lane, mode->flushes));
    value = is_directed ? text(translator, "ROUNDED(%s, %s, %s)", mode->rounding, number, value)
                        : text(translator, "(%s)(%s)", number, value);
    emit(translator, "bits |= (u64)%s << %d;}", float_to(translator, value, type, mode), 16 * lane);
}

static void test_class(struct translator *translator, const struct ptx_type *type)
{
    static const char *const tests[] = {
        "__builtin_isfinite(a)",
        "__builtin_isinf(a)",
        "a == a",
        "a != a",
        "__builtin_isnormal(a) || a == 0",
        "a != 0 && __builtin_isfinite(a) && !__builtin_isnormal(a)"};
    int test = TAKES_ONE_OF(translator, "finite", "infinite", "number", "notanumber", "normal",
                            "subnormal");
    emit(translator, "__auto_type a = %s;",
         float_from(translator, input(translator, 1, type), type, 0, false));
    output(translator, test < 0 ? lack(translator) : text(translator, "!!(%s)", tests[test]), NULL);
}

bool translate_float(struct translator *translator, const char *opcode)
{
    const struct ptx_type *type = translator->types[0];
    if (!type || type->class != CLASS_FLOAT)
        return false;
    if (strcmp(opcode, "testp") == 0) {
        test_class(translator, type);
        return true;
    }

    size_t row = 0;
    while (row < G_N_ELEMENTS(operations) && strcmp(operations[row].opcode, opcode) != 0)
        row++;
    if (row == G_N_ELEMENTS(operations) ||
        translator->statement->operands.count != 1 + operations[row].inputs)
        return false;

    struct float_mode mode = takes_float_mode(translator);
    const char *value = (type->bits == 32 ? operations[row].single : NULL) ?: operations[row].value;
    TAKES_ONE_OF(translator, "approx", "full");
    if (operations[row].inputs == 2 && takes(translator, "NaN"))
        value = text(translator, "a != a || b != b ? a + b : %s", value);

    emit(translator, "u64 bits = 0;");
    for (int lane = 0; lane < type->lanes; lane++)
        emit_lane(translator, value, operations[row].inputs, lane, &mode);
    output(translator, "bits", NULL);
    return true;
}
