#include "db/pruning.h"

#include "core/report/strip.h"
#include "db/buckets.h"
#include "db/counts.h"
#include "db/reports.h"
#include "db/statement.h"

/*
 * Until an instruction is confirmed, its crashes may be a bug of their own. Of each bug's reports
 * the one to keep has the most in it, is the likeliest to replay, and is the newest.
 */
#define RANKED                                                                                     \
    "SELECT *, row_number() OVER ("                                                                \
    "  PARTITION BY bucket, (SELECT id FROM instructions"                                          \
    "                        WHERE id = instruction AND NOT is_confirmed)"                         \
    "  ORDER BY worth & ?1 DESC,"                                                                  \
    "  ifnull((SELECT iif(max(outcome = 'reproduced'), 1, -count(*)) FROM replays"                 \
    "          WHERE report = reports.id), 0) DESC, number DESC) AS rank"                          \
    " FROM reports WHERE received IS NULL"

/* The latest report stays, as its id has just been announced. */
#define IS_SPARE                                                                                   \
    "rank > 1 AND number < (SELECT max(number) FROM reports)"                                      \
    " AND NOT EXISTS (SELECT 1 FROM buckets WHERE report = ranked.id AND id = bucket"              \
    "                 AND worth & ?2)"                                                             \
    " AND NOT EXISTS (SELECT 1 FROM jobs WHERE report = ranked.id"                                 \
    "                 AND +state IN ('queued', 'running'))"

#define SELECT_SPARE                                                                               \
    "SELECT id, bucket, is_inherited, worth & ?3 AS has_data,"                                     \
    " worth & ?2 OR id IS (SELECT founder FROM buckets WHERE id = bucket) AS is_needed"            \
    " FROM (" RANKED ") AS ranked WHERE " IS_SPARE

/* A report of a repeated crash. */
struct spare {
    char *id;
    char *bucket;
    bool is_inherited;
    bool has_data;
    bool is_needed; /* for its findings, or as its bucket's founder */
};
DECLARE_SHAPE(spare)

struct spares {
    LIST_OF(struct spare) rows;
};
DECLARE_SHAPE(spares)

/* clang-format off */
SHAPE(pruning,
      FIELD(pruning, limit),
      FIELD(pruning, size_before),
      FIELD(pruning, size),
      FIELD(pruning, stripped),
      FIELD(pruning, removed),
      FIELD(pruning, inherited));

SHAPE(spare,
      FIELD(spare, id),
      FIELD(spare, bucket),
      FIELD(spare, is_inherited),
      FIELD(spare, has_data),
      FIELD(spare, is_needed));

SHAPE(spares, LIST_FIELD(spares, rows, spare));
/* clang-format on */

enum {
    /* A transaction ends after this long, so that others get their turn. */
    MOST_MICROSECONDS = G_USEC_PER_SEC
};

struct round {
    const struct pruning_request *request;
    struct pruning pruning;
    struct string_list stripped;
    gint64 deadline;
    bool is_cut_short;
};

static void round_clear(struct round *round)
{
    string_list_clear(&round->stripped);
}

/* Oldest first. */
static struct error *list_spares(struct db *db, struct round *round, struct spares *spares)
{
    SCOPED(spares) all = {0};
    TRY(sql_list(db, SELECT_SPARE " ORDER BY number",
                 VALUES(INTEGER(WORTH_DATA | WORTH_SOURCE | WORTH_CAPTURED),
                        INTEGER(WORTH_DIAGNOSED | WORTH_MINIMIZED), INTEGER(WORTH_DATA)),
                 &spare_shape, &all.rows));

    round->pruning.inherited = 0;
    FOR_EACH (spare, all.rows) {
        if (spare->is_inherited && !round->request->includes_inherited)
            round->pruning.inherited += spare->has_data || !spare->is_needed;
        else if (!string_list_has(round->request->kept, spare->id))
            *list_add(&spares->rows) = TAKE(*spare);
    }
    return NULL;
}

static struct error *strip(struct db *db, struct round *round, const struct spare *spare)
{
    /* A damaged report is left to the second step. */
    AUTO(report) report = NULL;
    AUTO(error) error = db_load_report(db, spare->id, &report);
    if (error)
        return error->kind == ERROR_INVALID ? NULL : g_steal_pointer(&error);

    report_strip(report, CONTENT_SOURCE);
    string_list_add(&report->notes, "It repeats another crash, and was pruned to make room.");
    TRY(db_rewrite_report(db, report));
    string_list_add(&round->stripped, "%s", spare->id);
    round->pruning.stripped++;
    return db_choose_reports(db, spare->bucket);
}

static struct error *remove_report(struct db *db, struct round *round, const struct spare *spare)
{
    TRY(db_keep_only_count(db, spare->id));
    round->pruning.stripped -= string_list_has(&round->stripped, spare->id);
    string_list_add(round->request->removed, "%s", spare->id);
    round->pruning.removed++;
    return db_choose_reports(db, spare->bucket);
}

static bool goes_on(const struct round *round)
{
    return round->pruning.size > round->request->limit && !round->is_cut_short;
}

static struct error *end_step(struct db *db, struct round *round, bool has_changed)
{
    round->is_cut_short = has_changed && g_get_monotonic_time() > round->deadline;
    return db_size(db, &round->pruning.size);
}

static struct error *prune_some(struct db *db, void *context)
{
    struct round *round = context;
    SCOPED(spares) spares = {0};
    TRY(list_spares(db, round, &spares));
    round->deadline = g_get_monotonic_time() + MOST_MICROSECONDS;
    TRY(end_step(db, round, false));

    FOR_EACH (spare, spares.rows) {
        int before = round->pruning.stripped;
        if (spare->has_data && goes_on(round)) {
            TRY(strip(db, round, spare));
            TRY(end_step(db, round, round->pruning.stripped > before));
        }
    }
    FOR_EACH (spare, spares.rows) {
        if (!spare->is_needed && goes_on(round)) {
            TRY(remove_report(db, round, spare));
            TRY(end_step(db, round, true));
        }
    }
    return db_forget_counted_ids(db);
}

struct error *db_prune(struct db *db, const struct pruning_request *request,
                       struct pruning *pruning)
{
    SCOPED(round) round = {.request = request, .pruning.limit = request->limit};
    TRY(db_size(db, &round.pruning.size));
    round.pruning.size_before = round.pruning.size;

    if (request->limit && goes_on(&round)) {
        do
            TRY(db_transact(db, prune_some, &round));
        while (round.is_cut_short);
    }

    TRY(db_shrink(db));
    TRY(db_size(db, &round.pruning.size));
    *pruning = round.pruning;
    return NULL;
}
