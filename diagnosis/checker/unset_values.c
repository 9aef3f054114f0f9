#include "diagnosis/checker/unset_values.h"

#include "diagnosis/checker/filled_memory.h"
#include "runner/apis/checker.h"

struct filling {
    uint8_t buffer_byte;
    uint8_t local_byte; /* another, so that a copy from there shows in an unwritten buffer */
};

/* As integers and as floats these are zero, large, and far below zero. */
static const struct filling fillings[] = {{0, 0}, {0x55, 0x53}, {0xd5, 0xd3}};

static bool is_open_question(const struct checker_finding *finding)
{
    return finding->kind == FINDING_UNINITIALIZED && !finding->is_false_alarm;
}

static struct replay_result replay_filled(const struct retrial *test,
                                          const struct fillable_launch *fillable,
                                          const struct filling *filling)
{
    const struct api_checker *checker = api_checkers[test->checker->api];
    const struct call *launch = fillable->launch->call;
    SCOPED(id_list) memory = model_device_memory(fillable->model, launch);
    struct snapshot_request request = {.number = launch->began, .outputs = memory};

    struct replay_options options = test->options;
    options.checks_races = false;
    options.checks_uninitialized = filling->buffer_byte == 0;
    options.build_options =
        filling->buffer_byte ? checker->pattern_option : checker->zeroing_option;
    options.snapshots = (struct snapshot_request_list){&request, 1};

    AUTO(trace) trace =
        trace_with_filled_memory(fillable, filling->buffer_byte, filling->local_byte);
    return test->replay(test->context, trace, &options);
}

/* In an unwritten buffer, what the launch leaves alone still differs. */
static bool bytes_differ(GBytes *zeroed, GBytes *filled, uint8_t untouched)
{
    size_t size = 0;
    const uint8_t *first = g_bytes_get_data(zeroed, &size);
    const uint8_t *second = g_bytes_get_data(filled, NULL);
    for (size_t i = 0; i < MIN(size, g_bytes_get_size(filled)); i++) {
        if (first[i] != second[i] && (first[i] != 0 || second[i] != untouched))
            return true;
    }
    return false;
}

static size_t count_bad_accesses(const struct replay_result *result)
{
    size_t count = 0;
    FOR_EACH (finding, result->checker_findings)
        count += finding->kind == FINDING_INVALID_READ || finding->kind == FINDING_INVALID_WRITE;
    return count;
}

static bool results_differ(const struct fillable_launch *fillable,
                           const struct replay_result *zeroed, const struct replay_result *filled,
                           const struct filling *filling)
{
    uint64_t number = fillable->launch->call->began;
    const struct call_snapshot *first = replay_snapshot(zeroed, number);
    const struct call_snapshot *second = replay_snapshot(filled, number);
    if (filled->ending == ENDING_FAULT ||
        (count_bad_accesses(filled) && !count_bad_accesses(zeroed)))
        return true;
    if (!first || !second)
        return false;

    FOR_EACH (contents, first->after) {
        GBytes *other = contents_of(&second->after, contents->object);
        uint8_t untouched =
            id_list_has(&fillable->unwritten, contents->object) ? filling->buffer_byte : 0;
        if (other && bytes_differ(contents->bytes, other, untouched))
            return true;
    }
    return false;
}

static bool decides_result(const struct retrial *test, const struct fillable_launch *fillable,
                           const struct replay_result *zeroed)
{
    for (size_t i = 1; i < G_N_ELEMENTS(fillings); i++) {
        SCOPED(replay_result) filled = replay_filled(test, fillable, &fillings[i]);
        if (results_differ(fillable, zeroed, &filled, &fillings[i]))
            return true;
    }
    return false;
}

/* Marks those on one line, or on all for less than 0. True while any question is left. */
static bool dismiss(struct checker_finding_list *findings, int line)
{
    bool has_more = false;
    FOR_EACH (finding, *findings) {
        if (is_open_question(finding) && (line < 0 || finding->line == line))
            finding->is_false_alarm = true;
        has_more |= is_open_question(finding);
    }
    return has_more;
}

bool test_unset_values(const struct retrial *test, struct checker_finding_list *findings)
{
    bool has_question = false;
    FOR_EACH (finding, *findings)
        has_question |= is_open_question(finding);
    if (!has_question)
        return true;

    SCOPED(fillable_launch) fillable = fillable_launch_new(test->parts->model, &test->parts->launch,
                                                           test->checker, test->options.trusted);
    SCOPED(replay_result) zeroed = replay_filled(test, &fillable, &fillings[0]);
    bool is_confused = false;
    FOR_EACH (finding, zeroed.checker_findings) {
        is_confused |= is_open_question(finding);
        if (is_open_question(finding))
            has_question = dismiss(findings, unfilled_line(&fillable, finding->line));
    }

    bool has_run = zeroed.ending == ENDING_FINISHED && !checker_gave_up(&zeroed.checker_findings);
    if (has_question && (!has_run || !decides_result(test, &fillable, &zeroed)))
        dismiss(findings, -1);
    return has_run && !is_confused;
}
