#include "api/cuda/ptx/translate/operands.h"

#include <inttypes.h>

static uint64_t place_in_shared(struct translator *translator, const struct ptx_variable *variable)
{
    uint64_t *used = &translator->result.shared_size;
    uint64_t offset = (*used + variable->alignment - 1) / variable->alignment * variable->alignment;
    *used = offset + variable->size;
    return offset;
}

/* Shared memory is laid out as it is first used, so a kernel has only its own. */
static void place_symbol(struct translator *translator, struct symbol *symbol)
{
    const struct ptx_variable *variable = symbol->variable;
    struct shared_place *place = list_add(&translator->result.shared_places);
    *place = (struct shared_place){variable->name, .size = variable->size};
    if (variable->size == 0) {
        symbol->address = "(t->block->dynamic.start - SHARED_WINDOW)";
        symbol->origin = "&t->block->dynamic";
        return;
    }

    unsigned number = translator->next_number++;
    place->offset = place_in_shared(translator, variable);
    g_string_append_printf(translator->globals,
                           "static const struct region shared%u = {SHARED_WINDOW + %" PRIu64
                           ", %" PRIu64 "};\n",
                           number, place->offset, variable->size);
    symbol->address = text(translator, "%" PRIu64 "ul", place->offset);
    symbol->origin = text(translator, "&shared%u", number);
}

static void declare_in_frame(struct translator *translator, struct symbol *symbol)
{
    const struct ptx_variable *variable = symbol->variable;
    unsigned number = translator->next_number++;
    if (!symbol->address) {
        add_local(translator, text(translator, "_Alignas(%" PRIu64 ") u8", variable->alignment),
                  text(translator, "m%u", number),
                  text(translator, "[%" PRIu64 "]", MAX(variable->size, 1)), NULL);
        symbol->address = text(translator, "(u64)m%u", number);
    }
    add_local(translator, "const struct region", text(translator, "l%u", number), "",
              text(translator, "{%s, %" PRIu64 "}", symbol->address, variable->size));
    symbol->origin = text(translator, "&l%u", number);
}

void declare(struct translator *translator, const struct ptx_variable *variable,
             const char *address)
{
    struct symbol *symbol = g_new0(struct symbol, 1);
    *symbol = (struct symbol){.variable = variable, .address = address};
    ptrdiff_t index = variable - translator->module->variables.items;
    bool is_modules = translator->scopes->len == 1;

    if (variable->space == PTX_REGISTER) {
        symbol->address = text(translator, "r%u_", translator->next_number++);
    } else if (is_modules && variable->space != PTX_SHARED) {
        symbol->origin = text(translator, "t->block->variables[%td]", index);
        symbol->address = text(translator, "%s->start", symbol->origin);
    } else if (variable->space == PTX_LOCAL || variable->space == PTX_PARAMETER) {
        declare_in_frame(translator, symbol);
    }

    /* name<count> is found by the name and a digit. */
    const char *key = variable->count ? text(translator, "%s<", variable->name) : variable->name;
    g_hash_table_insert(translator->scopes->pdata[translator->scopes->len - 1], (void *)key,
                        symbol);
}

/* `number` is that of one of several registers. */
static struct symbol *find_symbol(struct translator *translator, const char *name, uint64_t *number)
{
    size_t length = name ? strlen(name) : 0;
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    g_autofree char *family = g_strdup_printf("%.*s<", (int)length, name ?: "");

    for (guint i = translator->scopes->len; name && i-- > 0;) {
        struct symbol *own = g_hash_table_lookup(translator->scopes->pdata[i], name);
        struct symbol *several =
            name[length] ? g_hash_table_lookup(translator->scopes->pdata[i], family) : NULL;
        *number = own ? 0 : g_ascii_strtoull(name + length, NULL, 10);
        if (own || (several && *number < several->variable->count))
            return own ?: several;
    }
    return NULL;
}

const struct ptx_variable *variable_named(struct translator *translator,
                                          const struct ptx_operand *operand)
{
    uint64_t number;
    const struct symbol *symbol = find_symbol(translator, operand->name, &number);
    return symbol ? symbol->variable : NULL;
}

/* NULL where the name is no register's. */
static const char *register_named(struct translator *translator, const char *name)
{
    uint64_t number;
    const struct symbol *symbol = find_symbol(translator, name, &number);
    const struct ptx_variable *variable = symbol ? symbol->variable : NULL;
    if (!variable || variable->space != PTX_REGISTER || !variable->type ||
        variable->size != (uint64_t)ptx_type_size(variable->type))
        return NULL;

    const char *own = text(translator, "%s%" PRIu64, symbol->address, number);
    if (g_hash_table_add(translator->registers, (void *)own)) {
        add_local(translator, text(translator, "u%" PRIu64, 8 * variable->size), own, "", "0");
        add_local(translator, "origin", text(translator, "%s_", own), "", "0");
    }
    return own;
}

