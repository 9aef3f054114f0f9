#include "api/cuda/ptx/translate/translate.h"

#include "api/cuda/ptx/translate/instructions.h"
#include "api/cuda/ptx/translate/view.h"
#include "api/cuda/table/libraries.h"

static instruction_family *const families[] = {
    translate_access,      translate_move,    translate_comparison, translate_control,
    translate_cooperation, translate_integer, translate_float,
};

/* ---- Instructions */

/* Gives the opcode. */
static const char *read_name(struct translator *translator, const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, ".", -1);
    size_t types = 0;
    size_t modifiers = 0;
    memset(translator->modifiers, 0, sizeof translator->modifiers);
    memset(translator->types, 0, sizeof translator->types);

    for (char **word = words + 1; *word; word++) {
        if (ptx_type_named(*word) && types < G_N_ELEMENTS(translator->types))
            translator->types[types++] = ptx_type_named(*word);
        else if (modifiers < MOST_MODIFIERS)
            translator->modifiers[modifiers++] = text(translator, "%s", *word);
    }
    return text(translator, "%s", words[0]);
}

static bool translate_by_family(struct translator *translator)
{
    const char *opcode = read_name(translator, translator->statement->name);
    bool is_known = false;
    translator->is_lacking = false;
    for (size_t i = 0; !is_known && i < G_N_ELEMENTS(families); i++)
        is_known = families[i](translator, opcode);

    for (int i = 0; i < MOST_MODIFIERS; i++)
        is_known &= !translator->modifiers[i];
    return is_known && !translator->is_lacking;
}

/* One that the device lacks ends the launch only if a thread comes to it. */
static void translate_instruction(struct translator *translator,
                                  const struct ptx_statement *statement)
{
    translator->statement = statement;
    emit(translator, "%s", line_directive(translator, statement->place));
    if (statement->guard.name &&
        (g_str_has_prefix(statement->name, "bra") || strcmp(statement->name, "trap") == 0))
        note_value(translator, NULL, "0");
    if (statement->guard.name)
        emit(translator, "if %s", value_of(translator, &statement->guard, ptx_type_named("pred")));

    emit(translator, "{");
    size_t start = translator->body->len;
    if (!translate_by_family(translator)) {
        unsigned site = add_site(translator, PTX_GENERIC, KIND_READ);
        translator->result.sites.items[site].is_lacking = true;
        g_string_truncate(translator->body, start);
        emit(translator, "SERVICES.stop(t, %u);", site);
    }
    emit(translator, "}");
}

/* ---- Functions */

static void add_scope(struct translator *translator)
{
    g_ptr_array_add(translator->scopes,
                    g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free));
    g_ptr_array_add(translator->labels, g_hash_table_new(g_str_hash, g_str_equal));
}

/* A branch may come before its label, so a scope's are all named when it opens at `first`. */
static void open_scope(struct translator *translator, const struct ptx_statement *first)
{
    const struct ptx_function *function = translator->function;
    int depth = 0;
    add_scope(translator);
    for (const struct ptx_statement *at = first;
         depth >= 0 && at < function->body.items + function->body.count; at++) {
        depth += (at->kind == PTX_OPENING) - (at->kind == PTX_CLOSING);
        if (depth == 0 && at->kind == PTX_LABEL)
            g_hash_table_insert(translator->labels->pdata[translator->labels->len - 1],
                                (void *)at->name,
                                (void *)text(translator, "at%td", at - function->body.items));
    }
}

static void close_scope(struct translator *translator)
{
    g_ptr_array_remove_index(translator->scopes, translator->scopes->len - 1);
    g_ptr_array_remove_index(translator->labels, translator->labels->len - 1);
}

static void translate_statement(struct translator *translator,
                                const struct ptx_statement *statement)
{
    switch (statement->kind) {
    case PTX_OPENING:
        return open_scope(translator, statement + 1);
    case PTX_CLOSING:
        return close_scope(translator);
    case PTX_DECLARATION:
        return declare(translator, &statement->variable, NULL);
    case PTX_LABEL:
        return emit(translator, " at%td:;", statement - translator->function->body.items);
    default:
        return translate_instruction(translator, statement);
    }
}

