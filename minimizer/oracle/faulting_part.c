#include "minimizer/oracle/faulting_part.h"

#include "core/base/tokens.h"
#include "core/edit/ranges.h"
#include "core/edit/shrinking.h"
#include "core/model/model.h"

static const double checker_glimpse = 0.5; /* in seconds */
static const double first_patience = 3;    /* for a hang, in the replay that builds the kernel */
static const double later_patience = 0.5;

/* ---- The whole launch's numbers, written into the source */

/* For `name ( digit )` at that token. */
static char *query_at(const struct token_list *tokens, size_t at, const struct launch *launch,
                      const struct range *part)
{
    if (!token_list_has(tokens, at + 1, "(") || !token_list_has(tokens, at + 3, ")"))
        return NULL;

    const struct token *digit = &tokens->items[at + 2];
    g_autofree char *name = token_list_join(tokens, at, at + 1, "");
    if (digit->length != 1 || !g_ascii_isdigit(*digit->text))
        return NULL;
    return call_shrinking(launch->call)->whole_range_query(launch, part, name, *digit->text - '0');
}

static void write_whole_range(struct trace *trace, uint32_t program, const struct launch *launch,
                              const struct range *part)
{
    SCOPED(source) source = program_source(trace, program);
    SCOPED(token_list) tokens = tokenize(source.text);
    g_autoptr(GString) text = g_string_new(NULL);

    const char *rest = source.text;
    for (size_t at = 0; at < tokens.count; at++) {
        g_autofree char *query = query_at(&tokens, at, launch, part);
        if (!query)
            continue;

        g_string_append_len(text, rest, tokens.items[at].text - rest);
        g_string_append(text, query);
        rest = tokens.items[at + 3].text + 1;
    }

    if (rest != source.text)
        program_set_source(trace, program, g_string_append(text, rest)->str);
}

/* `part` may be NULL, for a trace that is yet to be given any. */
static struct trace *trace_for_part(const struct trace *isolated, const struct launch *launch,
                                    const struct range *part)
{
    struct trace *trace = trace_copy(isolated);
    SCOPED(program_list) programs = trace_source_programs(isolated);
    FOR_EACH (program, programs)
        write_whole_range(trace, *program, launch, part);

    if (part)
        trace_set_range(trace, launch, part);
    return trace;
}

/* ---- Searching for the work-item */

struct search {
    const struct testbed *testbed;
    const struct launch *launch;
    struct trace *trace;
    struct replay_options options;
};

static bool range_faults(void *context, const struct range *range)
{
    struct search *search = context;
    trace_set_range(search->trace, search->launch, range);
    SCOPED(replay_result) result =
        testbed_replay(search->testbed, TARGET_WARM, search->trace, &search->options, 0);

    if (search->options.expects_hang)
        search->options.final_hang_timeout = later_patience;
    return result.ending == ENDING_FAULT &&
           (result.fault.kind == FAULT_HANG) == search->options.expects_hang;
}

static bool find_on_device(const struct testbed *testbed, const struct report *report,
                           const struct trace *isolated, const struct launch *launch,
                           uint64_t *work_item)
{
    /* Many faults in a row are no thing to do to a GPU. */
    if (!device_is_processor(&testbed->device))
        return false;

    AUTO(trace) trace = trace_for_part(isolated, launch, NULL);
    struct search search = {testbed, launch, trace, replay_options_for(report)};
    search.options.guard_buffers = search.options.skip_stack = true;
    search.options.final_hang_timeout = search.options.expects_hang ? first_patience : 0;

    struct range range = launch_group_around(launch, launch->offset);
    if (!range_faults(&search, &range)) {
        memcpy(range.global, launch->global, sizeof range.global);
        if (!range_halve(&range, launch->dimensions, 1, range_faults, &search))
            return false;
    }

    memcpy(work_item, range.offset, sizeof range.offset);
    return true;
}

static bool find_work_item(const struct testbed *testbed, const struct report *report,
                           const struct trace *isolated, const struct launch *launch,
                           uint64_t *work_item)
{
    if (!testbed->checker || report->fault.place != PLACE_KERNEL ||
        !fault_ends_replay(&report->fault))
        return false;

    struct replay_options options = replay_options_for(report);
    options.hang_timeout = checker_glimpse;
    options.skip_stack = options.lifts_limits = true;
    SCOPED(replay_result) checked = testbed_replay(testbed, TARGET_CHECKER, isolated, &options, 0);
    return checked.fault.kind == FAULT_HANG &&
           find_on_device(testbed, report, isolated, launch, work_item);
}

struct trace *faulting_part(const struct testbed *testbed, const struct report *report,
                            const struct trace *isolated, struct item_id item)
{
    AUTO(model) model = model_new(isolated);
    SCOPED(launch) launch = {0};
    if (report->fault.kind == FAULT_MISMATCH ||
        !model_launch(model, trace_call(isolated, report->fault.call_number), &launch) ||
        !launch_can_split(&launch))
        return NULL;

    struct range first = launch_group_around(&launch, launch.offset);
    if (memcmp(first.global, launch.global, launch.dimensions * sizeof *first.global) == 0)
        return NULL;

    uint64_t work_item[MAX_DIMENSIONS] = {item.x, item.y, item.z};
    if (!item.dimensions && !find_work_item(testbed, report, isolated, &launch, work_item))
        return NULL;

    struct range part = launch_group_around(&launch, work_item);
    return trace_for_part(isolated, &launch, &part);
}
