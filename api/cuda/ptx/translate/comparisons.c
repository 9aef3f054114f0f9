/* Comparisons, and choices by them. */
#include "api/cuda/ptx/translate/floats.h"
#include "api/cuda/ptx/translate/instructions.h"

static const char *takes_relation(struct translator *translator)
{
    static const char *const relations[] = {
        "a == b",
        "a < b || a > b",
        "a < b",
        "a <= b",
        "a > b",
        "a >= b",
        "a < b",
        "a <= b",
        "a > b",
        "a >= b",
        "!(a < b || a > b)",
        "a != b",
        "!(a >= b)",
        "!(a > b)",
        "!(a <= b)",
        "!(a < b)",
        "a == a && b == b",
        "a != a || b != b",
    };
    int relation = TAKES_ONE_OF(translator, "eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi",
                                "hs", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan");
    return relation < 0 ? lack(translator) : relations[relation];
}

/* Sets `first` and `second`: the two lanes' results, or the one's and its opposite. */
static void compare(struct translator *translator, const struct ptx_type *type)
{
    static const char *const joins[] = {"&", "|", "^"};
    const char *relation = takes_relation(translator);
    bool flushes = takes(translator, "ftz");
    int join = TAKES_ONE_OF(translator, "and", "or", "xor");

    emit(translator, "u8 first, second;");
    for (int lane = 0; lane < type->lanes; lane++) {
        const char *a = input(translator, 1, type);
        const char *b = input(translator, 2, type);
        bool is_float = type->class == CLASS_FLOAT;
        emit(translator, "{__auto_type a = %s; __auto_type b = %s; %s = %s;}",
             is_float ? float_from(translator, a, type, lane, flushes) : a,
             is_float ? float_from(translator, b, type, lane, flushes) : b,
             lane ? "second" : "first", relation);
    }
    if (type->lanes == 1)
        emit(translator, "second = !first;");
    if (join >= 0)
        emit(translator, "u8 with = %s; first %s= with; second %s= with;",
             input_as(translator, 3, "pred"), joins[join], joins[join]);
}

static void set_predicates(struct translator *translator)
{
    const struct ptx_operand *to = operand_at(translator, 0);
    compare(translator, translator->types[0]);
    assign(translator, to->kind == PTX_PAIR ? &to->items.items[0] : to, "first", NULL);
    if (to->kind == PTX_PAIR)
        assign(translator, &to->items.items[1], "second", NULL);
}

static void set_number(struct translator *translator, const struct ptx_type *to,
                       const struct ptx_type *from)
{
    const char *yes =
        to->class == CLASS_FLOAT
            ? float_to(translator, "1", to, &(struct float_mode){.rounding = "NEAREST"})
        : from->lanes == 2 ? "0xffffu"
                           : "UINT32_MAX";
    compare(translator, from);
    output(translator,
           text(translator,
                from->lanes == 2 ? "(first ? %1$s : 0) | (second ? %1$s << 16 : 0)"
                                 : "first ? %1$s : 0",
                yes),
           NULL);
}

static void choose(struct translator *translator, const char *condition)
{
    const struct ptx_type *type = translator->types[0];
    emit(translator, "u8 first = %s;", condition);
    output(
        translator,
        text(translator, "first ? %s : %s", input(translator, 1, type), input(translator, 2, type)),
        text(translator, "first ? %s : %s", origin_of(translator, operand_at(translator, 1)),
             origin_of(translator, operand_at(translator, 2))));
}

static const char *is_not_negative(struct translator *translator, const struct ptx_type *type)
{
    const char *bits = input(translator, 3, type);
    return text(translator, "%s >= 0",
                type->class == CLASS_FLOAT
                    ? float_from(translator, bits, type, 0, takes(translator, "ftz"))
                    : bits);
}

bool translate_comparison(struct translator *translator, const char *opcode)
{
    const struct ptx_type *const *types = translator->types;
    if (types[0] && strcmp(opcode, "setp") == 0)
        set_predicates(translator);
    else if (types[0] && types[1] && strcmp(opcode, "set") == 0)
        set_number(translator, types[0], types[1]);
    else if (types[0] && strcmp(opcode, "selp") == 0)
        choose(translator, input_as(translator, 3, "pred"));
    else if (types[1] && strcmp(opcode, "slct") == 0)
        choose(translator, is_not_negative(translator, types[1]));
    else
        return false;
    return true;
}
