#include "api/cuda/ptx/debug/variables.h"

#include <dwarf.h>
#include <libiberty/demangle.h>

enum {
    DEEPEST_SCOPE = 64
};

struct reading {
    const struct debug_sections *sections;
    struct c_types *types;
    const struct ptx_function *function;
    struct source_function read;
};

struct scope {
    size_t first;
    size_t end;
};

/* The index of a label, or `otherwise` where the function has none at that address. */
static size_t statement_at(const struct reading *reading, Dwarf_Addr address, size_t otherwise)
{
    const char *label = debug_symbol(reading->sections, address);
    FOR_EACH (statement, reading->function->body) {
        if (statement->kind == PTX_LABEL && g_strcmp0(statement->name, label) == 0)
            return statement - reading->function->body.items;
    }
    return otherwise;
}

/* NVIDIA's number of a register is the bytes of its name. */
static char *register_name(uint64_t number)
{
    GString *name = g_string_new(NULL);
    for (; number; number >>= CHAR_BIT)
        g_string_prepend_c(name, (char)number);
    return g_string_free(name, FALSE);
}

static void add_place(const struct reading *reading, struct source_variable *variable,
                      struct scope scope, const Dwarf_Op *operations, size_t count)
{
    struct variable_place place = {.first = scope.first, .end = scope.end};
    if (count == 1 && operations->atom == DW_OP_regx) {
        place.name = register_name(operations->number);
        place.is_register = true;
    } else if (operations->atom == DW_OP_addr &&
               (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst))) {
        place.name = g_strdup(debug_symbol(reading->sections, operations->number));
        place.offset = count == 2 ? operations[1].number : 0;
    }
    if (place.name)
        *list_add(&variable->places) = place;
}

static void read_places(const struct reading *reading, Dwarf_Die *entry, struct scope scope,
                        struct source_variable *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Attribute *location = dwarf_attr(entry, DW_AT_location, &attribute);
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(location, at, &base, &start, &end, &operations, &count)) > 0;) {
        struct scope own = {statement_at(reading, start, scope.first),
                            statement_at(reading, end, scope.end)};
        if (count > 0)
            add_place(reading, variable, own, operations, count);
    }
}

static bool overlaps(const struct source_variable *variable, struct scope scope)
{
    FOR_EACH (place, variable->places) {
        if (place->first < scope.end && scope.first < place->end)
            return true;
    }
    return false;
}

/* The counters of two loops are one variable here. One that hides another gets a number. */
static struct source_variable *variable_for(struct reading *reading, const char *name,
                                            const char *type, struct scope scope)
{
    g_autofree char *own = g_strdup(name);
    int number = 1;
    FOR_EACH (known, reading->read.variables) {
        if (strcmp(known->name, own) != 0)
            continue;
        if (strcmp(known->type, type) == 0 && !overlaps(known, scope))
            return known;

        g_free(own);
        own = g_strdup_printf("%s_%d", name, ++number);
    }

    struct source_variable *added = list_add(&reading->read.variables);
    *added = (struct source_variable){.name = g_steal_pointer(&own), .type = g_strdup(type)};
    return added;
}

static void read_variable(struct reading *reading, Dwarf_Die *entry, struct scope scope)
{
    Dwarf_Die type;
    Dwarf_Word size = 0;
    if (!dwarf_diename(entry) || !dwarf_hasattr(entry, DW_AT_location) ||
        !type_of_entry(entry, &type))
        return;

    dwarf_aggregate_size(&type, &size);
    g_autofree char *text = c_type_text(reading->types, &type);
    struct source_variable *variable = variable_for(reading, dwarf_diename(entry), text, scope);
    variable->is_parameter = dwarf_tag(entry) == DW_TAG_formal_parameter;
    variable->is_pointer =
        dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_reference_type;
    variable->is_array = dwarf_tag(&type) == DW_TAG_array_type;
    variable->size = size;
    read_places(reading, entry, scope, variable);
}

