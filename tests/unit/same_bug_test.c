#include "api/opencl/table/calls.h"
#include "tests/unit/unit.h"

#include "core/model/program.h"
#include "minimizer/oracle/flaws.h"
#include "minimizer/oracle/loops.h"

static struct trace *trace_of(const char *source)
{
    struct trace *trace = trace_new();
    struct call *call = call_new(CALL_clCreateProgramWithSource);
    call->result = value_object(trace_add_object(trace, OBJECT_PROGRAM)->id);
    call->arguments[clCreateProgramWithSource_count] = value_number(1);
    value_append(&call->arguments[clCreateProgramWithSource_sources], value_string(source));
    trace_add_call(trace, call);
    return trace;
}

static char *key_of(const char *helper, const char *loop)
{
    g_autofree char *source =
        g_strdup_printf("int next(int x) { %s } void k() { %s }", helper, loop);
    AUTO(trace) trace = trace_of(source);
    SCOPED(string_list) keys = trace_loop_keys(trace);
    assert_int_equal(keys.count, 1);
    return g_strdup(keys.items[0]);
}

static bool is_same_loop(const char *first, const char *second)
{
    g_autofree char *first_key = key_of("", first);
    g_autofree char *second_key = key_of("", second);
    return strcmp(first_key, second_key) == 0;
}

TEST(a_loop_stays_the_same_without_what_its_end_does_not_depend_on)
{
    assert_true(is_same_loop("while (i < n) { out[i] = 1; i += s; sum++; }", "while(i<n) i += s;"));
    assert_true(is_same_loop("for (int j = 0; i; i--) { if (i) sum = i; }", "for (; i; i--);"));
    assert_true(
        is_same_loop("do { if (c) { i++; } else x = 1; } while (i);", "do if (c) i++; while (i);"));
}

TEST(a_loop_is_another_once_its_end_may_change)
{
    static const char *const pairs[][2] = {
        {"do { v.y = -v.y; } while (v.y < 0);", "do { } while (v.y < 0);"},
        {"while (i < n || i < 0) i++;", "while (i < 0) i++;"},
        {"for (; i < n; i += 2);", "for (; i < n; i += 1);"},
        {"while (i) { s = s / 2; i -= s; }", "while (i) { i -= s; }"},
        {"while (i) if (c) i--;", "while (i) i--;"},
        {"while (i) if (c) x = 1; else i--;", "while (i) if (c) i--;"},
        {"for (;;) { if (a[i]) break; ++i; }", "for (;;) { if (a[i]) break; }"},
        {"while (*p) { atomic_dec(p); }", "while (*p) { }"},
        {"while (i) { x = advance(&i); }", "while (i) { }"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (is_same_loop(pairs[i][0], pairs[i][1]))
            fail_msg("%s is taken for %s", pairs[i][1], pairs[i][0]);
    }

    g_autofree char *stepping = key_of("return x - 1;", "while (i) i = next(i);");
    g_autofree char *standing = key_of("return x;", "while (i) i = next(i);");
    assert_string_not_equal(stepping, standing);
}

TEST(only_the_named_loop_is_cut_short)
{
    AUTO(trace) trace = trace_of("void k() { while (a) do b++; while (b); }");
    SCOPED(string_list) keys = trace_loop_keys(trace);
    assert_int_equal(keys.count, 2);

    AUTO(trace) limited =
        trace_with_loops_cut_short(trace, &(struct string_list){keys.items + 1, 1});
    SCOPED(source) source = program_source(limited, 1);
    assert_contains(source.text, "while (a) do { if (");
    assert_contains(source.text, "break; b++; } while (b);");
}

TEST(loops_are_sought_in_any_piece_of_a_source)
{
    const char *whole = "void k() { for (;;) { l: do if (a) b[0]++; else { } while (c); } }";
    for (size_t length = 0; length <= strlen(whole); length++) {
        g_autofree char *piece = g_strndup(whole, length);
        AUTO(trace) trace = trace_of(piece);
        SCOPED(string_list) keys = trace_loop_keys(trace);
        AUTO(trace) limited = trace_with_loops_cut_short(trace, &keys);
        assert_in_range(keys.count, length == strlen(whole) ? 2 : 0, 2);
    }
}

TEST(a_second_overrun_or_a_race_is_a_new_flaw)
{
    AUTO(trace) trace = trace_new();
    trace_add_object(trace, OBJECT_MEM)->size = 64;
    trace_add_object(trace, OBJECT_MEM)->size = 64;
    struct checker_finding wild = {FINDING_INVALID_WRITE, .object = 1, .offset = 1 << 30};
    struct checker_finding others[] = {
        {FINDING_INVALID_READ, .object = 1, .offset = 1 << 30},
        {FINDING_INVALID_WRITE, .object = 1, .offset = 64},
        {FINDING_INVALID_WRITE, .object = 2, .offset = 1 << 30},
        {FINDING_DATA_RACE, .object = 1},
        {FINDING_UNINITIALIZED, .object = 0},
    };

    struct replay_result original = {.checker_findings = {&wild, 1}};
    SCOPED(flaw_list) flaws = flaws_of(trace, &original);
    assert_false(replay_adds_flaw(&flaws, trace, &original));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        struct checker_finding both[] = {wild, others[i]};
        assert_true(replay_adds_flaw(&flaws, trace,
                                     &(struct replay_result){.checker_findings = {both, 2}}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_stays_the_same_without_what_its_end_does_not_depend_on),
        cmocka_unit_test(a_loop_is_another_once_its_end_may_change),
        cmocka_unit_test(only_the_named_loop_is_cut_short),
        cmocka_unit_test(loops_are_sought_in_any_piece_of_a_source),
        cmocka_unit_test(a_second_overrun_or_a_race_is_a_new_flaw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
