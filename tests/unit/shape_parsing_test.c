#include "tests/unit/unit.h"

#include "core/base/shape_parsing.h"
#include "core/report/report.h"

enum {
    MUTANTS = 20000
};

static const char sample[] =
    "{\"id\":\"a\",\"time\":5,\"origin\":\"pasted\",\"later\":{\"id\":[{\"x\":[]},1.5]},"
    "\"application\":{\"name\":\"\\u00e9\\n\",\"version\":null,"
    "\"annotations\":[{\"name\":\"k\",\"value\":\"v\"},{}]},"
    "\"fault\":{\"signal\":11,\"has_address\":true,\"address\":\"0xff\",\"place\":\"rejected-"
    "call\"},"
    "\"threads\":[{\"frames\":[{\"line\":3},{\"function\":\"f\"}]}],\"notes\":[\"x\",\"y\"]}";

static char *text_of(const struct report *report)
{
    AUTO_JSON json = shape_to_json(&report_shape, report, EVERY_FIELD);
    return json_dumps(json, JSON_COMPACT);
}

/* Gives whether both took it. */
static bool readers_agree(const char *text)
{
    AUTO(report) direct = g_new0(struct report, 1);
    AUTO(report) by_tree = g_new0(struct report, 1);
    AUTO_JSON tree = NULL;
    AUTO(error) direct_error = shape_parse(&report_shape, text, strlen(text), direct);
    AUTO(error) tree_error = json_parse(text, strlen(text), &tree);
    if (!tree_error)
        tree_error = shape_from_json(&report_shape, tree, by_tree);
    if (!direct_error != !tree_error)
        fail_msg("%s: %s", (direct_error ?: tree_error)->message, text);

    g_autofree char *got = text_of(direct);
    g_autofree char *expected = text_of(by_tree);
    assert_string_equal(got, expected);
    return !direct_error;
}

TEST(any_text_is_read_as_its_tree_would_be)
{
    static const char *const pieces[] = {
        "",     "[",     "]",    "{",   "}",       ",",       ":",           "\"",
        "null", "false", "-1",   "0.5", "[]",      "{}",      "[[]]",        "[null]",
        "[{}]", "\"\"",  "\xff", "1e9", "\"0x1\"", "[\"s\"]", "99999999999",
    };
    assert_true(readers_agree(sample));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int taken = 0;
    for (int i = 0; i < MUTANTS; i++) {
        g_autoptr(GString) text = g_string_new(sample);
        int at = g_rand_int_range(random, 0, (int)text->len);
        g_string_erase(text, at, (gssize)strcspn(text->str + at, i % 2 ? ",}" : ":\"[]"));
        g_string_insert(text, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        taken += readers_agree(text->str);
    }
    assert_in_range(taken, MUTANTS / 10, MUTANTS - MUTANTS / 10);
}

TEST(odd_texts_are_too)
{
    assert_true(readers_agree("{\"notes\":[\"a\"],\"id\":\"b\",\"notes\":[\"c\"],\"id\":null}"));
    assert_false(readers_agree("{\"id\":\"a\\u0000b\"}"));
    assert_false(readers_agree("{} {}"));
    assert_false(readers_agree("[]"));
    assert_false(readers_agree(""));
}

TEST(a_refusal_names_the_field)
{
    const char *text = "{\"threads\":[{\"frames\":[{\"line\":\"x\"}]}]}";
    AUTO(report) report = g_new0(struct report, 1);
    assert_fails(shape_parse(&report_shape, text, strlen(text), report), "threads: frames: line: ");
}

TEST(only_the_outermost_object_is_peeked_at)
{
    const char *text = "{\"a\":{\"format\":1},\"b\":[2],\"format\":3,";
    assert_int_equal(json_peek_integer(text, strlen(text), "format"), 3);
    assert_int_equal(json_peek_integer(text, strlen(text), "b"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_is_read_as_its_tree_would_be),
        cmocka_unit_test(odd_texts_are_too),
        cmocka_unit_test(a_refusal_names_the_field),
        cmocka_unit_test(only_the_outermost_object_is_peeked_at),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
