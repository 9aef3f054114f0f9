#include "compare/mismatch_report.h"

#include <inttypes.h>

#include "compare/runs.h"
#include "compare/tolerance.h"
#include "core/base/definitions.h"
#include "diagnosis/checker/launch_check.h"
#include "diagnosis/checker/launch_parts.h"

enum {
    MOST_ITEMS_IN_TIE = 1 << 17 /* for which the checker is asked to decide one */
};

/* What one party says. */
struct vote {
    const struct party *party;
    GBytes *numbers; /* as they are compared; NULL where it has none */
    size_t side;     /* the first party that says the same */
};

struct poll {
    struct batch *batch;
    const struct compared_launch *launch;
    const struct argument_numbers *numbers;
    struct difference difference; /* the first of any party's */
    LIST_OF(struct vote) votes;
    struct trace *alone;
};

static void poll_clear(struct poll *poll)
{
    FOR_EACH (vote, poll->votes)
        g_bytes_unref(vote->numbers);
    g_free(poll->votes.items);
    trace_free(poll->alone);
}

static const void *number_of(const struct poll *poll, const struct vote *vote)
{
    return (const char *)g_bytes_get_data(vote->numbers, NULL) +
           offset_of(poll->numbers, poll->difference.first);
}

/* ---- Who says what */

static struct difference first_of(const struct difference *differences, size_t count)
{
    struct difference first = {0};
    bool is_sensitive = false;
    for (size_t i = 0; i < count; i++) {
        is_sensitive |= differences[i].is_sensitive;
        if (differences[i].count > 0 && (first.count == 0 || differences[i].first < first.first))
            first = differences[i];
    }
    first.is_sensitive = is_sensitive;
    return first;
}

static size_t side_of(const struct poll *poll, size_t index)
{
    const struct column *column = column_of(poll->numbers, poll->difference.first);
    const struct vote *votes = poll->votes.items;
    for (size_t i = 0; i < index; i++) {
        if (votes[i].numbers && numbers_agree(&column->type, number_of(poll, &votes[i]),
                                              number_of(poll, &votes[index]), column->tolerance))
            return votes[i].side;
    }
    return index;
}

static void collect_votes(struct poll *poll, const struct difference *differences)
{
    const struct session *session = poll->batch->session;
    for (size_t i = 0; i < session->parties.count; i++) {
        g_autoptr(GBytes) own = party_numbers(poll->batch, poll->launch, poll->numbers, i);
        struct vote *vote = list_add(&poll->votes);
        vote->party = &session->parties.items[i];
        vote->numbers = own && poll->difference.is_unordered ? numbers_sorted(poll->numbers, own)
                                                             : g_steal_pointer(&own);
        if (differences[i].count > 0)
            vote->side = side_of(poll, i);

        /* Where it did not get to that number, the reference's has stood in. */
        if (differences[i].count == 0 && poll->launch->results[i].extent == EXTENT_SOME_GROUPS)
            g_clear_pointer(&vote->numbers, g_bytes_unref);
    }
}

static const struct device_info *info_of(const struct poll *poll, const struct vote *vote)
{
    return vote->party->device ? &vote->party->device->info
                               : &poll->batch->session->request->report->device;
}

/* Versions of one driver share their bugs, so they count once. */
static size_t count_drivers(const struct poll *poll, size_t side)
{
    SCOPED(string_list) drivers = {0};
    FOR_EACH (vote, poll->votes) {
        const char *driver = driver_name(info_of(poll, vote)) ?: vote->party->name;
        if (vote->numbers && vote->side == side && !string_list_has(&drivers, driver))
            string_list_add(&drivers, "%s", driver);
    }
    return drivers.count;
}

/* Of an uninitialized value no result is right, but the checker's is the same every time. */
static bool can_be_relied_on(const struct poll *poll, const struct device *checker)
{
    AUTO(launch_checker) checking =
        launch_checker_new(checker, poll->batch->session->request->report->trusted);
    SCOPED(launch_verdict) verdict =
        check_launch(checking, poll->alone, poll->launch->launch.call->began, 0);
    return verdict.violations.count == 0 ||
           verdict.violations.items[0].violation.kind == VIOLATION_UNINITIALIZED;
}

