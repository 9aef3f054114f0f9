#include "core/report/driver_message.h"
#include "tests/unit/unit.h"

static struct fault fault_of(const char *text, struct device_info *device)
{
    struct fault fault = {.message = g_strdup(text)};
    assert_true(driver_message_read(fault.message, &fault, device));
    return fault;
}

TEST(rocm_gives_the_address_and_at_times_the_access)
{
    SCOPED(device_info) device = {0};
    SCOPED(fault) fault =
        fault_of("step 3\nMemory access fault by GPU node-2 (Agent handle: 0x5a0) "
                 "on address 0x7f00d000(may not be exact address). "
                 "Reason: Write access to a read-only page.\n",
                 &device);
    assert_int_equal(fault.kind, FAULT_DEVICE);
    assert_int_equal(fault.address, 0x7f00d000);
    assert_int_equal(fault.access, ACCESS_WRITE);
    assert_string_equal(driver_name(&device), "AMD");
    assert_true(g_str_has_prefix(fault.message, "Memory") &&
                g_str_has_suffix(fault.message, "page."));

    SCOPED(fault) null =
        fault_of("Memory access fault by GPU node-1 on address (nil). Reason: Unknown.", NULL);
    assert_true(null.has_address && null.address == 0 && null.access == ACCESS_UNKNOWN);
}

TEST(only_some_errors_of_rocms_queues_are_a_kernels)
{
    SCOPED(fault) far = fault_of("Callback: Queue 0x7f00 aborting with error : "
                                 "HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION: Too far. code: 0x29",
                                 NULL);
    assert_true(far.kind == FAULT_DEVICE && !far.has_address);

    SCOPED(fault) full = fault_of("aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES", NULL);
    assert_true(full.kind == FAULT_SIGNAL && driver_message_is_abort(full.message));
}

TEST(intels_page_fault_goes_before_its_abort)
{
    static const char text[] =
        "Segmentation fault from GPU at 0xff00ffff0000, ctx_id: 1 (CCS) type: 0 (NotPresent), "
        "level: 1 (PDE), access: 0 (Read), banned: 1, aborting.\n"
        "Abort was called at 288 line in file:\n/b/compute-runtime-24.35.1/shared/drm_neo.cpp\n";
    SCOPED(device_info) device = {0};
    SCOPED(fault) fault = fault_of(text, &device);
    assert_true(fault.kind == FAULT_DEVICE && fault.access == ACCESS_READ);
    assert_int_equal(fault.address, 0xff00ffff0000);
    assert_string_equal(device.driver_version, "24.35.1");

    SCOPED(fault) plain = fault_of(strstr(text, "Abort"), NULL);
    assert_int_equal(plain.kind, FAULT_SIGNAL);
    assert_string_equal(plain.message, "Abort was called at drm_neo.cpp:288");
}

TEST(both_forms_of_a_panic_give_one_message)
{
    static const char *const texts[] = {
        "thread 'q' panicked at ../src/rusticl/core/queue.rs:40:9:\nno event\nAborted\n",
        "thread 'q' panicked at 'no event', ../src/rusticl/core/queue.rs:40:9\n",
        "thread 'q' panicked at ../src/rusticl/core/\nqueue.rs:40:9: no\nevent note: run with",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        SCOPED(fault) fault = fault_of(texts[i], NULL);
        assert_string_equal(fault.message, "Rusticl panicked at queue.rs:40: no event");
    }

    SCOPED(fault) own = fault_of("thread 'main' panicked at src/main.rs:4:5:\nno", NULL);
    assert_false(driver_message_is_abort(own.message));
}

TEST(other_words_change_nothing)
{
    struct fault fault = {0};
    assert_false(driver_message_read(NULL, &fault, NULL));
    assert_false(driver_message_read("a memory access fault, by the GPU?", &fault, NULL));
    assert_null(fault.message);
}

int main(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rocm_gives_the_address_and_at_times_the_access),
        cmocka_unit_test(only_some_errors_of_rocms_queues_are_a_kernels),
        cmocka_unit_test(intels_page_fault_goes_before_its_abort),
        cmocka_unit_test(both_forms_of_a_panic_give_one_message),
        cmocka_unit_test(other_words_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
