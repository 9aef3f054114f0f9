/* The parts of a replay that need no driver. */
#include "tests/unit/unit.h"

#include "api/opencl/replay/build_options.h"
#include "core/base/files.h"
#include "core/edit/changes.h"
#include "runner/apis/checker.h"
#include "runner/outcome.h"
#include "runner/result/result.h"
#include "runner/script/translate.h"
#include "tests/unit/random_trace.h"
#include "tests/unit/scene.h"

static void assert_kept(const char *options, const char *expected)
{
    g_autofree char *kept = build_options_keep_safe(options);
    assert_string_equal(kept, expected);
}

TEST(options_that_change_the_code_are_kept)
{
    const char *plain =
        "-cl-std=CL2.0 -D N=4 -DPATH=/a/b -DSUM=\"a - b\" -w -Werror -cl-mad-enable";
    assert_kept(plain, plain);
}

TEST(options_that_name_files_or_load_code_are_dropped)
{
    assert_kept("-I /a -I\"/b c\" -include x.h -Xclang -load -Xclang p.so -fplugin=p.so -g", "-g");
    assert_kept("@more -o out -s file.cl -mllvm -x -cl-ext=/a -Wp,-MD,out -imacros m -DA", "-DA");
    assert_kept("-DA=\"1 -include /x\" -D \"B=1 @file\" -D -include -D@file", "");
}

TEST(findings_are_parsed)
{
    SCOPED(checker_finding_list) checker_findings = api_checkers[API_OPENCL]->parse(
        "printed by a kernel\n\n"
        "Invalid read of size 4 at global memory address 0x2000000000fa0\n"
        "\tKernel: deposit\n"
        "\tEntity: Global(613,2,0) Local(37,0,0) Group(9,1,0)\n"
        "\t  %3 = load float, float addrspace(1)* %p\n"
        "\tAt line 14 (column 9) of input.cl:\n"
        "\t  mass[cell] += 1;\n"
        "\t\n" LAUNCH_MARK "41\n\n"
        "Work-group divergence detected (barrier)\n"
        "\tKernel:     ragged\n"
        "\tWork-group: (3,0,0)\n");

    assert_int_equal(checker_findings.count, 2);
    const struct checker_finding *read = &checker_findings.items[0];
    assert_int_equal(read->kind, FINDING_INVALID_READ);
    assert_string_equal(read->kernel, "deposit");
    assert_string_equal(read->space, "global");
    assert_string_equal(read->source_line, "mass[cell] += 1;");
    assert_true(read->size == 4 && read->address == 0x2000000000fa0 && read->line == 14);
    assert_true(read->work_item[0] == 613 && read->work_item[1] == 2 && read->group[0] == 9);
    assert_int_equal(read->call_number, 41);

    const struct checker_finding *divergence = &checker_findings.items[1];
    assert_int_equal(divergence->kind, FINDING_DIVERGENCE);
    assert_string_equal(divergence->kernel, "ragged");
    assert_true(divergence->group[0] == 3 && divergence->call_number == 0);
}

static void assert_flagged(const char *output, const char *expected)
{
    AUTO(report) report = report_new();
    SCOPED(replay_result) result = {.checker_findings = api_checkers[API_OPENCL]->parse(output)};
    g_autofree char *detail = NULL;
    assert_int_equal(replay_outcome(report, report->trace, &result, &detail), OUTCOME_FLAGGED);
    assert_string_equal(detail, expected);
}

TEST(an_update_out_of_bounds_is_flagged_as_a_write)
{
    assert_flagged("Invalid read of size 4 at global memory address 0x40\n"
                   "Invalid write of size 4 at global memory address 0x40\n",
                   "Invalid write of size 4");
    assert_flagged("Invalid read of size 4 at global memory address 0x40\n"
                   "Invalid write of size 4 at global memory address 0x80\n",
                   "Invalid read of size 4");
}

static void scribble(int descriptor, const struct script_header *script, GRand *random)
{
    size_t count = progress_contents_offset(script) / sizeof(uint32_t);
    g_autofree uint32_t *words = g_new0(uint32_t, count);
    for (size_t i = sizeof(struct progress) / sizeof *words; i < count; i++)
        words[i] = g_rand_boolean(random) ? g_rand_int(random) : g_rand_int(random) % 3;

    struct progress *progress = (struct progress *)words;
    progress->ending = g_rand_int(random) % (WORKER_CANCELLED + 2);
    progress->rejected_step = g_rand_int(random) % (2 * script->step_count);
    assert_int_equal(pwrite(descriptor, words, count * sizeof *words, 0), count * sizeof *words);
}

/* Neither a stranger's trace nor a worker that it took over may bring the tool down. */
TEST(any_trace_is_translated_and_any_progress_is_read)
{
    char *features[] = {"images", "svm", "fine-grained svm", "pipes", "il", "sub-devices"};
    struct device device = {
        .info = {.platform = "Oclgrind", .platform_version = "OpenCL 3.0", .type = "cpu"},
        .features = {features, G_N_ELEMENTS(features)},
    };
    SCOPED(worker_files) files = {-1, -1, -1};
    assert_ok(worker_files_open(&files));

    int replayed = 0;
    for (uint32_t seed = 1; seed <= 200; seed++) {
        AUTO(report) report = random_report(seed, 20);
        struct replay_options options = replay_options_for(report);
        options.guard_buffers = seed % 2;
        options.finish_from = seed % 3;
        options.read_before = seed % 5 ? 0 : UINT32_MAX;

        SCOPED(script_builder) builder = {0};
        assert_ok(script_translate(report->trace, &device, &options, files.script, &builder));
        if (builder.lacking)
            continue;

        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        assert_ok(worker_files_reset(&files, &builder.script.header));
        scribble(files.progress, &builder.script.header, random);

        SCOPED(replay_result) result = {.output = g_strdup("")};
        AUTO(error) error = result_read(&builder, &files, &result);
        assert_int_equal(result.calls.count, report->trace->calls.count);
        if (!error)
            replay_outcome(report, report->trace, &result, NULL);
        replayed++;
    }
    assert_in_range(replayed, 50, 200);
}

TEST(the_wait_for_a_hang_begins_at_the_last_launch)
{
    SCOPED(scene) scene = scene_new("kernel void work() {}");
    scene_launch(&scene, 4, 4);
    const struct call *last = scene_launch(&scene, 8, 4);
    trace_add_finish(scene.trace, last);

    struct device device = {.info = {.platform_version = "OpenCL 3.0", .type = "cpu"}};
    SCOPED(worker_files) files = {-1, -1, -1};
    SCOPED(script_builder) builder = {0};
    struct replay_options options = {.expects_hang = true};
    assert_ok(worker_files_open(&files));
    assert_ok(script_translate(scene.trace, &device, &options, files.script, &builder));

    const struct script *script = &builder.script;
    uint64_t first = 0;
    for (size_t i = 0; !first && i < script->steps.count; i++)
        first = script->steps.items[i].may_hang ? script->origins.items[i].began : 0;
    assert_int_equal(first, last->began);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_that_change_the_code_are_kept),
        cmocka_unit_test(options_that_name_files_or_load_code_are_dropped),
        cmocka_unit_test(findings_are_parsed),
        cmocka_unit_test(an_update_out_of_bounds_is_flagged_as_a_write),
        cmocka_unit_test(any_trace_is_translated_and_any_progress_is_read),
        cmocka_unit_test(the_wait_for_a_hang_begins_at_the_last_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