/* What the checker leaves in the argument, where it was not among the devices; or NULL. */
static GBytes *ask_checker(const struct poll *poll, const struct device *checker)
{
    const struct compared_launch *launch = poll->launch;
    if (launch_count_items(&launch->launch) > MOST_ITEMS_IN_TIE)
        return NULL;

    g_autofree bool *is_chosen = g_new0(bool, poll->batch->launches.count);
    g_autofree struct results *results = g_new0(struct results, poll->batch->launches.count);
    size_t index = launch - poll->batch->launches.items;
    is_chosen[index] = true;
    struct launch_run run = {poll->batch->session->trace, checker, .is_chosen = is_chosen};
    g_free(batch_run(poll->batch, &run, results));

    SCOPED(contents_list) after = results[index].after;
    g_autoptr(GBytes) own = numbers_in(poll->numbers, contents_of(&after, poll->numbers->whole));
    return own && poll->difference.is_unordered ? numbers_sorted(poll->numbers, own)
                                                : g_steal_pointer(&own);
}

static bool is_on_checker(const struct vote *vote)
{
    return vote->party->device && device_is_checker(vote->party->device);
}

/* NULL where the checker has no say, or is alone in what it says. */
static const struct vote *vote_like_checkers(const struct poll *poll)
{
    const struct device *checker = poll->batch->session->request->checker;
    if (!checker || !can_be_relied_on(poll, checker))
        return NULL;

    FOR_EACH (vote, poll->votes) {
        if (vote->numbers && is_on_checker(vote))
            return vote;
    }

    g_autoptr(GBytes) numbers = ask_checker(poll, checker);
    const struct column *column = column_of(poll->numbers, poll->difference.first);
    FOR_EACH (vote, poll->votes) {
        if (numbers && vote->numbers &&
            numbers_agree(&column->type, number_of(poll, vote),
                          number_of(poll, &(struct vote){.numbers = numbers}), column->tolerance))
            return vote;
    }
    return NULL;
}

/* Between equal sides the checker decides, and else the first real driver. */
static const struct vote *expected_vote(const struct poll *poll)
{
    const struct vote *best = NULL;
    size_t most = 0;
    bool is_tie = false;
    FOR_EACH (vote, poll->votes) {
        bool leads_side = vote->side == (size_t)(vote - poll->votes.items);
        size_t drivers = leads_side ? count_drivers(poll, vote->side) : 0;
        if (drivers == 0 || drivers < most)
            continue;

        is_tie = drivers == most;
        if (!best || !is_tie || (is_on_checker(best) && vote->party->device))
            best = vote;
        most = drivers;
    }

    const struct vote *decided = is_tie ? vote_like_checkers(poll) : NULL;
    return decided && count_drivers(poll, decided->side) == most ? decided : best;
}

/* A real driver's wrong result is of more use than the checker's or the application's. */
static const struct vote *odd_vote(const struct poll *poll, size_t expected)
{
    const struct vote *odd = NULL;
    FOR_EACH (vote, poll->votes) {
        const struct device *device = vote->party->device;
        if (!vote->numbers || vote->side == expected)
            continue;
        if (device && !device_is_checker(device))
            return vote;
        odd = odd ?: vote;
    }
    return odd;
}

/* ---- The report */

static struct match_rule rule_for(const struct poll *poll, bool is_one_number)
{
    const struct argument_numbers *numbers = poll->numbers;
    const struct column *column = column_of(numbers, poll->difference.first);
    size_t size = column->type.size;
    struct match_rule rule = {
        .type = g_strdup(column->type.name),
        .first = column->offset / size,
        .step = MAX(numbers->stride / size, 1),
        .per_element = MAX(numbers->stride / size, 1),
        .relative = column->tolerance.relative,
        .absolute = column->tolerance.absolute,
        .is_unordered = poll->difference.is_unordered,
    };

    /* The fields of a packed struct can only be told apart as bytes. */
    uint64_t offset = offset_of(numbers, poll->difference.first);
    if (numbers->stride % size != 0 || column->offset % size != 0) {
        g_free(rule.type);
        return (struct match_rule){g_strdup("uchar"), offset, 1, size,
                                   .per_element = numbers->stride};
    }

