/* Address spaces, symbols, Python's tracebacks, and the settings that a report may keep. */
#include "tests/unit/unit.h"

#include <fcntl.h>

#include "core/base/files.h"
#include "core/trace/environment.h"
#include "stack/inspect.h"
#include "stack/python_stacks.h"
#include "stack/scopes.h"

TEST(mappings_of_one_file_make_one_image)
{
    SCOPED(maps) maps = maps_parse("1000-2000 r--p 00000000 08:01 7 /opt/my app/liba.so (deleted)\n"
                                   "2000-3000 r-xp 00001000 08:01 7 /opt/my app/liba.so (deleted)\n"
                                   "3000-4000 ---p 00000000 00:00 0 \n"
                                   "4000-5000 rw-p 00002000 08:01 7 /opt/my app/liba.so (deleted)\n"
                                   "5000-6000 r--p 00000000 08:01 8 /usr/share/table\n"
                                   "6000-7000 rwxp 00000000 00:00 0 \n"
                                   "no mapping at all\n7000-");

    assert_int_equal(maps.images.count, 1);
    assert_string_equal(maps_image_at(&maps, 0x4fff)->first->path, "/opt/my app/liba.so");
    assert_true(maps_image_at(&maps, 0x1000)->first->deleted);
    assert_null(maps_image_at(&maps, 0x5000));
    assert_true(maps_is_code(&maps, 0x6000));
    assert_false(maps_is_code(&maps, 0x7000));
}

TEST(names_lose_their_mangling_versions_and_suffixes)
{
    const char *rows[][2] = {
        {"_ZN4llvm11PassManager3runERNS_6ModuleE", "llvm::PassManager::run"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"load_program.constprop.0", "load_program"},
        {"_pocl_kernel_add_workgroup", "_pocl_kernel_add_workgroup"},
        {".omp_outlined..1", ".omp_outlined"},
        {"@plt", "@plt"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *name = demangle(rows[i][0]);
        assert_string_equal(name, rows[i][1]);
    }
}

/* As the recorder does. Under an emulator there is no other way to the process's memory. */
static void save_stack(struct thread_snapshot *snapshot)
{
    AUTO_FD memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    snapshot->stack_start = snapshot->registers[REGISTER_SP] & -(uint64_t)SNAPSHOT_PAGE_SIZE;
    ssize_t size =
        pread(memory, snapshot->stack, sizeof snapshot->stack, (off_t)snapshot->stack_start);
    assert_true(size > 0);
    snapshot->stack_size = size;
}

TEST(a_snapshot_alone_gives_a_backtrace)
{
    g_autofree struct thread_snapshot *snapshot = g_new0(struct thread_snapshot, 1);
    ucontext_t context = {0};
    getcontext(&context);
    thread_snapshot_take(snapshot, NULL, &context);
    save_stack(snapshot);

    AUTO(report) report = report_new();
    struct inspection_request request = {
        .process = getpid(), .snapshot = snapshot, .one_thread = true, .detail = SYMBOLS_QUICK};
    inspect_process(&request, report);

    const struct stack *stack = report_stack(report);
    assert_string_equal(stack->frames.items[0].function, "a_snapshot_alone_gives_a_backtrace");
    assert_contains(stack->frames.items[0].file, "stack_test.c");
    assert_true(stack->frames.count > 2);
    assert_non_null(report->modules.items[0].build_id);
}

TEST(a_dead_process_and_wild_registers_give_one_bare_frame)
{
    g_autofree struct thread_snapshot *snapshot = g_new(struct thread_snapshot, 1);
    memset(snapshot, 0xa5, sizeof *snapshot);

    AUTO(report) report = report_new();
    inspect_process(&(struct inspection_request){.snapshot = snapshot}, report);

    assert_int_equal(report_stack(report)->frames.count, 1);
    assert_null(report_stack(report)->frames.items[0].function);
}

TEST(python_tracebacks_are_read_by_thread)
{
    const char *text = "  File \"before any thread\", line 1 in f\n"
                       "Current thread 0x00007f00 (most recent call first):\n"
                       "  File \"/home/zo\\xeb/a, \"b\".py\", line 12 in step\n"
                       "  File \"x.py\", line ??? in <module>\n\n"
                       "Thread 0x00007f10 (most recent call first):\n"
                       "  <no Python frame>\n";
    SCOPED(python_stacks) stacks = python_stacks_parse(text);

    assert_int_equal(stacks.list.count, 2);
    const struct stack *first = &stacks.list.items[0].stack;
    assert_int_equal(first->python_frames.count, 2);
    assert_string_equal(first->python_frames.items[0].file, "/home/zoë/a, \"b\".py");
    assert_int_equal(first->python_frames.items[0].line, 12);
    assert_int_equal(stacks.list.items[1].thread, 0x7f10);
}

TEST(no_allowed_setting_names_a_path_or_loads_code)
{
    assert_true(environment_is_allowed("POCL_WORK_GROUP_METHOD", "loops"));
    assert_false(environment_is_allowed("POCL_WORK_GROUP_METHOD", "../loops"));
    assert_false(environment_is_allowed("POCL_WORK_GROUP_METHOD", "-load"));
    assert_false(environment_is_allowed("POCL_WORK_GROUP_METHOD", ""));
    assert_false(environment_is_allowed("POCL_EXTRA_BUILD_FLAGS", "x"));
    assert_false(environment_is_allowed("LD_PRELOAD", "x"));
    assert_false(environment_is_allowed(NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_of_one_file_make_one_image),
        cmocka_unit_test(names_lose_their_mangling_versions_and_suffixes),
        cmocka_unit_test(a_snapshot_alone_gives_a_backtrace),
        cmocka_unit_test(a_dead_process_and_wild_registers_give_one_bare_frame),
        cmocka_unit_test(python_tracebacks_are_read_by_thread),
        cmocka_unit_test(no_allowed_setting_names_a_path_or_loads_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