static const char *special_register(struct translator *translator, const char *name)
{
    static const struct {
        const char *name;
        const char *value; /* an array where the name goes on with .x, .y or .z */
    } specials[] = {
        {"%tid.", "t->id"},
        {"%ntid.", "t->block->size"},
        {"%ctaid.", "t->block->id"},
        {"%nctaid.", "t->block->grid"},
        {"%laneid", "LANE"},
        {"%warpid", "(t->number / WARP_SIZE)"},
        {"%nwarpid", "64"},
        {"%smid", "0"},
        {"%nsmid", "1"},
        {"WARP_SZ", "WARP_SIZE"},
        {"%lanemask_eq", "(1u << LANE)"},
        {"%lanemask_lt", "((1u << LANE) - 1)"},
        {"%lanemask_le", "((2u << LANE) - 1)"},
        {"%lanemask_gt", "-(2u << LANE)"},
        {"%lanemask_ge", "-(1u << LANE)"},
        {"%clock", "(t->block->clock += 1000)"},
        {"%clock64", "(t->block->clock += 1000)"},
        {"%globaltimer", "(t->block->clock += 1000)"},
        {"%dynamic_smem_size", "t->block->dynamic_size"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++) {
        const char *axis =
            g_str_has_prefix(name, specials[i].name) ? name + strlen(specials[i].name) : NULL;
        if (axis && !*axis && axis[-1] != '.')
            return specials[i].value;
        if (axis && axis[-1] == '.' && *axis >= 'x' && *axis <= 'z')
            return text(translator, "%s[%d]", specials[i].value, *axis - 'x');
    }
    return lack(translator);
}

static struct symbol *memory_named(struct translator *translator, const char *name)
{
    uint64_t number;
    struct symbol *symbol = find_symbol(translator, name, &number);
    if (symbol && symbol->variable->space == PTX_SHARED && !symbol->origin)
        place_symbol(translator, symbol);
    return symbol && symbol->origin && symbol->variable->type ? symbol : NULL;
}

static const char *named_value(struct translator *translator, const char *name)
{
    const char *own = register_named(translator, name);
    const struct symbol *memory = own ? NULL : memory_named(translator, name);
    if (own || memory)
        return own ?: memory->address;

    const struct ptx_function *function = ptx_find_function(translator->module, name);
    if (!function)
        return special_register(translator, name);
    return text(translator, "(FUNCTION_WINDOW + %td)",
                function - translator->module->functions.items);
}

static const char *constant_bits(struct translator *translator, const struct ptx_operand *operand,
                                 const struct ptx_type *type)
{
    bool is_own_form = operand->kind == PTX_INTEGER || operand->is_single == (type->bits == 32);
    const char *bits = text(translator, "%#" PRIx64 "ul", operand->number);
    if (operand->kind == PTX_INTEGER && type->class == CLASS_FLOAT && type->bits >= 32)
        return text(translator, "to_f%d((s64)%s)", type->bits, bits);
    if (is_own_form || type->class != CLASS_FLOAT)
        return bits;
    return type->bits < 32 ? lack(translator)
                           : text(translator, "to_f%d(from_f%d(%s))", type->bits,
                                  operand->is_single ? 32 : 64, bits);
}

const char *value_of(struct translator *translator, const struct ptx_operand *operand,
                     const struct ptx_type *type)
{
    const char *bits = NULL;
    if (operand->kind == PTX_INTEGER || operand->kind == PTX_FLOAT_BITS)
        bits = constant_bits(translator, operand, type);
    else if (operand->kind == PTX_VECTOR && operand->items.count == 1)
        return value_of(translator, operand->items.items, type);
    else if (operand->kind != PTX_NAME)
        return lack(translator);
    else if (operand->number)
        bits = text(translator, "(%s + %#" PRIx64 "ul)", named_value(translator, operand->name),
                    operand->number);
    else
        bits = named_value(translator, operand->name);

    if (type->class == CLASS_PREDICATE)
        return text(translator, "(%s%s)", operand->is_negated ? "!" : "!!", bits);
    return text(translator, "((%s)%s)", c_type(translator, type), bits);
}

const char *input(struct translator *translator, size_t index, const struct ptx_type *type)
{
    return value_of(translator, operand_at(translator, index), type);
}

const char *input_as(struct translator *translator, size_t index, const char *type)
{
    return input(translator, index, ptx_type_named(type));
}

const char *origin_of(struct translator *translator, const struct ptx_operand *operand)
{
    const char *own = register_named(translator, operand->name);
    const struct symbol *memory = own ? NULL : memory_named(translator, operand->name);
    return own ? text(translator, "%s_", own) : memory ? memory->origin : "(origin)0";
}

const char *address_of(struct translator *translator, const struct ptx_operand *operand,
                       enum ptx_space space)
{
    if (operand->kind != PTX_ADDRESS)
        return lack(translator);

    const struct ptx_variable *variable = variable_named(translator, operand);
    const char *sum =
        text(translator, "%s + %#" PRIx64 "ul",
             operand->name ? named_value(translator, operand->name) : "0", operand->number);
    bool is_shared = space == PTX_SHARED || (variable && variable->space == PTX_SHARED);
    if (!is_shared && variable && variable->space == PTX_REGISTER &&
        variable->size < sizeof(uint64_t))
        return lack(translator);
    return text(translator, is_shared ? "(SHARED_WINDOW + (u32)(%s))" : "(%s)", sum);
}

void assign(struct translator *translator, const struct ptx_operand *operand, const char *value,
            const char *origin)
{
    if (operand->kind == PTX_VECTOR && operand->items.count == 1)
        return assign(translator, operand->items.items, value, origin);
    if (g_strcmp0(operand->name, "_") == 0)
        return emit(translator, "(void)(%s);", value);

    const char *own = operand->kind == PTX_NAME ? register_named(translator, operand->name) : NULL;
    if (!own)
        return (void)lack(translator);

    emit(translator, "%s = %s; %s_ = %s;", own, value, own, origin ?: "0");
    note_value(translator, operand->name, own);
}

void output(struct translator *translator, const char *value, const char *origin)
{
    assign(translator, operand_at(translator, 0), value, origin);
}
