#include "stack/scopes.h"

#include <dwarf.h>
#include <stdlib.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* Clang writes no table of units by address, so there each unit is asked in turn. */
static Dwarf_Die *find_unit(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;

    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));) {
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    }
    return NULL;
}

static bool descend(struct scopes *scopes, Dwarf_Die *parent)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && descend(scopes, &child))
            return true;

        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (!is_function && tag != DW_TAG_lexical_block)
            continue;
        if (dwarf_haspc(&child, scopes->address) <= 0 || scopes->count == INLINING_LIMIT)
            continue;

        if (is_function)
            scopes->functions[scopes->count++] = child;
        descend(scopes, &child);
        return true;
    }
    return false;
}

void scopes_find(struct scopes *scopes, Dwfl_Module *module, uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = module ? find_unit(module, address, &bias) : NULL;
    *scopes = (struct scopes){
        .module = module, .has_unit = unit, .bias = bias, .address = address - bias};
    if (!unit)
        return;

    scopes->unit = *unit;
    descend(scopes, unit);
}

static void set_instruction_line(struct scopes *scopes, struct frame *frame)
{
    Dwarf_Line *line = dwarf_getsrc_die(&scopes->unit, scopes->address);
    if (line && dwarf_lineno(line, &frame->line) == 0)
        frame->file = g_strdup(dwarf_linesrc(line, NULL, NULL));
}

static void set_call_line(struct scopes *scopes, Dwarf_Die *inlined, struct frame *frame)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Word line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(&scopes->unit, &files, NULL) != 0)
        return;

    frame->file = g_strdup(dwarf_filesrc(files, file, NULL, NULL));
    frame->line = (int)line;
}

/* In a stripped library the nearest symbol is usually another function's, so it must enclose. */
static char *symbol_at(Dwfl_Module *module, uint64_t address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        module ? dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL) : NULL;
    return name && *name && offset < symbol.st_size ? demangle(name) : NULL;
}

void scopes_describe(struct scopes *scopes, size_t level, struct frame *frame)
{
    /* The linker's name has the namespaces that a static C++ function's entry lacks. */
    if (level == 0)
        frame->function = symbol_at(scopes->module, scopes->address + scopes->bias);
    if (!frame->function && level < scopes->count)
        frame->function = function_name(&scopes->functions[level]);

    if (level + 1 < scopes->count)
        set_call_line(scopes, &scopes->functions[level + 1], frame);
    else if (scopes->has_unit)
        set_instruction_line(scopes, frame);
}

char *function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (linked && g_str_has_prefix(linked, "_Z"))
        return demangle(linked);
    return g_strdup(dwarf_diename(function));
}

/* Without the suffix that starts at `mark`. A name may itself start with that. */
static char *without_suffix(const char *name, char mark)
{
    const char *suffix = *name ? strchr(name + 1, mark) : NULL;
    return suffix ? g_strndup(name, suffix - name) : g_strdup(name);
}

char *demangle(const char *symbol)
{
    g_autofree char *bare = without_suffix(symbol, '@');
    char *demangled = cplus_demangle(bare, DMGL_AUTO | DMGL_ANSI);
    char *name = demangled ? g_strdup(demangled) : without_suffix(bare, '.');
    free(demangled);
    return name;
}
