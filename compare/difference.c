#include "compare/difference.h"

#include "compare/tolerance.h"
#include "compare/variants.h"
#include "core/model/written.h"
#include "diagnosis/checker/launch_check.h"
#include "diagnosis/checker/launch_parts.h"

/* A few variants are only a sample of what is allowed. */
enum {
    SPREAD_MARGIN = 8,
    COUNT_MARGIN = 4,
};

/* One argument on two parties. */
struct question {
    struct batch *batch;
    const struct compared_launch *launch;
    const struct argument_numbers *numbers;
    size_t party;
    size_t base; /* whose variants stand for the reference's: for the application, itself */
    struct rounding rounding;
    bool is_unordered;

    GBytes *reference;
    GBytes *other;
    struct index_list beyond; /* the tolerance */

    /* What the variants have shown. */
    double *spreads; /* one for each of `beyond` */
    size_t most_moved;
    double largest_move;
};

static void question_clear(struct question *question)
{
    g_bytes_unref(question->reference);
    g_bytes_unref(question->other);
    index_list_clear(&question->beyond);
    g_free(question->spreads);
}

/* ---- Each party's numbers */

static GBytes *part_of(const struct argument_numbers *numbers, const struct contents_list *list)
{
    return numbers_in(numbers, contents_of(list, numbers->whole));
}

/* `base`, but with the numbers of `own` where `after` is not `before`. */
static GBytes *merged(const struct argument_numbers *numbers, GBytes *base, GBytes *own,
                      GBytes *before, GBytes *after)
{
    char *copy = g_memdup2(g_bytes_get_data(base, NULL), numbers->size);
    const char *owned = g_bytes_get_data(own, NULL);
    const char *old = g_bytes_get_data(before, NULL);
    const char *changed = g_bytes_get_data(after, NULL);
    for (uint64_t n = 0, count = numbers_count(numbers); n < count; n++) {
        uint64_t at = offset_of(numbers, n);
        size_t size = column_of(numbers, n)->type.size;
        if (memcmp(old + at, changed + at, size) != 0)
            memcpy(copy + at, owned + at, size);
    }
    return g_bytes_new_take(copy, numbers->size);
}

GBytes *party_numbers(const struct batch *batch, const struct compared_launch *launch,
                      const struct argument_numbers *numbers, size_t party)
{
    enum extent extent = launch->results[party].extent;
    g_autoptr(GBytes) own = part_of(numbers, &launch->results[party].after);
    g_autoptr(GBytes) base = part_of(numbers, &launch->results[REFERENCE].after);
    g_autoptr(GBytes) before = part_of(numbers, &launch->before);
    if (!own || extent == EXTENT_WHOLE || g_bytes_equal(own, base))
        return g_steal_pointer(&own);
    if (extent == EXTENT_SOME_GROUPS)
        return merged(numbers, base, own, before, own);

    /* What nobody wrote is whatever each process found in new memory. */
    enum written written =
        model_written(batch->session->model, numbers->whole, launch->launch.call->began);
    return written == WRITTEN_ALL ? g_steal_pointer(&own)
                                  : merged(numbers, base, own, before, base);
}

static GBytes *as_compared(const struct question *question, const struct contents_list *list)
{
    g_autoptr(GBytes) part = part_of(question->numbers, list);
    return part && question->is_unordered ? numbers_sorted(question->numbers, part)
                                          : g_steal_pointer(&part);
}

static bool agree(const struct argument_numbers *numbers, GBytes *first, GBytes *second)
{
    SCOPED(index_list) beyond = numbers_beyond_tolerance(numbers, first, second);
    return beyond.count == 0;
}

static bool agree_in_any_order(const struct argument_numbers *numbers, GBytes *first,
                               GBytes *second)
{
    g_autoptr(GBytes) first_sorted = numbers_sorted(numbers, first);
    g_autoptr(GBytes) second_sorted = numbers_sorted(numbers, second);
    return agree(numbers, first_sorted, second_sorted);
}

static double gap_at(const struct argument_numbers *numbers, GBytes *first, GBytes *second,
                     uint64_t n)
{
    uint64_t at = offset_of(numbers, n);
    return numbers_gap(&column_of(numbers, n)->type,
                       (const char *)g_bytes_get_data(first, NULL) + at,
                       (const char *)g_bytes_get_data(second, NULL) + at);
}

/* ---- What variants explain */

/* How many numbers the variant moves past their tolerance, on that party. */
static size_t try_variant(struct question *question, size_t party, enum variant variant)
{
    const struct compared_launch *launch = question->launch;
    const struct argument_numbers *numbers = question->numbers;
    const struct results *plain = &launch->results[party == question->base ? REFERENCE : party];
    g_autoptr(GBytes) usual = as_compared(question, &plain->after);
    g_autoptr(GBytes) varied =
        as_compared(question, &variant_results(question->batch, launch, party, variant)->after);
    if (!varied)
        return 0;

    for (size_t i = 0; i < question->beyond.count; i++) {
        double move = gap_at(numbers, usual, varied, question->beyond.items[i]);
        question->spreads[i] = MAX(question->spreads[i], move);
    }

    SCOPED(index_list) moved = numbers_beyond_tolerance(numbers, usual, varied);
    FOR_EACH (n, moved)
        question->largest_move = MAX(question->largest_move, gap_at(numbers, usual, varied, *n));
    question->most_moved = MAX(question->most_moved, moved.count);
    return moved.count;
}

