#include "api/cuda/ptx/text/syntax.h"

const struct ptx_type *ptx_type_named(const char *name)
{
    static const struct ptx_type types[] = {
        {"b8", CLASS_BITS, 8, 1, 0},       {"b16", CLASS_BITS, 16, 1, 0},
        {"b32", CLASS_BITS, 32, 1, 0},     {"b64", CLASS_BITS, 64, 1, 0},
        {"b128", CLASS_BITS, 128, 1, 0},   {"u8", CLASS_UNSIGNED, 8, 1, 0},
        {"u16", CLASS_UNSIGNED, 16, 1, 0}, {"u32", CLASS_UNSIGNED, 32, 1, 0},
        {"u64", CLASS_UNSIGNED, 64, 1, 0}, {"s8", CLASS_SIGNED, 8, 1, 0},
        {"s16", CLASS_SIGNED, 16, 1, 0},   {"s32", CLASS_SIGNED, 32, 1, 0},
        {"s64", CLASS_SIGNED, 64, 1, 0},   {"f16", CLASS_FLOAT, 16, 1, 10},
        {"f16x2", CLASS_FLOAT, 16, 2, 10}, {"bf16", CLASS_FLOAT, 16, 1, 7},
        {"bf16x2", CLASS_FLOAT, 16, 2, 7}, {"f32", CLASS_FLOAT, 32, 1, 23},
        {"f64", CLASS_FLOAT, 64, 1, 52},   {"pred", CLASS_PREDICATE, 8, 1, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    }
    return NULL;
}

enum ptx_space ptx_space_named(const char *name)
{
    static const struct {
        const char *name;
        enum ptx_space space;
    } spaces[] = {
        {"reg", PTX_REGISTER},    {"global", PTX_GLOBAL},          {"const", PTX_CONSTANT},
        {"shared", PTX_SHARED},   {"shared::cta", PTX_SHARED},     {"local", PTX_LOCAL},
        {"param", PTX_PARAMETER}, {"param::entry", PTX_PARAMETER}, {"param::func", PTX_PARAMETER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        if (strcmp(spaces[i].name, name) == 0)
            return spaces[i].space;
    }
    return PTX_GENERIC;
}

const struct ptx_function *ptx_find_function(const struct ptx_module *module, const char *name)
{
    const struct ptx_function *found = NULL;
    FOR_EACH (function, module->functions) {
        if ((!found || function->is_defined) && strcmp(function->name, name) == 0)
            found = function;
    }
    return found;
}

static void free_operands(struct ptx_operand *operands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free_operands(operands[i].items.items, operands[i].items.count);
    g_free(operands);
}

static void clear_function(struct ptx_function *function)
{
    FOR_EACH (statement, function->body) {
        free_operands(statement->operands.items, statement->operands.count);
        free_operands(statement->variable.values.items, statement->variable.values.count);
    }
    g_free(function->body.items);
    g_free(function->parameters.items);
}

void ptx_module_free(struct ptx_module *module)
{
    FOR_EACH (variable, module->variables)
        free_operands(variable->values.items, variable->values.count);
    FOR_EACH (function, module->functions)
        clear_function(function);
    g_free(module->variables.items);
    g_free(module->functions.items);
    g_hash_table_unref(module->files);
    g_string_chunk_free(module->names);
    g_free(module);
}
