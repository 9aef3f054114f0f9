#include "diagnosis/checker/launch_check.h"

#include "diagnosis/checker/fences.h"
#include "diagnosis/checker/unset_values.h"
#include "runner/apis/checker.h"
#include "runner/source_target.h"

#define VALUES_GAP "uninitialized values, which the checker fails to follow here"

enum {
    PATIENCE_SECONDS = 10, /* of a processor, for one run */
    FEW_ITEMS = 256,       /* are run all at once */

    /* To watch for races, the checker takes 48 bytes for each byte of every buffer. */
    CHEAP_RACE_MEMORY = 3 << 20,
    MOST_RACE_MEMORY = 24 << 20,
    SHORTENED_SIZE = 256 << 10,
};

enum mode {
    CHECKS_RACES = 1 << 0,
    CHECKS_VALUES = 1 << 1,
    CHECKS_ENDS = 1 << 2,
    MODE_COUNT = 1 << 3,
};

struct launch_checker {
    const struct device *device;
    bool trusted;
    double patience;
    struct source_target target;
    struct warm_worker *workers[MODE_COUNT]; /* as a worker starts anew for other settings */
};

/* One call of check_launch(). */
struct inspection {
    struct launch_checker *checker;
    const struct launch_parts *parts;
    unsigned mode; /* less the checks that the checker has failed at */
    struct launch_verdict verdict;
};

struct launch_checker *launch_checker_new(const struct device *device, bool trusted)
{
    struct launch_checker *checker = g_new0(struct launch_checker, 1);
    checker->device = device;
    checker->trusted = trusted;
    checker->patience = PATIENCE_SECONDS;
    checker->target = source_target_for(device, NULL, trusted);
    return checker;
}

void launch_checker_set_patience(struct launch_checker *checker, double seconds)
{
    checker->patience = seconds;
}

void launch_checker_free(struct launch_checker *checker)
{
    if (!checker)
        return;

    source_target_clear(&checker->target);
    for (int i = 0; i < MODE_COUNT; i++)
        warm_worker_free(checker->workers[i]);
    g_free(checker);
}

void launch_verdict_clear(struct launch_verdict *verdict)
{
    fault_list_clear(&verdict->violations);
    g_clear_pointer(&verdict->trace, trace_free);
    string_list_clear(&verdict->gaps);
}

static void add_gap(struct inspection *inspection, const char *gap)
{
    if (!string_list_has(&inspection->verdict.gaps, gap))
        string_list_add(&inspection->verdict.gaps, "%s", gap);
}

/* ---- One run */

static struct replay_options options_for(const struct inspection *inspection,
                                         struct launch_part part, unsigned mode)
{
    return (struct replay_options){
        .trusted = inspection->checker->trusted,
        .unoptimized = true,
        .one_thread = true,
        .lifts_limits = true,
        .checks_races = mode & CHECKS_RACES,
        .checks_uninitialized = mode & CHECKS_VALUES,
        .part = part,
        .hang_timeout = inspection->checker->patience,
        .time_limit = G_MAXINT,
        .skip_stack = true,
    };
}

static struct replay_result replay_trace(void *context, const struct trace *trace,
                                         const struct replay_options *options)
{
    struct inspection *inspection = context;
    unsigned mode = (options->checks_races ? CHECKS_RACES : 0) |
                    (options->checks_uninitialized ? CHECKS_VALUES : 0) |
                    (options->part.is_ends ? CHECKS_ENDS : 0);
    struct warm_worker **worker = &inspection->checker->workers[mode];
    if (!*worker)
        *worker = warm_worker_new(inspection->checker->device);

    struct replay_result result = {0};
    AUTO(error) error = warm_worker_replay(*worker, trace, options, &result);
    if (error)
        result = (struct replay_result){ENDING_UNSUPPORTED, .detail = g_strdup(error->message)};
    inspection->verdict.seconds += result.cpu_seconds;
    return result;
}

