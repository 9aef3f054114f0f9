#include "api/opencl/table/calls.h"
#include "tests/unit/unit.h"

#include "core/base/definitions.h"
#include "core/base/digest.h"
#include "core/base/plain_text.h"
#include "core/base/tokens.h"
#include "core/model/program.h"
#include "source/text/number_type.h"

enum {
    PROGRAM = 1
};

static struct trace *trace_with_source(const char *text)
{
    struct trace *trace = trace_new();
    struct call *create = call_new(CALL_clCreateProgramWithSource);
    create->result = value_object(trace_add_object(trace, OBJECT_PROGRAM)->id);
    trace_add_call(trace, create);
    program_set_source(trace, PROGRAM, text);
    return trace;
}

static void add_header(struct trace *trace, const char *includer, const char *operand,
                       const char *path, const char *text)
{
    *list_add(&trace->headers) = (struct header){
        PROGRAM,
        g_strdup(includer),
        g_strdup(operand),
        g_strdup(path),
        g_bytes_new(text, strlen(text)),
    };
}

TEST(tokens_leave_out_comments_and_layout)
{
    assert_int_equal(count_tokens("a <<= 1e-6f; /* b */ // c \\\n d\n\"x;\\\"\" p->q"), 8);

    SCOPED(token_list) tokens = tokenize("#define A \\\n 1\nint # b");
    assert_int_equal(token_list_directive_end(&tokens, 0), 4);
    assert_int_equal(tokens.items[4].line, 3);
    assert_false(tokens.items[5].starts_directive);
}

TEST(headers_take_the_place_of_their_lines)
{
    AUTO(trace) trace =
        trace_with_source("/*\n#include \"a.h\"\n*/\n# include PATH( a.h ) // why\nint last;\n");
    add_header(trace, NULL, "\"a.h\"", "wrong.h", "int wrong;");
    add_header(trace, NULL, "PATH(a.h)", "a.h", "#pragma once\n#include <b.h>\nint a;");
    add_header(trace, "a.h", "<b.h>", "b.h", "#include \"a.h\"\nint b;\n");
    add_header(trace, "b.h", "\"a.h\"", "a.h", "#pragma once\n#include <b.h>\nint a;");

    SCOPED(source) source = program_source(trace, PROGRAM);
    assert_null(strstr(source.text, "wrong"));
    assert_contains(source.text, "#ifndef ONCE_");

    g_autoptr(GString) origins = g_string_new(NULL);
    for (int line = 1; line < 20; line++) {
        g_autofree char *text = source_line(&source, line);
        const char *path;
        int origin = source_origin(&source, line, &path);
        if (text && g_str_has_prefix(text, "int"))
            g_string_append_printf(origins, "%s %s:%d ", text, path ? path : "main", origin);
    }
    assert_string_equal(origins->str, "int b; b.h:2 int a; a.h:3 int last; main:5 ");
}

TEST(line_directives_give_the_users_file_and_line)
{
    AUTO(trace) trace = trace_with_source("int a;\n#line 1 \"dir/tone.cl\"\nint b;\n"
                                          "#include \"a.h\"\nint d;\n#if 0\n#line 70\n#endif\n"
                                          "int e;\n# 40 \"other.cl\" 2\nint f;\n#line 7\nint g;\n");
    add_header(trace, NULL, "\"a.h\"", "a.h", "#line 20\nint c;");
    SCOPED(source) source = program_source(trace, PROGRAM);

    g_autoptr(GString) places = g_string_new(NULL);
    for (int line = 1; line < 20; line++) {
        g_autofree char *text = source_line(&source, line);
        g_autofree char *place = source_place(&source, line);
        if (text && g_str_has_prefix(text, "int"))
            g_string_append_printf(places, "%s %s. ", text, place);
    }
    assert_string_equal(places->str, "int a; line 1. int b; line 1 of tone.cl. "
                                     "int c; line 20 of a.h. int d; line 3 of tone.cl. "
                                     "int e; line 7 of tone.cl. int f; line 40 of other.cl. "
                                     "int g; line 7 of other.cl. ");
    assert_null(strstr(source.text, "tone.cl"));
}

TEST(a_digest_follows_the_tokens_of_the_first_definition)
{
    const char *source = "void add(int);\nvoid f() { add(1); }\n"
                         "void add(int n) __attribute__((x)) { /* why */ n++; }\nvoid add() {}";
    g_autofree char *digest = definition_digest(source, "add");
    g_autofree char *expected = id_from_text("add ( int n ) __attribute__ ( ( x ) ) { n ++ ;");
    assert_string_equal(digest, expected);
    assert_int_equal(definition_line(source, "add"), 3);
    assert_null(definition_digest(source, "other"));
}

static void assert_number(const char *type_name, const void *element, const char *expected)
{
    struct number_type type;
    assert_true(number_type_named(type_name, &type));
    g_autofree char *text = number_text(&type, element);
    assert_string_equal(text, expected);
}

TEST(numbers_read_as_they_were_written)
{
    assert_number("float", &(float){0.1f}, "0.1");
    assert_number("float", &(float){16777215}, "16777215");
    assert_number("double", &(double){1e300}, "1e+300");
    assert_number("half", &(uint16_t){0xc100}, "-2.5");
    assert_number("short", &(int16_t){-2}, "-2");
    assert_number("uint", &(int32_t){-1}, "4294967295");
}

TEST(text_cannot_steer_a_terminal)
{
    g_autofree char *text = plain_text("a\033[2J\xff\r\n\xc3\xa9\xe2\x80\xae");
    g_autofree char *line = plain_line("a\nb");
    assert_string_equal(text, "a\\x1b[2J\\xff\n\xc3\xa9\\xe2\\x80\\xae");
    assert_string_equal(line, "a\\x0ab");
}

TEST(a_guarded_header_is_copied_again_only_where_it_may_have_been_passed_over)
{
    AUTO(trace) trace = trace_with_source("#if A\n#include <a.h>\n#else\n#include <a.h>\n#endif\n"
                                          "#include <b.h>\n#include <a.h>\n#include <b.h>\n"
                                          "#include <c.h>\n#include <c.h>\n");
    add_header(trace, NULL, "<a.h>", "a.h", "#pragma once\nint a;");
    add_header(trace, "b.h", "<a.h>", "a.h", "#pragma once\nint a;");
    add_header(trace, NULL, "<b.h>", "b.h",
               "#ifndef B\n#define B\n#include <a.h>\nint b;\n#endif\n");
    add_header(trace, NULL, "<c.h>", "c.h", "#ifndef C\n#define C\n#else\nint c;\n#endif\n");

    SCOPED(source) source = program_source(trace, PROGRAM);
    g_autoptr(GString) copied = g_string_new(NULL);
    for (const char *at = source.text; (at = strstr(at, "int ")); at++)
        g_string_append_c(copied, at[strlen("int ")]);
    assert_string_equal(copied->str, "aaabcc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_leave_out_comments_and_layout),
        cmocka_unit_test(headers_take_the_place_of_their_lines),
        cmocka_unit_test(a_guarded_header_is_copied_again_only_where_it_may_have_been_passed_over),
        cmocka_unit_test(line_directives_give_the_users_file_and_line),
        cmocka_unit_test(a_digest_follows_the_tokens_of_the_first_definition),
        cmocka_unit_test(numbers_read_as_they_were_written),
        cmocka_unit_test(text_cannot_steer_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
