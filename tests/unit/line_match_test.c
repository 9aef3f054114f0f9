/* The files that a joined source came from, and the lines that then follow. */
#include "api/opencl/table/calls.h"
#include "core/model/source.h"
#include "core/trace/builder.h"
#include "source/text/line_match.h"
#include "tests/unit/unit.h"

static const char helper[] = "/* Twice. */\n"
                             "int twice(int x)\n"
                             "{\n"
                             "    return 2 * x;\n"
                             "}\n";

static const char kernel[] = "#include \"helper.h\"\n"
                             "\n"
                             "kernel void k(global TYPE *a)\n"
                             "{\n"
                             "    int i = get_global_id(0); // its own\n"
                             "    int j = twice(i);\n"
                             "    int n = SIZE;\n"
                             "    a[i] = 0;\n"
                             "    a[j] = 1;\n"
                             "    a[n] = 2;\n"
                             "    a[0] = 3;\n"
                             "    a[1] = 4;\n"
                             "    a[2] = 5;\n"
                             "}\n";

/* `files` has a path and a text in turn, up to NULL. */
static struct source source_with_files(const char *text, const char *const *files)
{
    AUTO(trace) trace = trace_new();
    uint32_t program = TRACE_APPEND(trace, clCreateProgramWithSource, {0}, value_number(1),
                                    value_list_of(value_string(text)))
                           ->result.object;
    SCOPED(code_lines) lines = code_lines_of(text);
    SCOPED(file_matches) matches = {0};
    for (; *files; files += 2) {
        SCOPED(code_lines) file = code_lines_of(files[1]);
        file_matches_add(&matches, &lines, &file, files[0]);
    }
    file_matches_apply(&matches, &lines, trace, program);
    return program_source(trace, program);
}

/* Of the line that has this text for the `nth` time, from 0. */
static void assert_place(const struct source *source, const char *text, int nth,
                         const char *expected)
{
    for (int line = 1;; line++) {
        g_autofree char *statement = source_line(source, line);
        assert_non_null(statement);
        if (strstr(statement, text) && nth-- == 0) {
            g_autofree char *place = source_place(source, line);
            assert_string_equal(place, expected);
            return;
        }
    }
}

static char *changed(const char *text, const char *from, const char *to)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, from, to, 0);
    return g_string_free(copy, FALSE);
}

TEST(lines_are_found_where_the_host_drops_adds_and_fills_in_some)
{
    g_autofree char *filled = changed(strchr(kernel, '\n') + 1, "SIZE", "64");
    g_autofree char *longer = changed(filled, "    a[j]", "added();\n\ta[ j ]");
    g_autofree char *text = g_strconcat("#define TYPE int\n", helper, longer, "int last;\n", NULL);
    SCOPED(source) source =
        source_with_files(text, (const char *[]){"k.cl", kernel, "helper.h", helper, NULL});

    assert_place(&source, "#define", 0, "line 1");
    assert_place(&source, "Twice", 0, "line 1 of helper.h");
    assert_place(&source, "2 * x", 0, "line 4 of helper.h");
    assert_place(&source, "64", 0, "line 7 of k.cl");
    assert_place(&source, "added", 0, "line 14");
    assert_place(&source, "a[ j ]", 0, "line 9 of k.cl");
    assert_place(&source, "last", 0, "line 21");
}

TEST(the_most_like_file_wins_and_may_come_twice)
{
    g_autofree char *older = changed(kernel, "a[j] = 1;\n", "");
    g_autofree char *text = g_strconcat(kernel, "#undef TYPE\n", kernel, NULL);
    SCOPED(source) source =
        source_with_files(text, (const char *[]){"old.cl", older, "k.cl", kernel, NULL});
    assert_place(&source, "a[n]", 0, "line 10 of k.cl");
    assert_place(&source, "a[n]", 1, "line 10 of k.cl");
}

TEST(a_file_that_only_shares_some_lines_is_not_taken)
{
    g_autofree char *other = changed(kernel, "] = ", "] += ");
    SCOPED(source) source = source_with_files(kernel, (const char *[]){"other.cl", other, NULL});
    assert_place(&source, "twice(i)", 0, "line 6");
}

TEST(a_line_directive_goes_before_a_file_that_was_found)
{
    g_autofree char *text = g_strconcat("#line 101 \"given.cl\"\n", kernel, NULL);
    SCOPED(source) source = source_with_files(text, (const char *[]){"k.cl", kernel, NULL});
    assert_place(&source, "a[n]", 0, "line 110 of given.cl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_found_where_the_host_drops_adds_and_fills_in_some),
        cmocka_unit_test(the_most_like_file_wins_and_may_come_twice),
        cmocka_unit_test(a_file_that_only_shares_some_lines_is_not_taken),
        cmocka_unit_test(a_line_directive_goes_before_a_file_that_was_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