/*
 * Where rounding decides a branch or an integer, the variants move other numbers than the devices
 * differ in. Those that differ then count only if they are more, or further apart, than that.
 */
static struct difference unexplained(const struct question *question)
{
    struct difference all = {0};
    struct difference large = {0};
    for (size_t i = question->beyond.count; i-- > 0;) {
        uint64_t n = question->beyond.items[i];
        double gap = gap_at(question->numbers, question->reference, question->other, n);
        if (gap <= SPREAD_MARGIN * question->spreads[i])
            continue;

        all = (struct difference){n, .count = all.count + 1};
        if (gap > SPREAD_MARGIN * question->largest_move)
            large = (struct difference){n, .count = large.count + 1};
    }

    struct difference left = all.count > COUNT_MARGIN * question->most_moved ? all : large;
    left.is_unordered = question->is_unordered;
    left.is_sensitive = question->most_moved > 0;
    return left;
}

static bool rounding_explains(struct question *question)
{
    const struct kernel_latitude *latitude = &question->rounding.latitude;
    size_t base = question->base;
    const struct {
        size_t party;
        enum variant variant;
        bool applies;
    } tries[] = {
        {base, VARIANT_EXACT_ROUNDING, latitude->has_source},
        {question->party, VARIANT_EXACT_ROUNDING, latitude->has_source && question->party != base},
        {base, VARIANT_NUDGED_INPUTS, latitude->has_source || !question->numbers->is_untyped},
        {base, VARIANT_ERRORS_UP, latitude->has_source && latitude->ulps > 0},
        {base, VARIANT_ERRORS_DOWN, latitude->has_source && latitude->ulps > 0},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        if (!tries[i].applies)
            continue;

        try_variant(question, tries[i].party, tries[i].variant);
        if (unexplained(question).count == 0)
            return true;
    }
    return false;
}

/* ---- What would make that explanation worthless */

/* Results that change from one run to the next would be moved by any variant. */
static bool is_steady(struct question *question)
{
    return try_variant(question, question->base, VARIANT_NONE) == 0 &&
           try_variant(question, question->party, VARIANT_NONE) == 0;
}

/* With a race beside its atomic functions, a kernel depends on order for no good reason. */
static bool checker_objects(const struct question *question)
{
    struct session *session = question->batch->session;
    const struct launch *launch = &question->launch->launch;
    void *key = GUINT_TO_POINTER(launch->kernel);
    if (!session->request->checker)
        return false;

    if (!g_hash_table_contains(session->verdicts, key)) {
        AUTO(trace) alone = batch_isolate(question->batch, question->launch);
        AUTO(launch_checker) checker =
            launch_checker_new(session->request->checker, session->request->report->trusted);
        SCOPED(launch_verdict) verdict = alone
                                             ? check_launch(checker, alone, launch->call->began, 0)
                                             : (struct launch_verdict){0};
        g_hash_table_insert(session->verdicts, key, GUINT_TO_POINTER(verdict.violations.count));
    }
    return g_hash_table_lookup(session->verdicts, key) != NULL;
}

/* ---- Memory that nothing wrote */

/* The application found other bytes there than a replay does, and often ignores what they give. */
static void leave_out_garbage(struct question *question, enum variant garbage)
{
    const struct results *results =
        variant_results(question->batch, question->launch, question->party, garbage);
    g_autoptr(GBytes) varied = part_of(question->numbers, &results->after);
    size_t kept = 0;
    FOR_EACH (n, question->beyond) {
        if (varied && gap_at(question->numbers, question->reference, varied, *n) == 0)
            question->beyond.items[kept++] = *n;
    }

    if (kept < question->beyond.count)
        session_add_gap(question->batch->session,
                        "What the application read from argument %zu of kernel %s depends on "
                        "memory that nothing wrote, and was left out; see `crashtool check`.",
                        question->numbers->index, question->launch->launch.name);
    question->beyond.count = kept;
}

/* ---- Order */

static void compare_sorted(struct question *question)
{
    g_autoptr(GBytes) reference = question->reference;
    g_autoptr(GBytes) other = question->other;
    question->is_unordered = true;
    question->reference = numbers_sorted(question->numbers, reference);
    question->other = numbers_sorted(question->numbers, other);
    index_list_clear(&question->beyond);
    question->beyond =
        numbers_beyond_tolerance(question->numbers, question->reference, question->other);
}

