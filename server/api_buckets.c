/* The list of buckets, one bucket, and the maintainer's verdict on it. */
#include <time.h>

#include "core/report/findings.h"
#include "db/bucket_search.h"
#include "db/buckets.h"
#include "db/counts.h"
#include "db/device_counts.h"
#include "server/routes.h"
#include "triage/bucket_suite.h"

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
    query->device = request_parameter(request, "device");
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
    SCOPED(crash_rows) crashes = {0};
    TRY(read_query(request, &query));
    TRY(db_quoted_crashes(request->db, query.words, &crashes));
    TRY(db_search_buckets(request->db, &query, &found));

    AUTO_JSON buckets = json_array();
    FOR_EACH (bucket, found.rows) {
        json_t *described = NULL;
        TRY(describe(request->db, bucket, &described));
        json_array_append_new(buckets, described);
    }

    AUTO_JSON page = json_pack("{sO so}", "buckets", buckets, "crashes",
                               shape_list_to_json(&crash_row_shape, &crashes.rows, EVERY_FIELD));
    TRY(add_totals(request->db, &query, page));
    reply_json(request, g_steal_pointer(&page));
    return NULL;
}

struct error *get_suite(struct request *request)
{
    struct bucket_query query = {0};
    TRY(read_query(request, &query));
    if (!request_parameter(request, "limit"))
        query.limit = 0;

    int64_t is_whole = 0;
    TRY(request_number(request, "whole", 1, &is_whole));
    struct suite_options options = {.is_whole = is_whole};

    g_auto(GStrv) names = g_strsplit(request_parameter(request, "ids") ?: "", ",", -1);
    SCOPED(bucket_summaries) buckets = {0};
    SCOPED(suite) suite = suite_new("suite/");
    TRY(bucket_suite_choose(request->db, &query, names, &buckets));
    FOR_EACH (bucket, buckets.rows)
        TRY(bucket_suite_add(request->db, bucket, options, &suite));

    g_autoptr(GBytes) archive = NULL;
    TRY(tar_bytes(&suite.files, time(NULL), &archive));
    reply_download(request, "suite.tar.zst", "application/zstd", archive);
    return NULL;
}

struct error *get_bucket(struct request *request)
{
    g_autofree char *id = NULL;
    TRY(db_resolve_bucket(request->db, request->parts[0], &id));

    SCOPED(bucket_summary) bucket = {0};
    SCOPED(version_counts) versions = {0};
    SCOPED(device_counts) devices = {0};
    SCOPED(string_list) duplicates = {0};
    TRY(db_bucket_summary(request->db, id, &bucket));
    TRY(db_version_counts(request->db, id, &versions));
    TRY(db_device_counts(request->db, id, &devices));
    TRY(db_marked_duplicates(request->db, id, &duplicates));

    json_t *json = NULL;
    TRY(describe(request->db, &bucket, &json));
    json_object_set_new(json, "versions",
                        shape_list_to_json(&version_count_shape, &versions.rows, EVERY_FIELD));
    json_object_set_new(json, "devices",
                        shape_list_to_json(&device_count_shape, &devices.rows, EVERY_FIELD));
    json_object_set_new(json, "duplicates", strings_to_json(&duplicates));
    reply_json(request, json);
    return NULL;
}

struct error *get_user_devices(struct request *request)
{
    SCOPED(device_counts) devices = {0};
    TRY(db_device_counts(request->db, NULL, &devices));
    reply_list(request, "devices", &device_count_shape, &devices.rows);
    return NULL;
}

static struct error *check_changes(json_t *changes)
{
    static const char *const changeable[] = {"state",    "note",         "link",
                                             "fixed_in", "duplicate_of", NULL};
    const char *name;
    json_t *value;
    json_object_foreach (changes, name, value) {
        if (name_index(changeable, name) < 0)
            return error_new(ERROR_INVALID,
                             "'%s' is not state, note, link, fixed_in, duplicate_of or expected",
                             name);
    }
    return NULL;
}

/* `expected` holds fields as the caller last saw them. */
static struct error *check_unchanged(struct request *request, json_t *expected,
                                     const json_t *verdict)
{
    if (expected && !json_is_object(expected))
        return error_new(ERROR_INVALID, "expected must be an object");

    const char *name;
    json_t *value;
    json_object_foreach (expected, name, value) {
        const json_t *stored = json_object_get(verdict, name);
        if (!stored)
            return error_new(ERROR_INVALID, "expected: '%s' is no field of a verdict", name);
        if (!json_equal(stored, value))
            return request_refuse(request, MHD_HTTP_CONFLICT,
                                  "the verdict has changed meanwhile, so nothing was saved");
    }
    return NULL;
}

static struct error *complete_original(struct db *db, struct bucket_verdict *verdict)
{
    if (verdict->state != BUCKET_DUPLICATE || !verdict->duplicate_of || !*verdict->duplicate_of)
        return NULL;

    g_autofree char *name = g_steal_pointer(&verdict->duplicate_of);
    struct error *error = db_resolve_bucket(db, name, &verdict->duplicate_of);
    if (error && error->kind == ERROR_NOT_FOUND)
        error->kind = ERROR_INVALID;
    return error_wrap(error, "duplicate_of");
}

static struct error *change_verdict(struct db *db, void *context)
{
    struct request *request = context;
    AUTO_JSON changes = NULL;
    TRY(request_json(request, &changes));
    AUTO_JSON expected = json_incref(json_object_get(changes, "expected"));
    json_object_del(changes, "expected");
    TRY(check_changes(changes));

    g_autofree char *id = NULL;
    SCOPED(bucket_verdict) before = {0};
    TRY(db_resolve_bucket(db, request->parts[0], &id));
    TRY(db_load_verdict(db, id, &before));
    AUTO_JSON merged = shape_to_json(&bucket_verdict_shape, &before, EVERY_FIELD);
    TRY(check_unchanged(request, expected, merged));
    json_object_update(merged, changes);

    SCOPED(bucket_verdict) after = {0};
    TRY(shape_from_json(&bucket_verdict_shape, merged, &after));
    TRY(complete_original(db, &after));
    return db_save_verdict(db, id, &after);
}

struct error *patch_bucket(struct request *request)
{
    TRY(db_transact(request->db, change_verdict, request));
    return get_bucket(request);
}