static struct replay_result replay(struct inspection *inspection, struct launch_part part,
                                   unsigned mode)
{
    struct replay_options options = options_for(inspection, part, mode);
    return replay_trace(inspection, inspection->parts->whole, &options);
}

static bool is_too_slow(const struct replay_result *result)
{
    return result->ending == ENDING_FAULT && result->fault.kind == FAULT_HANG;
}

static bool has_broken_down(const struct replay_result *result)
{
    return checker_gave_up(&result->checker_findings) ||
           (result->ending == ENDING_FAULT && !is_too_slow(result));
}

static bool got_through(const struct replay_result *result)
{
    return result->ending == ENDING_FINISHED && !checker_gave_up(&result->checker_findings);
}

static struct fault *find_known(const struct launch_verdict *verdict,
                                const struct violation *violation)
{
    FOR_EACH (known, verdict->violations) {
        if (violations_are_one(&known->violation, violation))
            return known;
    }
    return NULL;
}

/* Of the work-items that overrun, the first tells where the limit lies. */
static bool starts_earlier(const struct violation *violation, const struct violation *known)
{
    const struct actor *a = &violation->actor;
    const struct actor *b = &known->actor;
    return violation->kind == VIOLATION_BAD_ACCESS && (a->z != b->z   ? a->z < b->z
                                                       : a->y != b->y ? a->y < b->y
                                                                      : a->x < b->x);
}

/* `only` may be VIOLATION_NONE, for all. */
static void keep_violations(struct inspection *inspection, struct launch_part part,
                            const struct replay_result *result, enum violation_kind only)
{
    bool is_first = inspection->verdict.violations.count == 0;
    FOR_EACH (finding, result->checker_findings)
        inspection->verdict.has_uninitialized |=
            finding->kind == FINDING_UNINITIALIZED && !finding->is_false_alarm;

    SCOPED(fault_list) faults = violations_of(&inspection->parts->launch, &part, result);
    FOR_EACH (fault, faults) {
        /* A race that an earlier run has found leaves values unset in this one. */
        bool may_follow = fault->violation.kind == VIOLATION_UNINITIALIZED && !is_first;
        if ((only && fault->violation.kind != only) || may_follow)
            continue;

        struct fault *known = find_known(&inspection->verdict, &fault->violation);
        if (known && !starts_earlier(&fault->violation, &known->violation))
            continue;

        known = known ?: list_add(&inspection->verdict.violations);
        fault_clear(known);
        *known = TAKE(*fault);
    }
}

static bool would_list(const struct inspection *inspection, struct launch_part part,
                       const struct replay_result *result, enum violation_kind kind)
{
    SCOPED(fault_list) faults = violations_of(&inspection->parts->launch, &part, result);
    FOR_EACH (fault, faults) {
        if (fault->violation.kind == kind && !find_known(&inspection->verdict, &fault->violation))
            return true;
    }
    return false;
}

/* Only what would be listed is tested, as that takes further runs. */
static void test_findings(struct inspection *inspection, struct launch_part part,
                          struct replay_result *result)
{
    struct retrial retrial = {inspection->parts, inspection->checker->device,
                              options_for(inspection, part, CHECKS_RACES), replay_trace,
                              inspection};
    if (would_list(inspection, part, result, VIOLATION_DATA_RACE))
        test_fences(&retrial, &result->checker_findings);

    if (inspection->verdict.violations.count == 0 &&
        would_list(inspection, part, result, VIOLATION_UNINITIALIZED) &&
        !test_unset_values(&retrial, &result->checker_findings))
        add_gap(inspection, VALUES_GAP);
}

static void explain_failure(struct inspection *inspection, const struct replay_result *result)
{
    g_autofree char *gap = NULL;
    inspection->verdict.was_too_slow |= is_too_slow(result);
    if (is_too_slow(result))
        gap = g_strdup("the later work of groups that outlast the checker's time; see --patience");
    else if (has_broken_down(result))
        gap = g_strdup("all that needs the checker, which breaks down in this kernel");
    else
        gap = g_strdup_printf("all that needs the checker, which cannot run it (%s)",
                              result->detail ?: "for no stated reason");
    add_gap(inspection, gap);
}