/* Whether another order of work-items leaves the same numbers in other places. */
static bool is_filled_in_any_order(const struct question *question)
{
    const struct results *reversed =
        variant_results(question->batch, question->launch, question->base, VARIANT_REVERSED_ORDER);
    g_autoptr(GBytes) varied = part_of(question->numbers, &reversed->after);
    return varied && !agree(question->numbers, question->reference, varied) &&
           agree_in_any_order(question->numbers, question->reference, varied);
}

static bool order_explains(struct question *question)
{
    try_variant(question, question->base, VARIANT_REVERSED_ORDER);
    if (unexplained(question).count > 0)
        try_variant(question, question->party, VARIANT_NONE);
    return unexplained(question).count == 0;
}

/* ---- All together */

static struct rounding rounding_for(struct batch *batch, const struct compared_launch *launch,
                                    size_t party)
{
    struct session *session = batch->session;
    struct rounding rounding = {*session_latitude(session, launch->launch.kernel),
                                launch_count_items(&launch->launch), 1};
    if (session->parties.items[party].device)
        return rounding;

    /* The application's inputs came from its own earlier launches. */
    SCOPED(id_list) kernels = {0};
    id_list_include(&kernels, launch->launch.kernel);
    FOR_EACH (call, session->trace->calls) {
        uint32_t kernel = call_value(*call, MEANS_KERNEL)->object;
        if (!call_has(*call, EFFECT_LAUNCH) || (*call)->began >= launch->launch.call->began)
            continue;

        rounding.launches++;
        if (!id_list_has(&kernels, kernel))
            kernel_latitude_join(&rounding.latitude, session_latitude(session, kernel));
        id_list_include(&kernels, kernel);
    }
    return rounding;
}

static bool agrees_at_first_sight(const struct question *question, bool allows_rounding)
{
    const struct kernel_latitude *latitude = &question->rounding.latitude;
    const struct argument_numbers *numbers = question->numbers;
    if (question->beyond.count == 0)
        return true;

    /* Floats are added atomically through pointers to integers. */
    bool may_hold_floats = numbers->is_untyped || latitude->depends_on_order;
    if (allows_rounding && latitude->uses_floats && may_hold_floats &&
        agree_as_floats(question->batch->session->request, &question->rounding, question->reference,
                        question->other))
        return true;
    return latitude->depends_on_order &&
           agree_in_any_order(numbers, question->reference, question->other);
}

static struct difference settle(struct question *question, bool allows_rounding)
{
    const struct kernel_latitude *latitude = &question->rounding.latitude;
    bool has_order = latitude->depends_on_order && latitude->has_source;
    if (has_order && is_filled_in_any_order(question))
        compare_sorted(question);

    question->spreads = g_new0(double, question->beyond.count + 1);
    struct difference plain = unexplained(question);
    bool is_by_order = has_order && order_explains(question);
    bool is_explained =
        is_by_order || (allows_rounding && latitude->uses_floats && rounding_explains(question));
    if (!is_explained)
        return unexplained(question);

    bool is_sound = has_order ? !checker_objects(question) : is_steady(question);
    if (is_sound && is_by_order && plain.count > 0)
        session_add_gap(question->batch->session,
                        "Argument %zu of kernel %s depends on the order of atomic operations, and "
                        "was compared only as closely as that allows.",
                        question->numbers->index, question->launch->launch.name);
    return is_sound ? (struct difference){0} : plain;
}

struct difference difference_find(struct batch *batch, const struct compared_launch *launch,
                                  struct argument_numbers *numbers, size_t party)
{
    SCOPED(question) question = {
        .batch = batch,
        .launch = launch,
        .numbers = numbers,
        .party = party,
        .base = batch->session->parties.items[party].device ? REFERENCE : party,
        .reference = party_numbers(batch, launch, numbers, REFERENCE),
        .other = party_numbers(batch, launch, numbers, party),
    };
    if (!question.reference || !question.other || g_bytes_equal(question.reference, question.other))
        return (struct difference){0};

    question.rounding = rounding_for(batch, launch, party);
    if (question.rounding.latitude.keeps_variables) {
        session_add_gap(batch->session,
                        "Kernel %s was left out, as it may keep values outside its arguments.",
                        launch->launch.name);
        return (struct difference){0};
    }

    bool allows_rounding =
        tolerances_set(numbers, batch->session->request, &question.rounding, question.reference);
    question.beyond = numbers_beyond_tolerance(numbers, question.reference, question.other);
    if (agrees_at_first_sight(&question, allows_rounding))
        return (struct difference){0};

    if (question.base != REFERENCE)
        leave_out_garbage(&question, VARIANT_NAN_GARBAGE);
    if (question.base != REFERENCE && question.beyond.count > 0)
        leave_out_garbage(&question, VARIANT_FINITE_GARBAGE);
    if (question.beyond.count == 0)
        return (struct difference){0};

    struct difference found = settle(&question, allows_rounding);
    found.is_sensitive |= numbers->is_untyped && question.rounding.latitude.uses_floats;
    return found;
}
