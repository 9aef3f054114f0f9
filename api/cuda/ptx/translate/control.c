/* Branches, calls and ends. */
#include "api/cuda/ptx/translate/instructions.h"

static const char *label_of(struct translator *translator, const struct ptx_operand *operand)
{
    const char *label = NULL;
    for (guint i = translator->labels->len; operand->name && !label && i-- > 0;)
        label = g_hash_table_lookup(translator->labels->pdata[i], operand->name);
    return label ?: lack(translator);
}

static void count_turn(struct translator *translator, const char *label)
{
    const struct ptx_statement *start = translator->statement;
    while (start > translator->function->body.items &&
           (start->kind != PTX_LABEL || start->name != label))
        start--;
    if (start->kind != PTX_LABEL || start->name != label)
        return;

    unsigned site = add_site(translator, PTX_GENERIC, KIND_READ);
    translator->result.sites.items[site].loop_start = start;
    emit(translator, "if (++t->turns > t->block->free_turns) SERVICES.turn(t, %u);", site);
}

static void branch(struct translator *translator)
{
    const struct ptx_operand *target = operand_at(translator, 0);
    if (translator->result.notes_values)
        count_turn(translator, target->name);
    emit(translator, "goto %s;", label_of(translator, target));
}

static void branch_by_index(struct translator *translator)
{
    const char *list = operand_at(translator, 1)->name;
    const struct ptx_function *function = translator->function;
    takes(translator, "idx");
    for (size_t i = 0; i + 1 < function->body.count; i++) {
        const struct ptx_statement *statement = &function->body.items[i];
        if (statement->kind != PTX_LABEL || statement->name != list)
            continue;

        emit(translator, "switch (%s) {", input_as(translator, 0, "u32"));
        for (size_t target = 0; target < statement[1].operands.count; target++)
            emit(translator, "case %zu: goto %s;", target,
                 label_of(translator, &statement[1].operands.items[target]));
        emit(translator, "}");
    }
    emit(translator, "SERVICES.stop(t, %u);", add_site(translator, PTX_GENERIC, KIND_READ));
}

/* ---- Calls */

static void add_parameters(struct translator *translator, const struct ptx_operand *list,
                           GPtrArray *variables)
{
    FOR_EACH (item, list->items) {
        const struct ptx_variable *variable = variable_named(translator, item);
        if (!variable || variable->space != PTX_PARAMETER)
            return (void)lack(translator);

        g_ptr_array_add(variables, (void *)variable);
        emit(translator, "(void *)%s,", value_of(translator, item, ptx_type_named("u64")));
    }
}

/* The callee believes its own declaration of how large each is. */
static bool fits(const struct ptx_function *function, const GPtrArray *variables)
{
    bool is_fitting = !function->is_kernel && function->parameters.count == variables->len;
    for (size_t i = 0; is_fitting && i < variables->len; i++) {
        const struct ptx_variable *parameter = &function->parameters.items[i];
        is_fitting = parameter->space == PTX_PARAMETER &&
                     parameter->size <= ((const struct ptx_variable *)variables->pdata[i])->size;
    }
    return is_fitting;
}

static void call_named(struct translator *translator, const struct ptx_function *function)
{
    if (function->is_defined)
        return emit(translator, "f%u(t, parameters);", use_function(translator, function));

    unsigned site = add_site(translator, PTX_GENERIC, KIND_READ);
    translator->result.sites.items[site].callee = function->name;
    emit(translator, "SERVICES.call(t, parameters, %u);", site);
}

static void call_by_address(struct translator *translator, const struct ptx_operand *address,
                            const GPtrArray *variables)
{
    emit(translator, "switch (%s - FUNCTION_WINDOW) {",
         value_of(translator, address, ptx_type_named("u64")));
    FOR_EACH (function, translator->module->functions) {
        if (function->is_defined && fits(function, variables))
            emit(translator, "case %td: f%u(t, parameters); break;",
                 function - translator->module->functions.items,
                 use_function(translator, function));
    }
    emit(translator, "default: SERVICES.stop(t, %u);}",
         add_site(translator, PTX_GENERIC, KIND_READ));
}

static void check_stack(struct translator *translator)
{
    unsigned site = add_site(translator, PTX_GENERIC, KIND_READ);
    translator->result.sites.items[site].checks_stack = true;
    emit(translator, "if ((u64)__builtin_frame_address(0) < t->stack_limit) SERVICES.stop(t, %u);",
         site);
}

static void call(struct translator *translator)
{
    const struct ptx_operand *callee = NULL;
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    check_stack(translator);
    emit(translator, "void *parameters[] = {");
    FOR_EACH (operand, translator->statement->operands) {
        if (operand->kind == PTX_LIST)
            add_parameters(translator, operand, variables);
        else if (!callee)
            callee = operand;
    }
    emit(translator, "0};");

    const struct ptx_function *function =
        callee && callee->name ? ptx_find_function(translator->module, callee->name) : NULL;
    if (!callee || (function && !fits(function, variables)))
        lack(translator);
    else if (function)
        call_named(translator, function);
    else
        call_by_address(translator, callee, variables);
}

bool translate_control(struct translator *translator, const char *opcode)
{
    if (strcmp(opcode, "bra") == 0)
        branch(translator);
    else if (strcmp(opcode, "brx") == 0)
        branch_by_index(translator);
    else if (strcmp(opcode, "call") == 0)
        call(translator);
    else if (strcmp(opcode, "ret") == 0)
        emit(translator, "return;");
    else if (strcmp(opcode, "exit") == 0)
        emit(translator, "SERVICES.exit(t);");
    else if (strcmp(opcode, "trap") == 0 || strcmp(opcode, "brkpt") == 0)
        emit(translator, "SERVICES.stop(t, %u);", add_site(translator, PTX_GENERIC, KIND_READ));
    else if (*opcode || !takes(translator, "branchtargets"))
        return false;

    takes(translator, "uni");
    return true;
}
