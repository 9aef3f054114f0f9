#include "api/cuda/ptx/translate/translator.h"

const char *text(struct translator *translator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_ptr_array_add(translator->strings, made);
    return made;
}

void emit(struct translator *translator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(translator->body, format, arguments);
    va_end(arguments);
}

void add_local(struct translator *translator, const char *type, const char *name, const char *sides,
               const char *value)
{
    if (!translator->view) {
        g_string_append_printf(translator->locals, "%s %s%s%s%s;", type, name, sides,
                               value ? " = " : "", value ?: "");
        return;
    }

    type += g_str_has_prefix(type, "const ") ? strlen("const ") : 0;
    g_string_append_printf(translator->members, "%s %s%s;", type, name, sides);
    g_string_append_printf(translator->member_macros, "#define %s ptx->%s\n", name, name);
    if (value)
        g_string_append_printf(translator->locals, "%s = (%s)%s;", name, type, value);
}

const char *line_directive(struct translator *translator, struct ptx_place place)
{
    const char *path = g_hash_table_lookup(translator->module->files, GINT_TO_POINTER(place.file));
    /* The debugger has each file by its name alone. */
    if (path && translator->view && strrchr(path, '/'))
        path = strrchr(path, '/') + 1;

    g_autofree char *quoted = path && place.line > 0 ? g_strescape(path, NULL) : NULL;
    return quoted ? text(translator, "\n#line %d \"%s\"\n", place.line, quoted) : " ";
}

const char *lack(struct translator *translator)
{
    translator->is_lacking = true;
    return "0";
}

bool takes(struct translator *translator, const char *modifier)
{
    for (int i = 0; i < MOST_MODIFIERS; i++) {
        if (g_strcmp0(translator->modifiers[i], modifier) == 0) {
            translator->modifiers[i] = NULL;
            return true;
        }
    }
    return false;
}

int takes_one_of(struct translator *translator, const char *const *modifiers)
{
    for (int i = 0; modifiers[i]; i++) {
        if (takes(translator, modifiers[i]))
            return i;
    }
    return -1;
}

enum ptx_space takes_space(struct translator *translator)
{
    for (int i = 0; i < MOST_MODIFIERS; i++) {
        if (translator->modifiers[i] && ptx_space_named(translator->modifiers[i]))
            return ptx_space_named(g_steal_pointer(&translator->modifiers[i]));
    }
    return PTX_GENERIC;
}

void takes_hints(struct translator *translator)
{
    while (TAKES_ONE_OF(translator, "weak", "release", "acq_rel", "sc", "cta", "gpu", "sys",
                        "cluster", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc") >= 0)
        continue;

    for (int i = 0; i < MOST_MODIFIERS; i++) {
        const char *modifier = translator->modifiers[i];
        if (modifier && (g_str_has_prefix(modifier, "L1::") || g_str_has_prefix(modifier, "L2::")))
            translator->modifiers[i] = NULL;
    }
}

static bool name_has(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts != NULL;
}

unsigned add_site(struct translator *translator, enum ptx_space space, enum access_kind access)
{
    static const char *const strong[] = {".volatile", ".relaxed", ".acquire", ".release", NULL};
    static const char *const locking[] = {".cas", ".exch", ".acq", ".release", NULL};
    const char *name = translator->statement->name;
    *list_add(&translator->result.sites) =
        (struct ptx_site){translator->statement,
                          space,
                          access,
                          .is_strong = access == KIND_ATOMIC || name_has(name, strong),
                          .may_lock = name_has(name, locking),
                          .function = translator->function};
    return translator->result.sites.count - 1;
}

void note_value(struct translator *translator, const char *written, const char *value)
{
    if (!translator->result.notes_values)
        return;

    unsigned site = add_site(translator, PTX_REGISTER, KIND_WRITE);
    translator->result.sites.items[site].written = written;
    emit(translator, "if (t->is_followed) SERVICES.note(t, %s, %u);", value, site);
}

const struct ptx_operand *operand_at(struct translator *translator, size_t index)
{
    static const struct ptx_operand missing = {.kind = PTX_INTEGER};
    if (index < translator->statement->operands.count)
        return &translator->statement->operands.items[index];

    lack(translator);
    return &missing;
}

const char *c_type(struct translator *translator, const struct ptx_type *type)
{
    return text(translator, "%c%d", type->class == CLASS_SIGNED ? 's' : 'u',
                type->bits * type->lanes);
}

unsigned use_function(struct translator *translator, const struct ptx_function *function)
{
    guint index = translator->functions->len;
    if (!g_ptr_array_find(translator->functions, function, &index))
        g_ptr_array_add(translator->functions, (void *)function);
    return index;
}
