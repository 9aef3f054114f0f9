#include "api/cuda/ptx/translate/view.h"

#include <inttypes.h>
#include <libiberty/demangle.h>

#include "api/cuda/ptx/debug/names.h"
#include "api/cuda/ptx/debug/variables.h"
#include "api/cuda/ptx/translate/operands.h"
#include "api/cuda/table/libraries.h"

enum {
    /* A larger array is shown as a pointer to its start, as a copy would cost too much. */
    LARGEST_COPY = 256
};

struct view {
    struct debug_sections sections;
    struct c_types types;

    /* Of the function at hand. */
    struct source_function source;
    const struct ptx_statement *start; /* of its body, after what only loads the parameters */
    GString *prologue;
    size_t site_count; /* before the statement at hand */
};

struct view *view_new(struct translator *translator)
{
    struct view *view = g_new(struct view, 1);
    *view = (struct view){debug_sections_read(translator->module->text),
                          c_types_new(translator->globals), .prologue = g_string_new(NULL)};
    g_string_append(translator->globals, "static struct { unsigned x, y, z; } threadIdx, blockIdx, "
                                         "blockDim, gridDim;\nstatic void *entered;\n");

    /* What an instruction's own block declares must not hide a variable of the user's. */
    g_auto(GStrv) temporaries = g_strsplit("a at b bits both c count first from got i n old others "
                                           "own parameters present sum to votes whole with",
                                           " ", -1);
    for (char **name = temporaries; *name; name++)
        g_string_append_printf(translator->globals, "#define %s ptx_%s\n", *name, *name);
    return view;
}

void view_free(struct view *view)
{
    c_types_clear(&view->types);
    debug_sections_clear(&view->sections);
    g_string_free(view->prologue, TRUE);
    g_free(view);
}

/* ---- Following */

static const char *c_name(struct translator *translator, const char *name, size_t number)
{
    g_autofree char *encoded = name_encode(name, number);
    return text(translator, "%s", encoded);
}

static bool is_shown_by_address(const struct source_variable *variable)
{
    return variable->is_array && (variable->size == 0 || variable->size > LARGEST_COPY);
}

static const char *declaration_of(struct translator *translator,
                                  const struct source_variable *variable)
{
    const char *name = c_name(translator, variable->name, 0);
    return is_shown_by_address(variable)
               ? text(translator, "__typeof__(&(*(%s *)0)[0]) %s", variable->type, name)
               : text(translator, "%s %s", variable->type, name);
}

static void emit_copy(struct translator *translator, const struct source_variable *variable,
                      const struct variable_place *place)
{
    const char *name = c_name(translator, variable->name, 0);
    struct ptx_operand operand = {PTX_ADDRESS, place->name, .number = place->offset};
    const struct ptx_variable *holder = variable_named(translator, &operand);
    if (!holder || place->is_register != (holder->space == PTX_REGISTER))
        return;

    if (place->is_register) {
        operand.kind = PTX_NAME;
        emit(translator, "SHOW(%s, &(u64){%s}, 8);", name,
             value_of(translator, &operand, ptx_type_named("u64")));
    } else if (is_shown_by_address(variable)) {
        emit(translator, "%s = on_host(t, %s);", name,
             address_of(translator, &operand, holder->space));
    } else if (place->offset < holder->size) {
        emit(translator, "SHOW(%s, on_host(t, %s), %" PRIu64 ");", name,
             address_of(translator, &operand, holder->space), holder->size - place->offset);
    }
    if (variable->is_pointer)
        emit(translator, "%s = on_host(t, (u64)%s);", name, name);
}

static bool holds_at(const struct variable_place *place, size_t index)
{
    return place->first <= index && index < place->end;
}

static bool writes(const struct ptx_statement *statement, const char *name)
{
    const struct ptx_operand *result = statement->operands.items;
    for (size_t i = 0; result && i < result->items.count; i++) {
        if (g_strcmp0(result->items.items[i].name, name) == 0)
            return true;
    }
    return result && g_strcmp0(result->name, name) == 0;
}

/* All that are parameters, or all others, as they are where the body starts. */
static void emit_copies(struct translator *translator, bool of_parameters)
{
    size_t index = translator->view->start - translator->function->body.items;
    FOR_EACH (variable, translator->view->source.variables) {
        FOR_EACH (place, variable->places) {
            if (variable->is_parameter == of_parameters && holds_at(place, index))
                emit_copy(translator, variable, place);
        }
    }
}

static void emit_ids(struct translator *translator)
{
    emit(translator, "SHOW(threadIdx, t->id, 12); SHOW(blockIdx, t->block->id, 12);"
                     "SHOW(blockDim, t->block->size, 12); SHOW(gridDim, t->block->grid, 12);");
}

void view_after_statement(struct translator *translator, const struct ptx_statement *statement)
{
    struct view *view = translator->view;
    size_t index = statement - translator->function->body.items;
    if (statement < view->start || statement->kind == PTX_CLOSING)
        return;

    /* Memory may have changed, or other threads have run. */
    bool has_reached_out =
        statement->kind == PTX_INSTRUCTION && (translator->result.sites.count > view->site_count ||
                                               g_str_has_prefix(statement->name, "call"));
    if (has_reached_out)
        emit_ids(translator);

    FOR_EACH (variable, view->source.variables) {
        FOR_EACH (place, variable->places) {
            bool has_changed =
                place->is_register ? writes(statement, place->name) : has_reached_out;
            if (holds_at(place, index + 1) && (has_changed || place->first == index + 1))
                emit_copy(translator, variable, place);
        }
    }
}

