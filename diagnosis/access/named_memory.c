#include "diagnosis/access/named_memory.h"

#include "core/base/tokens.h"

static bool is_argument(const struct diagnosis_context *context, const char *name)
{
    for (size_t i = 0; i < context->launch.arguments.count; i++) {
        const char *whole = launch_parameter(context, &context->launch, i)->name;
        const char *field = strrchr(whole, '.');
        if (strcmp(field ? field + 1 : whole, name) == 0)
            return true;
    }
    return false;
}

/* The one name that the line indexes, the kernel's arguments aside; or NULL. */
static const char *only_array(struct diagnosis_context *context, int line)
{
    g_autofree char *text = source_line(&context->source, line);
    SCOPED(token_list) tokens = tokenize(text ?: "");
    SCOPED(string_list) names = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        g_autofree char *name = token_list_join(&tokens, i, i + 1, "");
        if (tokens.items[i].kind == TOKEN_WORD && token_list_has(&tokens, i + 1, "[") &&
            !is_argument(context, name) && !string_list_has(&names, name))
            string_list_add(&names, "%s", name);
    }
    return names.count == 1 ? phrase(context, "%s", names.items[0]) : NULL;
}

/* A compiler may name a variable in its own way, and gives those on the stack no names. */
const char *named_memory_phrase(struct diagnosis_context *context, const struct named_memory *named,
                                const char *space, int line)
{
    const char *source = context->source.text;
    const char *name = named->name;
    if (source && (!name || !strstr(source, name)))
        name = space && (name || named->is_measured) ? only_array(context, line) : NULL;
    return name ? phrase(context, "`%s`", name) : NULL;
}