/* The check that most of the findings come from, or 0. */
static unsigned loudest_check(const struct checker_finding_list *findings)
{
    size_t races = 0;
    size_t values = 0;
    FOR_EACH (finding, *findings) {
        races += finding->kind == FINDING_DATA_RACE;
        values += finding->kind == FINDING_UNINITIALIZED;
    }

    if (races + values < findings->count / 2)
        return 0;
    return races > values ? CHECKS_RACES : CHECKS_VALUES;
}

/* The check to do without in another run, or 0. The checker breaks down mostly over values. */
static unsigned find_obstacle(struct inspection *inspection, const struct replay_result *result)
{
    if (has_broken_down(result))
        return inspection->mode & CHECKS_VALUES;
    return result->checker_findings.is_cut_off
               ? inspection->mode & loudest_check(&result->checker_findings)
               : 0;
}

/* The seconds that it took, or less than 0 where the checker did not get through. */
static double run_part(struct inspection *inspection, struct launch_part part)
{
    SCOPED(replay_result) result = replay(inspection, part, inspection->mode);
    unsigned obstacle = find_obstacle(inspection, &result);
    test_findings(inspection, part, &result);
    keep_violations(inspection, part, &result, VIOLATION_NONE);
    if (obstacle) {
        inspection->mode &= ~obstacle;
        if (inspection->verdict.violations.count > 0)
            inspection->mode &= ~CHECKS_VALUES;

        double seconds = run_part(inspection, part);
        if (seconds >= 0 && inspection->verdict.violations.count == 0)
            add_gap(inspection,
                    obstacle == CHECKS_RACES
                        ? "some races, as the checker stops at its thousandth false alarm"
                        : VALUES_GAP);
        return seconds;
    }

    if (result.checker_findings.is_cut_off)
        add_gap(inspection, "further mistakes, as the checker stops after its first thousand");
    if (!got_through(&result))
        explain_failure(inspection, &result);
    return got_through(&result) ? result.cpu_seconds : -1;
}

/* ---- Races in large buffers */

/* With no buffer counting for more than `limit`. */
static uint64_t memory_of(const struct inspection *inspection, uint64_t limit)
{
    uint64_t total = 0;
    FOR_EACH (object, inspection->parts->whole->objects) {
        bool is_buffer = model_object(inspection->parts->model, object->id)->form == FORM_BUFFER;
        if (object->kind == OBJECT_MEM)
            total += MIN(object->size, is_buffer ? limit : G_MAXUINT32);
    }
    return total;
}

static bool reads_outside(const struct replay_result *result)
{
    FOR_EACH (finding, result->checker_findings) {
        if (finding->kind == FINDING_INVALID_READ)
            return true;
    }
    return result->checker_findings.is_cut_off;
}

/* The first groups mostly keep to the start of each buffer. False where they do not. */
static bool check_races_at_start(struct inspection *inspection)
{
    struct launch_part part = part_at_start(inspection->parts);
    part.buffer_limit = SHORTENED_SIZE;
    if (!part.width || memory_of(inspection, SHORTENED_SIZE) > 2 * CHEAP_RACE_MEMORY)
        return false;

    /* Where it fails, the time is lost. */
    struct replay_options options = options_for(inspection, part, CHECKS_RACES);
    options.hang_timeout /= 2;
    SCOPED(replay_result) result = replay_trace(inspection, inspection->parts->whole, &options);
    if (!(got_through(&result) || is_too_slow(&result)) || reads_outside(&result))
        return false;

    if (is_too_slow(&result))
        explain_failure(inspection, &result);
    test_findings(inspection, part, &result);
    keep_violations(inspection, part, &result, VIOLATION_DATA_RACE);
    return true;
}

