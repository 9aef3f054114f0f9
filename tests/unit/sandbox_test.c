#include "tests/unit/unit.h"

#include <signal.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "process/obstacles.h"
#include "process/sandbox.h"

struct run {
    bool trusted;
    double time_limit;
    const atomic_bool *cancel;
    const int *descriptor;
    const char *readable;
    uint64_t stack_limit;
};

static struct error *shell(const char *script, struct run run, struct sandbox_result *result)
{
    AUTO(scratch) scratch = NULL;
    TRY(scratch_new(&scratch));
    SCOPED(sandbox_job) job = {
        .folder = scratch->path,
        .trusted = run.trusted,
        .time_limit = run.time_limit,
        .cancel = run.cancel,
        .stack_limit = run.stack_limit,
        .descriptors = run.descriptor,
        .descriptor_count = run.descriptor ? 1 : 0,
    };
    if (run.readable)
        string_list_add(&job.readable, "%s", run.readable);
    string_list_add(&job.command, "/bin/sh");
    string_list_add(&job.command, "-c");
    string_list_add(&job.command, "%s", script);
    return sandbox_run(&job, result);
}

static void assert_prints(const char *script, struct run run, const char *expected)
{
    SCOPED(sandbox_result) result = {0};
    assert_ok(shell(script, run, &result));
    assert_string_equal(result.output, expected);
}

TEST(endings_are_told_alike_inside_and_outside)
{
    for (int trusted = 0; trusted <= 1; trusted++) {
        SCOPED(sandbox_result) exited = {0};
        assert_ok(
            shell("echo out; echo err >&2; exit 3", (struct run){.trusted = trusted}, &exited));
        assert_int_equal(exited.status, 3);
        assert_string_equal(exited.output, "out\nerr\n");

        SCOPED(sandbox_result) crashed = {0};
        assert_ok(shell("kill -SEGV $$", (struct run){.trusted = trusted}, &crashed));
        assert_int_equal(crashed.signal, SIGSEGV);
    }
}

TEST(it_has_its_own_network_and_none_of_our_settings)
{
    g_setenv("CRASHTOOL_TOKEN", "private", TRUE);
    g_autofree char *ours = g_file_read_link("/proc/self/ns/net", NULL);
    g_autofree char *script = g_strdup_printf(
        "readlink /proc/self/ns/net | grep -cvF '%s'; echo \"[$CRASHTOOL_TOKEN]\"", ours);
    assert_prints(script, (struct run){0}, "1\n[]\n");
}

TEST(a_shown_folder_is_read_only_and_hides_the_database)
{
    AUTO(scratch) shown = NULL;
    assert_ok(scratch_new(&shown));
    g_autofree char *home = g_build_filename(shown->path, "home", NULL);
    g_autofree char *database = g_build_filename(home, "crashtool.db", NULL);
    assert_ok(folder_make(home));
    assert_ok(file_write(database, "x", 1));
    g_setenv("CRASHTOOL_HOME", home, TRUE);

    g_autofree char *script = g_strdup_printf("cd %s; touch new 2>/dev/null; find .", shown->path);
    assert_prints(script, (struct run){.readable = shown->path}, ".\n./home\n");

    g_autofree char *filling =
        g_strdup_printf("exec 2>/dev/null; head -c 1000000 /dev/zero >%s/big || echo full", home);
    assert_prints(filling, (struct run){.readable = shown->path}, "full\n");
}

/* The pipe ends only when the last process that holds it has. */
TEST(no_child_is_left_behind)
{
    for (int trusted = 0; trusted <= 1; trusted++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        AUTO_FD reader = ends[0];
        struct run run = {.trusted = trusted, .descriptor = &ends[1]};
        assert_prints("(sleep 100; echo survived >&3) & echo started", run, "started\n");
        close(ends[1]);

        char byte;
        assert_int_equal(read(reader, &byte, 1), 0);
    }
}

TEST(time_and_output_are_limited)
{
    SCOPED(sandbox_result) slow = {0};
    assert_ok(shell("sleep 100", (struct run){.time_limit = 0.1}, &slow));
    assert_true(slow.timed_out);

    SCOPED(sandbox_result) loud = {0};
    assert_ok(shell("echo first; yes | head -c 20000000; echo last", (struct run){0}, &loud));
    assert_in_range(strlen(loud.output ?: ""), 1 << 20, 4 << 20);
    assert_true(g_str_has_prefix(loud.output, "first\n") &&
                g_str_has_suffix(loud.output, "last\n"));
}

TEST(memory_and_files_are_limited)
{
    assert_prints("ulimit -H -f | grep -c unlimited", (struct run){0}, "0\n");
    if (SANDBOX_LIMITS_DATA)
        assert_prints("ulimit -H -d | grep -c unlimited", (struct run){0}, "0\n");
}

/* A report could otherwise make its exported program fault before that begins. */
TEST(only_a_real_stack_limit_is_taken)
{
    assert_prints("ulimit -s", (struct run){.stack_limit = 2 << 20}, "2048\n");
    assert_prints("echo ran", (struct run){.stack_limit = 1}, "ran\n");
}

TEST(processes_are_limited)
{
    SCOPED(sandbox_result) result = {0};
    assert_fails(shell("for i in $(seq 1100); do sleep 100 & done; wait",
                       (struct run){.time_limit = 90}, &result),
                 "limit on processes");
}

TEST(it_can_be_cancelled)
{
    static const atomic_bool cancel = true;
    SCOPED(sandbox_result) result = {0};
    assert_ok(shell("sleep 100", (struct run){.cancel = &cancel}, &result));
    assert_true(result.cancelled);
}

static void assert_obstacle(const char *complaint, const char *setting, const char *value,
                            const char *remedy)
{
    AUTO(scratch) settings = NULL;
    assert_ok(scratch_new(&settings));
    g_autofree char *path = g_build_filename(settings->path, setting, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents(path, value, -1, NULL));
    assert_contains(obstacle_of(complaint, settings->path).remedy, remedy);
}

TEST(each_obstacle_has_its_own_remedy)
{
    const char *apparmor = "kernel/apparmor_restrict_unprivileged_userns";
    const char *no_map = "bwrap: setting up uid map: Permission denied";
    assert_obstacle(no_map, apparmor, "1\n", "/etc/apparmor.d/bwrap");
    assert_obstacle("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", apparmor, "1\n",
                    "/etc/apparmor.d/bwrap");
    assert_obstacle(no_map, apparmor, "0\n", "container");
    assert_obstacle("bwrap: Unknown option --size", apparmor, "1\n", "0.7 or later");
    assert_obstacle("bwrap: No permissions to creating new namespace, likely because",
                    "kernel/unprivileged_userns_clone", "0\n", "userns_clone=1");
    assert_obstacle("bwrap: Can't mount proc on /newroot/proc", apparmor, "0\n", "systempaths");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endings_are_told_alike_inside_and_outside),
        cmocka_unit_test(it_has_its_own_network_and_none_of_our_settings),
        cmocka_unit_test(a_shown_folder_is_read_only_and_hides_the_database),
        cmocka_unit_test(no_child_is_left_behind),
        cmocka_unit_test(time_and_output_are_limited),
        cmocka_unit_test(memory_and_files_are_limited),
        cmocka_unit_test(only_a_real_stack_limit_is_taken),
        cmocka_unit_test(processes_are_limited),
        cmocka_unit_test(it_can_be_cancelled),
        cmocka_unit_test(each_obstacle_has_its_own_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
