#include "minimizer/layout/format.h"

#include "core/base/tokens.h"
#include "tests/unit/unit.h"

/* Text that is laid out already must come back from a version with all its layout gone. */
static void assert_layout(const char *expected)
{
    SCOPED(token_list) tokens = tokenize(expected);
    g_autofree char *flat = token_list_join(&tokens, 0, tokens.count, " ");
    g_autofree char *formatted = format_source(flat);
    assert_string_equal(formatted, expected);
}

TEST(functions_and_structs_stand_apart)
{
    assert_layout("typedef struct {\n"
                  "    float4 pos;\n"
                  "    int links[2];\n"
                  "} Particle;\n"
                  "\n"
                  "constant int table[] = {1, -2};\n"
                  "float mass(Particle *p);\n"
                  "\n"
                  "kernel void step(global Particle *all, int n)\n"
                  "{\n"
                  "    all[n].pos = (float4)(0.0f);\n"
                  "}\n");
}

TEST(statements_nest)
{
    assert_layout("void walk(int *x)\n"
                  "{\n"
                  "    for (int i = 0; i < 4; ++i) {\n"
                  "        if (i)\n"
                  "            continue;\n"
                  "        else if (*x) {\n"
                  "            x++;\n"
                  "        } else\n"
                  "            goto out;\n"
                  "    }\n"
                  "    do {\n"
                  "        --*x;\n"
                  "    } while (*x);\n"
                  "    switch (*x) {\n"
                  "    case 1:\n"
                  "        break;\n"
                  "    default:\n"
                  "        return;\n"
                  "    }\n"
                  "out:;\n"
                  "}\n");
}

TEST(operators_are_told_from_signs_and_stars)
{
    assert_layout("int f(int a, int *b)\n"
                  "{\n"
                  "    a = -a * *b - -1 & (int)-a;\n"
                  "    return a > 0 ? f(a, &a) * (a + 1) : b[a]++ + !a;\n"
                  "}\n");
}

TEST(long_lines_go_on_under_their_bracket)
{
    assert_layout(
        "kernel void gather(global const float *source_values, global const long *indices,\n"
        "                   global float *results)\n"
        "{\n"
        "}\n");
}

TEST(directives_stay_as_written)
{
    g_autofree char *text =
        format_source("#define F(x)  #x\n#define G (1)\nint a;/* c */\n# pragma p\n");
    assert_string_equal(text, "#define F(x)  #x\n#define G (1)\n\nint a;\n# pragma p\n");
}

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {
        "{", "}",    "(",       ")",   "[", "]",  ";",     ":",  "?",  ",",
        "-", "+",    "*",       "/",   "&", "if", "for",   "do", "1.", "else",
        ".", "case", "typedef", "int", "a", "1e", "\"s\"", "=",
    };
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 60); count > 0; count--)
        g_string_append_printf(text, "%s ",
                               pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static char *tokens_of(const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    return token_list_join(&tokens, 0, tokens.count, " ");
}

TEST(any_text_keeps_its_tokens)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = random_text(random);
        g_autofree char *formatted = format_source(text);
        g_autofree char *before = tokens_of(text);
        g_autofree char *after = tokens_of(formatted);
        assert_string_equal(after, before);
    }
}

TEST(deep_nesting_needs_no_deep_stack)
{
    g_autofree char *text = g_strnfill(100000, '{');
    g_autofree char *formatted = format_source(text);
    assert_int_equal(count_tokens(formatted), strlen(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_and_structs_stand_apart),
        cmocka_unit_test(statements_nest),
        cmocka_unit_test(operators_are_told_from_signs_and_stars),
        cmocka_unit_test(long_lines_go_on_under_their_bracket),
        cmocka_unit_test(directives_stay_as_written),
        cmocka_unit_test(any_text_keeps_its_tokens),
        cmocka_unit_test(deep_nesting_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