/* Tells whether the runs that follow should watch for races. */
static bool settle_races(struct inspection *inspection)
{
    uint64_t memory = memory_of(inspection, G_MAXUINT32);
    if (memory <= CHEAP_RACE_MEMORY)
        return true;
    if (check_races_at_start(inspection))
        return false;

    if (memory > MOST_RACE_MEMORY)
        add_gap(inspection, "races, as its buffers are too large for the checker");
    return memory <= MOST_RACE_MEMORY;
}

/* ---- Choosing the groups */

static void check_more(struct inspection *inspection, double spare_seconds)
{
    struct launch_verdict *verdict = &inspection->verdict;
    if (memory_of(inspection, G_MAXUINT32) > CHEAP_RACE_MEMORY)
        inspection->mode &= ~CHECKS_RACES;

    if (verdict->whole_seconds <= spare_seconds) {
        if (run_part(inspection, (struct launch_part){0}) >= 0)
            verdict->items_checked = verdict->items;
        return;
    }

    struct launch_part middle = part_in_middle(inspection->parts);
    uint64_t items = middle.width * middle.height * middle.depth;
    if (middle.width && run_part(inspection, middle) >= 0)
        verdict->items_checked = MIN(verdict->items_checked + items, verdict->items);
}

static struct inspection begin(struct launch_checker *checker, const struct launch_parts *parts)
{
    return (struct inspection){
        .checker = checker,
        .parts = parts,
        .verdict = {.trace = trace_copy(parts->whole), .items = parts->items},
    };
}

/* A checker that can stand in for a device is quick, and makes no false alarms to be tested. */
static struct launch_verdict check_at_once(struct inspection *inspection)
{
    struct replay_options options = options_for(inspection, (struct launch_part){0}, CHECKS_RACES);
    options.unoptimized = false;
    options.forgives = true;

    SCOPED(replay_result) result = replay_trace(inspection, inspection->parts->whole, &options);
    keep_violations(inspection, options.part, &result, VIOLATION_NONE);
    if (got_through(&result))
        inspection->verdict.items_checked = inspection->verdict.items;
    else if (inspection->verdict.violations.count == 0)
        explain_failure(inspection, &result);
    return inspection->verdict;
}

struct launch_verdict check_launch(struct launch_checker *checker, const struct trace *alone,
                                   uint64_t number, double spare_seconds)
{
    SCOPED(launch_parts) parts = launch_parts_of(alone, number, &checker->target);
    struct inspection inspection = begin(checker, &parts);
    if (api_checkers[checker->device->api]->faults_like_a_device)
        return check_at_once(&inspection);

    inspection.mode = CHECKS_VALUES | (settle_races(&inspection) ? CHECKS_RACES : 0);

    bool runs_all = parts.items <= FEW_ITEMS || parts.items / 2 <= parts.group_items;
    double seconds = run_part(&inspection, (struct launch_part){.is_ends = !runs_all});
    if (seconds < 0)
        return inspection.verdict;

    struct launch_verdict *verdict = &inspection.verdict;
    verdict->items_checked = runs_all ? parts.items : 2 * parts.group_items;
    verdict->whole_seconds = seconds * (double)parts.items / (double)verdict->items_checked;
    double so_far = verdict->seconds;
    if (!runs_all && so_far < spare_seconds)
        check_more(&inspection, spare_seconds);
    verdict->further_seconds = verdict->seconds - so_far;
    return inspection.verdict;
}

struct launch_verdict check_work_group(struct launch_checker *checker, const struct trace *alone,
                                       uint64_t number, const uint64_t *work_item)
{
    SCOPED(launch_parts) parts = launch_parts_of(alone, number, &checker->target);
    struct inspection inspection = begin(checker, &parts);
    struct launch_part group = part_with_item(&parts, work_item);
    if (group.width && run_part(&inspection, group) >= 0)
        inspection.verdict.items_checked = parts.group_items;
    return inspection.verdict;
}