/* ---- Functions */

bool view_is_mark(const struct ptx_statement *statement)
{
    return statement->kind == PTX_LABEL &&
           g_regex_match_simple("^\\$?L_*(func_|tmp)", statement->name, 0, 0);
}

/* What loads the parameters has the function's own line, and no column. */
static bool is_prologue(const struct ptx_statement *statement, struct ptx_place first)
{
    return view_is_mark(statement) || statement->kind == PTX_DECLARATION ||
           (statement->kind == PTX_INSTRUCTION && statement->place.line == first.line &&
            statement->place.column == 0 && first.line > 0 &&
            g_regex_match_simple("^(ld\\.param|st|mov|cvta?)\\.", statement->name, 0, 0));
}

static struct ptx_place first_place(const struct ptx_function *function,
                                    const struct ptx_statement *from)
{
    for (; from < function->body.items + function->body.count; from++) {
        if (from->place.line > 0)
            return from->place;
    }
    return (struct ptx_place){0};
}

void view_open_function(struct translator *translator)
{
    struct view *view = translator->view;
    const struct ptx_function *function = translator->function;
    struct ptx_place first = first_place(function, function->body.items);
    view->source =
        source_function_read(&view->sections, &view->types, translator->module, function);

    /* The last statement closes the function. */
    for (view->start = function->body.items; is_prologue(view->start, first);)
        view->start++;
}

void view_before_statement(struct translator *translator, const struct ptx_statement *statement)
{
    struct view *view = translator->view;
    view->site_count = translator->result.sites.count;
    if (statement != view->start)
        return;

    emit_ids(translator);
    emit_copies(translator, true);
    g_string_assign(view->prologue, translator->body->str);
    g_string_truncate(translator->body, 0);
    emit_copies(translator, false);
}

/* In `form`, @ stands for a variable's name. With no form it is declared. */
static const char *list_variables(struct translator *translator, bool of_parameters,
                                  const char *form, const char *separator)
{
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH (variable, translator->view->source.variables) {
        if (variable->is_parameter != of_parameters)
            continue;

        g_string_append(list, list->len ? separator : "");
        g_string_append(list, form ?: declaration_of(translator, variable));
        g_string_replace(list, "@", c_name(translator, variable->name, 0), 0);
    }
    return text(translator, "%s", list->str);
}

static const char *function_name(struct translator *translator, unsigned index)
{
    const char *symbol = translator->function->name;
    g_autofree char *demangled = cplus_demangle(symbol, DMGL_AUTO);
    return c_name(translator, translator->view->source.name ?: demangled ?: symbol, 1 + index);
}

/* A call is a macro, so that no frame of the translation's stands between two of the user's. */
static void declare_function(struct translator *translator, unsigned index)
{
    const char *name = function_name(translator, index);
    const char *frame = text(translator, "struct frame%u", index);
    const char *argument = text(translator, "((%s *)entered)->@", frame);
    g_string_append_printf(translator->globals, "%s {thread t; void **given; u8 carry; %s%s;};\n",
                           frame, translator->members->str,
                           list_variables(translator, true, NULL, ";"));
    g_string_append_printf(translator->globals, "static void enter%u(%s *), %s(%s);\n", index,
                           frame, name, list_variables(translator, true, NULL, ","));
    g_string_append_printf(translator->globals,
                           "#define f%u(own, arguments) (enter%u(&(%s){own, arguments}), %s(%s))\n",
                           index, index, frame, name,
                           list_variables(translator, true, argument, ","));
}

/* A debugger stops in it after its first line of C. */
static void define_function(struct translator *translator, unsigned index, GString *code)
{
    const struct ptx_function *function = translator->function;
    g_string_append_printf(
        code, "static void enter%u(struct frame%u *ptx) {%s; %s%s%s; entered = ptx;}", index, index,
        list_variables(translator, true, NULL, ";"), translator->locals->str,
        translator->view->prologue->str, list_variables(translator, true, "ptx->@ = @", ";"));
    g_string_append_printf(
        code, "%sstatic void %s(%s) {%s;%sstruct frame%u *ptx = entered; %s\n}\n",
        line_directive(translator, first_place(function, function->body.items)),
        function_name(translator, index), list_variables(translator, true, NULL, ","),
        list_variables(translator, false, NULL, ";"),
        line_directive(translator, first_place(function, translator->view->start)), index,
        translator->body->str);
}

void view_close_function(struct translator *translator, unsigned index, GString *code)
{
    declare_function(translator, index);
    g_string_append_printf(
        code, "#define t ptx->t\n#define given ptx->given\n#define carry ptx->carry\n%s",
        translator->member_macros->str);
    define_function(translator, index, code);
    g_string_append(code, "#undef t\n#undef given\n#undef carry\n");

    const char *name = function_name(translator, index);
    if (translator->function->is_kernel)
        g_string_append_printf(code,
                               "#line 1 \"<ptx>\"\n"
                               "static void (f0)(thread t, void **given) {f0(t, given);}\n"
                               "__typeof__(%s) " PTX_DEBUGGED_KERNEL
                               " __attribute__((alias(\"%s\")));\n",
                               name, name);
    source_function_clear(&translator->view->source);
}
