/* When two faults are the same, and how a symptom is stored. */
#include "tests/unit/unit.h"

#include <signal.h>

#include "core/report/fault_text.h"
#include "core/report/signature.h"

static bool same(const struct fault *expected, const struct fault *seen)
{
    return fault_same(expected, seen, AGREE_ACROSS_DEVICES);
}

static const struct fault failed = {.kind = FAULT_FAILED_CALL,
                                    .signal = SIGABRT,
                                    .place = PLACE_CALL,
                                    .call = "clFinish",
                                    .status = -36};

TEST(faults_match_by_ending_place_and_kernel)
{
    struct fault kernel = {.signal = SIGSEGV, .place = PLACE_KERNEL, .kernel = "a"};
    struct fault on_gpu = {.kind = FAULT_DEVICE, .place = PLACE_KERNEL, .kernel = "a"};
    struct fault other_kernel = {.signal = SIGSEGV, .place = PLACE_KERNEL, .kernel = "b"};
    struct fault aborted = {.signal = SIGABRT, .place = PLACE_KERNEL, .kernel = "a"};
    struct fault compiler = {.signal = SIGABRT, .place = PLACE_COMPILER, .message = "one"};
    struct fault other_assertion = {.signal = SIGABRT, .place = PLACE_COMPILER, .message = "two"};

    assert_true(same(&kernel, &on_gpu) && same(&on_gpu, &kernel));
    assert_false(same(&kernel, &other_kernel));
    assert_false(same(&kernel, &aborted));
    assert_false(same(&aborted, &compiler));
    assert_false(same(&compiler, &other_assertion));
    assert_false(same(&kernel, &(struct fault){.kind = FAULT_HANG}));
}

TEST(one_device_must_agree_in_more)
{
    struct fault read = {.signal = SIGSEGV, .place = PLACE_KERNEL, .access = ACCESS_READ};
    struct fault write = {.signal = SIGSEGV, .place = PLACE_KERNEL, .access = ACCESS_WRITE};
    assert_true(fault_same(&read, &write, AGREE_ON_ONE_DEVICE));
    assert_false(fault_same(&read, &write, AGREE_IN_EVERY_RUN));

    struct fault stuck = {.kind = FAULT_HANG, .kernel = "a"};
    struct fault elsewhere = {.kind = FAULT_HANG, .kernel = "b"};
    assert_true(same(&stuck, &elsewhere));
    assert_false(fault_same(&stuck, &elsewhere, AGREE_ON_ONE_DEVICE));
}

static bool is_shown(const struct fault *expected, struct run_ending run)
{
    return fault_is_shown(expected, &run, AGREE_ACROSS_DEVICES);
}

TEST(a_failed_call_shows_by_its_status_and_not_by_an_abort)
{
    struct fault inside = {.signal = SIGABRT, .place = PLACE_CALL, .call = "clFinish"};
    struct fault anywhere = {.signal = SIGABRT};

    assert_true(is_shown(&failed, (struct run_ending){.status = -36}));
    assert_false(is_shown(&failed, (struct run_ending){.status = -5}));
    assert_false(is_shown(&failed, (struct run_ending){0}));
    assert_false(is_shown(&failed, (struct run_ending){.fault = &anywhere}));
    assert_false(same(&failed, &inside) || same(&inside, &failed));
}

TEST(a_corrupt_heap_shows_as_an_overrun)
{
    struct fault heap = {.signal = SIGABRT, .place = PLACE_HEAP};
    struct fault write = {.signal = SIGSEGV, .place = PLACE_KERNEL};

    assert_true(is_shown(&heap, (struct run_ending){.fault = &write, .is_overrun = true}));
    assert_false(is_shown(&heap, (struct run_ending){.fault = &write}));
}

TEST(a_failed_call_is_stored_as_a_signal_with_a_place_of_its_own)
{
    AUTO_JSON json = shape_to_json(&fault_shape, &failed, SET_FIELDS);
    assert_string_equal(json_string_value(json_object_get(json, "kind")), "signal");
    assert_string_equal(json_string_value(json_object_get(json, "place")), "rejected-call");
    assert_string_equal(fault_kind_name(&failed), "signal");

    SCOPED(fault) read = {0};
    assert_ok(shape_from_json(&fault_shape, json, &read));
    assert_int_equal(read.kind, FAULT_FAILED_CALL);
    assert_int_equal(read.place, PLACE_CALL);
}

TEST(a_failed_call_keeps_its_key_and_its_words)
{
    SCOPED(signature) signature = report_signature(&(struct report){.fault = failed});
    assert_string_equal(
        signature.key,
        "1|SIGABRT|host|rejected-call|||clFinish|-36|\tplace=application|\tcall=clFinish");
    assert_string_equal(signature.title, "SIGABRT after CL_INVALID_COMMAND_QUEUE from clFinish");

    g_autofree char *place = fault_place_text(&failed, API_OPENCL);
    assert_contains(place, "gave up after clFinish returned CL_INVALID_COMMAND_QUEUE (-36).");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_match_by_ending_place_and_kernel),
        cmocka_unit_test(one_device_must_agree_in_more),
        cmocka_unit_test(a_failed_call_shows_by_its_status_and_not_by_an_abort),
        cmocka_unit_test(a_corrupt_heap_shows_as_an_overrun),
        cmocka_unit_test(a_failed_call_is_stored_as_a_signal_with_a_place_of_its_own),
        cmocka_unit_test(a_failed_call_keeps_its_key_and_its_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