static void translate_for_debugger(struct translator *translator, unsigned index, GString *code)
{
    g_string_append_printf(translator->globals, "static translated_function f%u;\n", index);
    view_open_function(translator);
    FOR_EACH (statement, translator->function->body) {
        view_before_statement(translator, statement);
        if (!view_is_mark(statement))
            translate_statement(translator, statement);
        view_after_statement(translator, statement);
    }
    view_close_function(translator, index, code);
}

/* Backtraces show a symbol up to its dot. What follows keeps it apart from the C library's. */
static void name_for_backtraces(struct translator *translator, unsigned index)
{
    g_autofree char *name = g_strdup(translator->function->name);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_string_append_printf(
        translator->globals,
        "static translated_function f%u __asm__(\"%s.ptx%u\") __attribute__((noinline));\n", index,
        name, index);
}

static void translate_function(struct translator *translator, unsigned index, GString *code)
{
    const struct ptx_function *function = translator->functions->pdata[index];
    translator->function = function;
    g_string_truncate(translator->locals, 0);
    g_string_truncate(translator->members, 0);
    g_string_truncate(translator->member_macros, 0);
    g_string_truncate(translator->body, 0);
    g_hash_table_remove_all(translator->registers);

    open_scope(translator, function->body.items);
    for (size_t i = 0; i < function->parameters.count; i++)
        declare(translator, &function->parameters.items[i], text(translator, "(u64)given[%zu]", i));
    if (translator->view)
        return translate_for_debugger(translator, index, code);

    name_for_backtraces(translator, index);
    FOR_EACH (statement, function->body)
        translate_statement(translator, statement);
    g_string_append_printf(code, "static void f%u(thread t, void **given) {u8 carry = 0; %s%s\n}\n",
                           index, translator->locals->str, translator->body->str);
}

static void translator_clear(struct translator *translator)
{
    g_ptr_array_unref(translator->scopes);
    g_ptr_array_unref(translator->labels);
    g_ptr_array_unref(translator->functions);
    g_hash_table_unref(translator->registers);
    g_ptr_array_unref(translator->strings);
    g_string_free(translator->locals, TRUE);
    g_string_free(translator->members, TRUE);
    g_string_free(translator->member_macros, TRUE);
    g_string_free(translator->body, TRUE);
    g_clear_pointer(&translator->view, view_free);
}

struct translation ptx_translate(const struct ptx_module *module, const struct ptx_function *kernel,
                                 bool notes_values)
{
    SCOPED(translator) translator = {
        .module = module,
        .result.notes_values = notes_values,
        .strings = g_ptr_array_new_with_free_func(g_free),
        .scopes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .labels = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .functions = g_ptr_array_new(),
        .registers = g_hash_table_new(g_str_hash, g_str_equal),
        .globals = g_string_new(NULL),
        .locals = g_string_new(NULL),
        .members = g_string_new(NULL),
        .member_macros = g_string_new(NULL),
        .body = g_string_new(NULL),
    };
    translator.view = g_getenv(PTX_DEBUG_VARIABLE) ? view_new(&translator) : NULL;
    add_scope(&translator);
    FOR_EACH (variable, module->variables)
        declare(&translator, variable, NULL);

    g_autoptr(GString) code = g_string_new(NULL);
    use_function(&translator, kernel);
    for (unsigned i = 0; i < translator.functions->len; i++)
        translate_function(&translator, i, code);

    g_string_append_printf(translator.globals,
                           "translated_function *const " KERNEL_SYMBOL " = f0;\n%s", code->str);
    translator.result.code = translator.globals;
    return translator.result;
}

void translation_clear(struct translation *translation)
{
    if (translation->code)
        g_string_free(translation->code, TRUE);
    g_free(translation->sites.items);
    g_free(translation->shared_places.items);
    *translation = (struct translation){0};
}
