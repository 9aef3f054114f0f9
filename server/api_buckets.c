/* The list of buckets, one bucket, and the maintainer's verdict on it. */
#include "core/findings.h"
#include "db/bucket_search.h"
#include "db/counts.h"
#include "server/routes.h"

enum {
    TREND_DAYS = 30
};

static struct error *describe(struct db *db, const struct bucket_summary *bucket, json_t **json)
{
    int64_t days[TREND_DAYS];
    TRY(db_daily_counts(db, bucket->id, TREND_DAYS, days));

    json_t *trend = json_array();
    for (int day = 0; day < TREND_DAYS; day++)
        json_array_append_new(trend, json_integer(days[day]));

    *json = shape_to_json(&bucket_summary_shape, bucket, EVERY_FIELD);
    json_object_set_new(*json, "trend", trend);
    return NULL;
}

static struct error *read_query(const struct request *request, struct bucket_query *query)
{
    query->words = request_parameter(request, "q");
    query->application = request_parameter(request, "application");
    query->driver = request_parameter(request, "driver");
    TRY(request_choice(request, "state", bucket_state_names, &query->state));
    TRY(request_choice(request, "blame", blame_names, &query->blame));
    TRY(request_choice(request, "kind", fault_kind_names, &query->kind));
    TRY(request_number(request, "since", INT64_MAX, &query->since));
    TRY(request_number(request, "offset", INT32_MAX, &query->offset));
    TRY(request_limit(request, &query->limit));

    const char *order = NULL;
    TRY(request_choice(request, "sort", bucket_order_names, &order));
    query->order = order ? name_index(bucket_order_names, order) : BY_LAST_SEEN;
    return NULL;
}

static struct error *add_totals(struct db *db, const struct bucket_query *query, json_t *page)
{
    int64_t counts[BUCKET_STATE_COUNT];
    TRY(db_count_buckets(db, query, counts));

    json_t *states = json_object();
    int64_t total = 0;
    for (int state = 0; state < BUCKET_STATE_COUNT; state++) {
        json_object_set_new(states, bucket_state_names[state], json_integer(counts[state]));
        if (!query->state || strcmp(query->state, bucket_state_names[state]) == 0)
            total += counts[state];
    }

    json_object_set_new(page, "total", json_integer(total));
    json_object_set_new(page, "states", states);
    return NULL;
}

struct error *get_buckets(struct request *request)
{
    struct bucket_query query = {0};
    SCOPED(bucket_summaries) found = {0};
    TRY(read_query(request, &query));
    TRY(db_search_buckets(request->db, &query, &found));

    AUTO_JSON buckets = json_array();
    FOR_EACH (bucket, found.rows) {
        json_t *described = NULL;
        TRY(describe(request->db, bucket, &described));
        json_array_append_new(buckets, described);
    }

    AUTO_JSON page = json_pack("{sO}", "buckets", buckets);
    TRY(add_totals(request->db, &query, page));
    reply_json(request, g_steal_pointer(&page));
    return NULL;
}

struct error *get_bucket(struct request *request)
{
    const char *id = request->parts[0];
    SCOPED(bucket_summary) bucket = {0};
    SCOPED(version_counts) versions = {0};
    SCOPED(string_list) duplicates = {0};
    TRY(db_bucket_summary(request->db, id, &bucket));
    TRY(db_version_counts(request->db, id, &versions));
    TRY(db_marked_duplicates(request->db, id, &duplicates));

    json_t *json = NULL;
    TRY(describe(request->db, &bucket, &json));
    json_object_set_new(json, "versions",
                        shape_list_to_json(&version_count_shape, &versions.rows, EVERY_FIELD));
    json_object_set_new(json, "duplicates", strings_to_json(&duplicates));
    reply_json(request, json);
    return NULL;
}

static struct error *change_verdict(struct db *db, void *context)
{
    static const char *const changeable[] = {"state",    "note",         "link",
                                             "fixed_in", "duplicate_of", NULL};
    const struct request *request = context;
    AUTO_JSON changes = NULL;
    TRY(request_json(request, &changes));

    const char *name;
    json_t *value;
    json_object_foreach (changes, name, value) {
        if (name_index(changeable, name) < 0)
            return error_new(ERROR_INVALID,
                             "'%s' is not state, note, link, fixed_in or duplicate_of", name);
    }

    SCOPED(verdict) before = {0};
    TRY(db_load_verdict(db, request->parts[0], &before));
    AUTO_JSON merged = shape_to_json(&verdict_shape, &before, SET_FIELDS);
    json_object_update(merged, changes);

    SCOPED(verdict) after = {0};
    TRY(shape_from_json(&verdict_shape, merged, &after));
    return db_save_verdict(db, request->parts[0], &after);
}

struct error *patch_bucket(struct request *request)
{
    TRY(db_transact(request->db, change_verdict, request));
    return get_bucket(request);
}