    if (is_one_number && !rule.is_unordered) {
        rule.first = offset / size;
        rule.count = 1;
    }
    return rule;
}

static struct mismatch mismatch_for(const struct poll *poll, const struct vote *expected,
                                    const struct vote *odd)
{
    const struct argument_numbers *numbers = poll->numbers;
    uint64_t n = poll->difference.first;
    const struct number_type *type = &column_of(numbers, n)->type;
    const char *name = numbers->parameter ? numbers->parameter->name : NULL;
    SCOPED(index_list) beyond = numbers_beyond_tolerance(numbers, expected->numbers, odd->numbers);

    struct mismatch mismatch = {
        .argument = numbers->index,
        .argument_name = name && *name ? g_strdup(name) : NULL,
        .element = n / numbers->columns.count,
        .member = member_name(numbers, n),
        .expected = number_text(type, number_of(poll, expected)),
        .got = number_text(type, number_of(poll, odd)),
        .differing = beyond.count,
        .rule = rule_for(poll, poll->difference.is_sensitive),
    };
    FOR_EACH (vote, poll->votes) {
        if (vote->numbers)
            *list_add(&mismatch.values) = (struct device_value){
                g_strdup(vote->party->name), driver_label(info_of(poll, vote)),
                number_text(type, number_of(poll, vote)), vote->side == expected->side};
    }
    return mismatch;
}

static void add_notes(const struct poll *poll, const struct vote *odd, struct report *report)
{
    const struct session *session = poll->batch->session;
    string_list_add(&report->notes, "The launch stands alone, with the inputs that it had on %s.",
                    session->parties.items[REFERENCE].name);
    if (poll->difference.is_unordered)
        string_list_add(&report->notes, "The kernel fills this argument in any order, so its "
                                        "elements are counted after sorting.");
    if (!odd->party->device)
        string_list_add(&report->notes,
                        "Only the application's own run differs. Its inputs may have differed too, "
                        "where it did not read them back.");
}

static struct fault fault_for(const struct poll *poll)
{
    const struct model *model = poll->batch->session->model;
    const struct launch *launch = &poll->launch->launch;
    SCOPED(source) source =
        program_source(model->trace, model_defining_unit(model, launch->program, launch->name));
    return (struct fault){
        .kind = FAULT_MISMATCH,
        .place = PLACE_KERNEL,
        .call = g_strdup(call_api(launch->call)->name),
        .kernel = g_strdup(launch->name),
        .kernel_digest = source.text ? definition_digest(source.text, launch->name) : NULL,
        .call_number = launch->call->began,
    };
}

struct report *mismatch_report_new(struct batch *batch, const struct compared_launch *launch,
                                   const struct argument_numbers *numbers,
                                   const struct difference *differences)
{
    const struct report *recorded = batch->session->request->report;
    SCOPED(poll) poll = {batch, launch, numbers,
                         first_of(differences, batch->session->parties.count),
                         .alone = batch_isolate(batch, launch)};
    if (!poll.alone)
        return NULL;

    collect_votes(&poll, differences);
    const struct vote *expected = expected_vote(&poll);
    const struct vote *odd = expected ? odd_vote(&poll, expected->side) : NULL;
    if (!odd)
        return NULL;

    struct report *report = report_new();
    report->content = recorded->content;
    report->trusted = recorded->trusted;
    report->application = application_copy(&recorded->application);
    report->host = host_copy(&recorded->host);
    report->device = device_info_copy(info_of(&poll, odd));
    report->fault = fault_for(&poll);
    report->fault.mismatch = mismatch_for(&poll, expected, odd);
    add_notes(&poll, odd, report);

    trace_free(report->trace);
    report->trace = trace_copy(poll.alone);
    trace_add_expectation(report->trace, report->fault.call_number, numbers->value,
                          expected->numbers);

    const struct stack *site = trace_site(report->trace, report_call(report));
    if (site)
        *list_add(&report->threads) = stack_copy(site);
    report_name_test(report);
    return report;
}
