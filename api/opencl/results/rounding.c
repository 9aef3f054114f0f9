#include "api/opencl/results/rounding.h"

#include "api/opencl/results/accuracy.h"

#define BACK_TO_FIRST_LINE "#line 1" LINE_KEPT

/* Names are replaced in the text, as some drivers' built-in functions are macros themselves. */
static bool is_call(const struct token_list *tokens, size_t index)
{
    if (index == 0 || tokens->items[index].kind != TOKEN_WORD ||
        !token_list_has(tokens, index + 1, "("))
        return false;

    const struct token *before = &tokens->items[index - 1];
    if (before->in_directive)
        return !token_is(before, "define");
    return before->kind != TOKEN_WORD || token_is(before, "return") || token_is(before, "else");
}

static void copy_up_to(GString *text, const char **copied, const char *end)
{
    g_string_append_len(text, *copied, end - *copied);
    *copied = end;
}

static const char *exact_name(const char *function)
{
    if (strcmp(function, "mad") == 0)
        return "crashtool_mad";
    if (!accuracy_of(function, (struct precision){0}).ulps || !strchr(function, '_') ||
        g_str_has_prefix(function, "read_") || g_str_has_prefix(function, "lgamma"))
        return NULL;

    const char *plain = strchr(function, '_') + 1;
    if (strcmp(plain, "divide") == 0)
        return "crashtool_divide";
    return strcmp(plain, "recip") == 0 ? "crashtool_recip" : plain;
}

char *rounding_made_exact(const char *source)
{
    GString *text = g_string_new("#pragma OPENCL FP_CONTRACT OFF\n"
                                 "#define crashtool_mad(a, b, c) ((a) * (b) + (c))\n"
                                 "#define crashtool_divide(a, b) ((a) / (b))\n"
                                 "#define crashtool_recip(a) (1 / (a))\n" BACK_TO_FIRST_LINE);
    SCOPED(token_list) tokens = tokenize(source);
    const char *copied = source;
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        g_autofree char *function = g_strndup(token->text, token->length);
        const char *exact = is_call(&tokens, i) ? exact_name(function) : NULL;
        if (exact) {
            copy_up_to(text, &copied, token->text);
            g_string_append(text, exact);
            copied += token->length;
        }
    }
    g_string_append(text, copied);
    return g_string_free(text, FALSE);
}

/* It takes every type: only integers, which widen to any float, are mixed with the value. */
static const char error_macro[] =
    "#define crashtool_err(ulps, parts, value) ({ __auto_type crashtool_y = (value); "
    "isfinite(crashtool_y + crashtool_y) ? crashtool_y + "
    "fabs(nextafter(crashtool_y, crashtool_y + crashtool_y) - crashtool_y) * (ulps) + "
    "(crashtool_y * 0 + (parts)) / 2048 : crashtool_y; })\n" BACK_TO_FIRST_LINE;

char *rounding_with_largest_errors(const char *source, struct precision precision, int sign)
{
    enum {
        PARTS = 2048
    };
    GString *text = g_string_new(error_macro);
    SCOPED(token_list) tokens = tokenize(source);
    g_autofree bool *closes = g_new0(bool, tokens.count + 1);
    const char *copied = source;
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        g_autofree char *function = g_strndup(token->text, token->length);
        struct latitude error =
            is_call(&tokens, i) ? accuracy_of(function, precision) : (struct latitude){0};
        size_t end = error.ulps > 0 ? token_list_match(&tokens, i + 1) : tokens.count;

        if (end < tokens.count && tokens.items[end].in_directive == token->in_directive) {
            copy_up_to(text, &copied, token->text);
            g_string_append_printf(text, "crashtool_err(%d, %d, ", sign * (int)error.ulps,
                                   sign * (int)(error.absolute * PARTS));
            closes[end] = true;
        } else if (closes[i]) {
            copy_up_to(text, &copied, token->text);
            g_string_append_c(text, ')');
        }
    }
    g_string_append(text, copied);
    return g_string_free(text, FALSE);
}
