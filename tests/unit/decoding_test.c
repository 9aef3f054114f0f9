#include "core/base/decoding.h"
#include "tests/unit/unit.h"

#define assert_decodes(bytes, charset, expected)                                                   \
    do {                                                                                           \
        g_autofree char *text = text_decode(bytes, sizeof(bytes) - 1, charset);                    \
        assert_string_equal(text, expected);                                                       \
    } while (0)

TEST(a_mark_decides_and_is_dropped)
{
    assert_decodes("\xef\xbb\xbf\xc3\xa9", "ISO-8859-1", "é");
    assert_decodes("\xff\xfeh\0\xe9\0", NULL, "hé");
    assert_decodes("\xfe\xff\0h\0\xe9", "UTF-8", "hé");
    assert_decodes("\xff\xfe\0\0h\0\0\0", NULL, "h");
}

TEST(a_declared_charset_is_followed_and_none_is_guessed)
{
    assert_decodes("h\xe9", "ISO-8859-1", "hé");
    assert_decodes("h\xe9", NULL, "h�");
    assert_decodes("h\xc3\xa9", "no-such-charset", "hé");
    assert_decodes("", NULL, "");
}

TEST(a_bad_byte_costs_only_itself)
{
    assert_decodes("x\xffy", "US-ASCII", "x�y");
    assert_decodes("x\0y", NULL, "x�y");
    assert_decodes("\xff\xfex\0\0\xdcy\0z", NULL, "x�y�");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mark_decides_and_is_dropped),
        cmocka_unit_test(a_declared_charset_is_followed_and_none_is_guessed),
        cmocka_unit_test(a_bad_byte_costs_only_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