static struct scope scope_of(const struct reading *reading, Dwarf_Die *entry, struct scope outer)
{
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    dwarf_lowpc(entry, &low);
    dwarf_highpc(entry, &high);
    return (struct scope){statement_at(reading, low, outer.first),
                          statement_at(reading, high, outer.end)};
}

static void read_scope(struct reading *reading, Dwarf_Die *entry, struct scope scope, int depth)
{
    Dwarf_Die child;
    for (int more = dwarf_child(entry, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            read_variable(reading, &child, scope);
        else if (tag == DW_TAG_lexical_block && depth < DEEPEST_SCOPE)
            read_scope(reading, &child, scope_of(reading, &child, scope), depth + 1);
    }
}

static int read_if_wanted(Dwarf_Die *entry, void *context)
{
    struct reading *reading = context;
    Dwarf_Addr low = 0;
    size_t count = reading->function->body.count;
    if (dwarf_lowpc(entry, &low) != 0 || statement_at(reading, low, count) == count)
        return DWARF_CB_OK;

    reading->read.name = g_strdup(dwarf_diename(entry));
    read_scope(reading, entry, (struct scope){0, count}, 0);
    return DWARF_CB_ABORT;
}

static bool mentions(const struct ptx_function *function, const char *symbol)
{
    FOR_EACH (statement, function->body) {
        FOR_EACH (operand, statement->operands) {
            if (symbol && g_strcmp0(operand->name, symbol) == 0)
                return true;
        }
    }
    return false;
}

/* Those of the module's that the function uses count as its own. */
static void read_globals(struct reading *reading, Dwarf_Die *unit)
{
    Dwarf_Die child;
    for (int more = dwarf_child(unit, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
        Dwarf_Attribute attribute;
        Dwarf_Op *operations;
        size_t count = 0;
        dwarf_getlocation(dwarf_attr(&child, DW_AT_location, &attribute), &operations, &count);
        if (count == 1 &&
            mentions(reading->function, debug_symbol(reading->sections, operations->number)))
            read_variable(reading, &child, (struct scope){0, reading->function->body.count});
    }
}

/* NVRTC describes no variable in shared memory, so all that is known of one is its address. */
static void add_shared(struct reading *reading, const struct ptx_variable *shared)
{
    g_autofree char *demangled = cplus_demangle(shared->name, DMGL_AUTO | DMGL_PARAMS);
    const char *name =
        demangled && strrchr(demangled, ':') ? strrchr(demangled, ':') + 1 : shared->name;
    FOR_EACH (known, reading->read.variables) {
        if (strcmp(known->name, name) == 0)
            return;
    }

    struct source_variable *added = list_add(&reading->read.variables);
    *added = (struct source_variable){g_strdup(name), g_strdup("void *"), .is_array = true};
    *list_add(&added->places) = (struct variable_place){.end = reading->function->body.count,
                                                        .name = g_strdup(shared->name)};
}

struct source_function source_function_read(const struct debug_sections *sections,
                                            struct c_types *types, const struct ptx_module *module,
                                            const struct ptx_function *function)
{
    struct reading reading = {sections, types, .function = function};
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(sections->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        dwarf_getfuncs(&unit, read_if_wanted, &reading, 0);
        read_globals(&reading, &unit);
    }

    FOR_EACH (statement, function->body) {
        if (statement->kind == PTX_DECLARATION && statement->variable.space == PTX_SHARED)
            add_shared(&reading, &statement->variable);
    }
    FOR_EACH (variable, module->variables) {
        if (variable->space == PTX_SHARED && mentions(function, variable->name))
            add_shared(&reading, variable);
    }
    return reading.read;
}

void source_function_clear(struct source_function *function)
{
    FOR_EACH (variable, function->variables) {
        FOR_EACH (place, variable->places)
            g_free(place->name);
        g_free(variable->places.items);
        g_free(variable->name);
        g_free(variable->type);
    }
    g_free(function->variables.items);
    g_free(function->name);
    *function = (struct source_function){0};
}
