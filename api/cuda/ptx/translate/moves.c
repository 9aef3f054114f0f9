/* Moves between registers, and conversions of numbers and addresses. */
#include "api/cuda/ptx/translate/floats.h"
#include "api/cuda/ptx/translate/instructions.h"

static const struct ptx_type *part_type(struct translator *translator, const struct ptx_type *whole,
                                        size_t count)
{
    return ptx_type_named(
        text(translator, "b%zu", 8 * (size_t)ptx_type_size(whole) / MAX(count, 1)));
}

static void join(struct translator *translator, const struct ptx_operand *parts,
                 const struct ptx_type *part)
{
    emit(translator, "u128 whole = 0;");
    for (size_t i = 0; i < parts->items.count; i++)
        emit(translator, "whole |= (u128)%s << %zu;",
             value_of(translator, &parts->items.items[i], part), i * part->bits);
    output(translator, "whole", NULL);
}

static void split(struct translator *translator, const struct ptx_operand *parts,
                  const struct ptx_type *part)
{
    emit(translator, "u128 whole = %s;", input(translator, 1, translator->types[0]));
    for (size_t i = 0; i < parts->items.count; i++)
        assign(translator, &parts->items.items[i],
               text(translator, "(u%d)(whole >> %zu)", part->bits, i * part->bits), NULL);
}

static void move(struct translator *translator, const struct ptx_type *type)
{
    const struct ptx_operand *to = operand_at(translator, 0);
    const struct ptx_operand *from = operand_at(translator, 1);
    const struct ptx_operand *parts = to->kind == PTX_VECTOR ? to : from;
    const struct ptx_type *part = part_type(translator, type, parts->items.count);
    if (parts->kind != PTX_VECTOR)
        output(translator, value_of(translator, from, type), origin_of(translator, from));
    else if (!part)
        lack(translator);
    else if (parts == to)
        split(translator, parts, part);
    else
        join(translator, parts, part);
}

/* ---- Numbers */

static const char *range_of(struct translator *translator, const struct ptx_type *type)
{
    return text(translator,
                type->class == CLASS_SIGNED ? "INT%1$d_MIN, INT%1$d_MAX" : "0, UINT%1$d_MAX",
                type->bits);
}

static void convert_integer(struct translator *translator, const struct ptx_type *to,
                            const struct ptx_type *from)
{
    const char *value = input(translator, 1, from);
    if (takes(translator, "sat"))
        value = text(translator, "clamp(%s, %s)", value, range_of(translator, to));

    /* Only shared memory's addresses fit in 32 bits. */
    const char *origin = origin_of(translator, operand_at(translator, 1));
    output(translator, text(translator, "(%s)%s", c_type(translator, to), value),
           text(translator, "%1$s && %1$s->start >= SHARED_WINDOW ? %1$s : 0",
                text(translator, "(%s)", origin)));
}

/* A GPU gives the least number for a NaN where either side has 64 bits, and else 0. */
static const char *float_as_integer(struct translator *translator, const char *number,
                                    const struct ptx_type *to, const struct ptx_type *from)
{
    const char *for_nan =
        to->bits == 64 || from->bits == 64 ? text(translator, "(s128)1 << %d", to->bits - 1) : "0";
    return text(translator, "(%s)float_to_integer(%s, %s, %s)", c_type(translator, to), number,
                range_of(translator, to), for_nan);
}

static const char *rounded_bits(struct translator *translator, const char *number,
                                const struct ptx_type *to, const struct float_mode *mode)
{
    const char *type = to->bits == 32 ? "float" : "double";
    if (to->bits > 16 && strcmp(mode->rounding, "NEAREST") != 0)
        number = text(translator, "({ volatile __auto_type exact = %s; ROUNDED(%s, %s, exact); })",
                      number, mode->rounding, type);
    return float_to(translator, text(translator, "(%s)%s", type, number), to, mode);
}

/* `ftz` is about floats of 32 bits alone. */
static const char *converted(struct translator *translator, size_t index,
                             const struct float_mode *mode, int to_integer)
{
    const struct ptx_type *to = translator->types[0];
    const struct ptx_type *from = translator->types[1];
    const char *number = input(translator, index, from);
    if (from->class == CLASS_FLOAT)
        number = float_from(translator, number, from, 0, mode->flushes && from->bits == 32);
    if (to_integer >= 0)
        number = text(translator, "round_to_integer(%s, %d)", number, to_integer);
    if (to->class != CLASS_FLOAT)
        return float_as_integer(translator, number, to, from);

    struct float_mode own = *mode;
    own.flushes &= to->bits == 32;
    return rounded_bits(translator, number, to, &own);
}

static void convert(struct translator *translator, const struct ptx_type *to,
                    const struct ptx_type *from)
{
    if (to->class != CLASS_FLOAT && from->class != CLASS_FLOAT)
        return convert_integer(translator, to, from);

    int to_integer = TAKES_ONE_OF(translator, "rni", "rzi", "rmi", "rpi");
    struct float_mode mode = takes_float_mode(translator);
    const char *bits =
        from->lanes == 1 ? converted(translator, 1, &mode, to_integer) : lack(translator);
    if (to->lanes == 2)
        bits = text(translator, "%s << 16 | %s", bits, converted(translator, 2, &mode, to_integer));
    output(translator, bits, NULL);
}

/* ---- Addresses. Only those of shared memory differ from the generic ones. */

static void convert_address(struct translator *translator, const struct ptx_type *type)
{
    bool leaves_generic = takes(translator, "to");
    const char *value = input(translator, 1, type);
    if (takes_space(translator) == PTX_SHARED)
        value = text(translator, leaves_generic ? "%s - SHARED_WINDOW" : "SHARED_WINDOW + (u32)%s",
                     value);
    output(translator, type->bits == 64 ? value : lack(translator),
           origin_of(translator, operand_at(translator, 1)));
}

static void test_space(struct translator *translator)
{
    enum ptx_space space = takes_space(translator);
    const char *address = input_as(translator, 1, "u64");
    const char *test = space == PTX_SHARED   ? "%s - SHARED_WINDOW < SHARED_MEMORY_SIZE"
                       : space == PTX_GLOBAL ? "origin_of(t, %s) != 0"
                       : space == PTX_LOCAL
                           ? "%s - (u64)__builtin_frame_address(0) + (1 << 18) < 1 << 19"
                           : NULL;
    output(translator, test ? text(translator, test, address) : lack(translator), NULL);
}

bool translate_move(struct translator *translator, const char *opcode)
{
    const struct ptx_type *const *types = translator->types;
    if (types[0] && strcmp(opcode, "mov") == 0)
        move(translator, types[0]);
    else if (types[0] && types[1] && strcmp(opcode, "cvt") == 0)
        convert(translator, types[0], types[1]);
    else if (types[0] && strcmp(opcode, "cvta") == 0)
        convert_address(translator, types[0]);
    else if (strcmp(opcode, "isspacep") == 0)
        test_space(translator);
    else
        return false;
    return true;
}
