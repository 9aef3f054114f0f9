/* The types of a kernel's variables, as C that a debugger shows in the same way. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

struct c_types {
    GString *definitions; /* of the structs so far; it is the caller's */
    GHashTable *defined;  /* their entries */
    GArray *pointed_to;   /* entries of those that are to be defined last */
};

struct c_types c_types_new(GString *definitions);
void c_types_clear(struct c_types *types);

/* The type of an entry, with no typedef or qualifier. False for void. */
bool type_of_entry(Dwarf_Die *entry, Dwarf_Die *type);

/* What may stand before a variable's name. The caller frees it. */
char *c_type_text(struct c_types *types, Dwarf_Die *type);
