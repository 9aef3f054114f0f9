#include "stack/location.h"

#include <dwarf.h>

enum {
    OPERAND_LIMIT = 16,
    /* Frame bases and entry values are expressions too, which could name each other for ever. */
    NESTING_LIMIT = 4,
};

/* DWARF's stack machine, with the operations that compilers use for arguments. */
struct machine {
    const struct frame_state *state;
    Dwarf_Attribute *attribute;
    int nesting;
    uint64_t operands[OPERAND_LIMIT];
    size_t count;
    bool is_value; /* the result is the value itself, not its address */
};

static bool evaluate(struct machine *machine, uint64_t *result);

static bool push(struct machine *machine, uint64_t operand)
{
    if (machine->count == OPERAND_LIMIT)
        return false;
    machine->operands[machine->count++] = operand;
    return true;
}

static bool pop(struct machine *machine, uint64_t *operand)
{
    if (machine->count == 0)
        return false;
    *operand = machine->operands[--machine->count];
    return true;
}

static bool push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    const struct activation *activation = machine->state->activation;
    if (number >= REGISTER_COUNT)
        return false;

    bool holds = activation->interrupted || ((uint64_t)PRESERVED_REGISTERS >> number & 1);
    return holds && push(machine, activation->registers[number] + offset);
}

/* Pushes the result of another attribute's expression. */
static bool push_nested(struct machine *machine, const struct frame_state *state,
                        Dwarf_Attribute *attribute, uint64_t offset)
{
    struct machine nested = {state, attribute, .nesting = machine->nesting + 1};
    uint64_t result;
    return attribute && nested.nesting < NESTING_LIMIT && evaluate(&nested, &result) &&
           push(machine, result + offset);
}

static bool push_frame_base(struct machine *machine, uint64_t offset)
{
    Dwarf_Attribute base;
    Dwarf_Die *function = machine->state->function;
    return function && push_nested(machine, machine->state,
                                   dwarf_attr(function, DW_AT_frame_base, &base), offset);
}

static Dwarf_Attribute *either_attribute(Dwarf_Die *entry, int name, int older_name,
                                         Dwarf_Attribute *found)
{
    return dwarf_attr(entry, name, found) ? found : dwarf_attr(entry, older_name, found);
}

static bool find_call_site(Dwarf_Die *scope, uint64_t return_address, Dwarf_Die *site)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) {
            if (find_call_site(&child, return_address, site))
                return true;
            continue;
        }

        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        if (dwarf_formaddr(either_attribute(&child, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
                           &address) == 0 &&
            address == return_address) {
            *site = child;
            return true;
        }
    }
    return false;
}

/* After a tail call, the caller's record is of a call to another function. */
static bool calls_function(Dwarf_Die *site, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    return dwarf_formref_die(
               either_attribute(site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute),
               &target) &&
           dwarf_diename(&target) &&
           g_strcmp0(dwarf_diename(&target), dwarf_diename(function)) == 0;
}

/* The one operation of an expression that only names a register; else 0. */
static int sole_operation(Dwarf_Attribute *attribute)
{
    Dwarf_Op *operations;
    size_t count;
    return dwarf_getlocation(attribute, &operations, &count) == 0 && count == 1 ? operations->atom
                                                                                : 0;
}

/* Pushes what a register held when the function was entered, as the caller describes it. */
static bool push_entry_value(struct machine *machine, const Dwarf_Op *operation)
{
    const struct frame_state *caller = machine->state->caller;
    Dwarf_Attribute wanted;
    Dwarf_Die site;
    if (!caller || !caller->function || !machine->state->function ||
        dwarf_getlocation_attr(machine->attribute, operation, &wanted) != 0 ||
        !sole_operation(&wanted) || !find_call_site(caller->function, caller->address + 1, &site) ||
        !calls_function(&site, machine->state->function))
        return false;

    Dwarf_Die passed;
    for (int end = dwarf_child(&site, &passed); !end; end = dwarf_siblingof(&passed, &passed)) {
        Dwarf_Attribute found;
        if (sole_operation(dwarf_attr(&passed, DW_AT_location, &found)) != sole_operation(&wanted))
            continue;
        return push_nested(
            machine, caller,
            either_attribute(&passed, DW_AT_call_value, DW_AT_GNU_call_site_value, &found), 0);
    }
    return false;
}

static bool combine(struct machine *machine, int operation)
{
    uint64_t left;
    uint64_t right;
    if (!pop(machine, &right) || !pop(machine, &left))
        return false;

    switch (operation) {
    case DW_OP_plus:
        return push(machine, left + right);
    case DW_OP_minus:
        return push(machine, left - right);
    case DW_OP_mul:
        return push(machine, left * right);
    case DW_OP_and:
        return push(machine, left & right);
    default:
        return false;
    }
}

static bool execute(struct machine *machine, const Dwarf_Op *operation)
{
    const struct frame_state *state = machine->state;
    uint64_t operand;

    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(machine, operation->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(machine, operation->number);
    case DW_OP_addr:
        return push(machine, operation->number + state->bias);
    case DW_OP_reg0 ... DW_OP_reg31:
        machine->is_value = true;
        return push_register(machine, operation->atom - DW_OP_reg0, 0);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(machine, operation->atom - DW_OP_breg0, operation->number);
    case DW_OP_fbreg:
        return push_frame_base(machine, operation->number);
    case DW_OP_call_frame_cfa:
        return state->frame_address && push(machine, state->frame_address);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return push_entry_value(machine, operation);
    case DW_OP_plus_uconst:
        return pop(machine, &operand) && push(machine, operand + operation->number);
    case DW_OP_deref:
        return pop(machine, &operand) &&
               memory_read(state->memory, operand, &operand, sizeof operand) &&
               push(machine, operand);
    case DW_OP_stack_value:
        machine->is_value = true;
        return true;
    default:
        return combine(machine, operation->atom);
    }
}

static bool evaluate(struct machine *machine, uint64_t *result)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation_addr(machine->attribute, machine->state->address, &operations, &count,
                               1) != 1)
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!execute(machine, &operations[i]))
            return false;
    }
    return pop(machine, result);
}

bool variable_read(const struct frame_state *state, Dwarf_Die *variable, size_t size,
                   uint64_t *value)
{
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
        return dwarf_formudata(&attribute, value) == 0;

    struct machine machine = {state, .attribute = dwarf_attr(variable, DW_AT_location, &attribute)};
    uint64_t result;
    if (!machine.attribute || !evaluate(&machine, &result))
        return false;

    *value = machine.is_value ? result : 0;
    return machine.is_value || memory_read(state->memory, result, value, size);
}
