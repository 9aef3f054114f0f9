#include "db/bucket_search.h"

#include "db/shared_sql.h"
#include "db/statement.h"

/* clang-format off */

/* The best report may have come after the triage of another. */
#define CAUSE_FROM                                                                                 \
    "ifnull((SELECT report FROM diagnoses WHERE report = buckets.report),"                         \
    " (SELECT id FROM reports"                                                                     \
    "  WHERE bucket = buckets.id AND " IS_DIAGNOSED " ORDER BY worth DESC LIMIT 1))"

#define CAUSE "(SELECT json ->> 'cause' FROM diagnoses AS own WHERE own.report = " CAUSE_FROM ")"

#define MEMBERS WITH_DUPLICATES("buckets.id")
#define TOTAL(aggregate) "(SELECT " aggregate " FROM buckets AS member WHERE id IN " MEMBERS ")"

#define SELECT_SUMMARIES                                                                           \
    "SELECT id, title, kind, report, blame, state, note, link, fixed_in, duplicate_of,"            \
    " reopened_by, count AS own_count, " TOTAL("sum(count)") " AS count,"                          \
    TOTAL("min(first_seen)") " AS first_seen, " TOTAL("max(last_seen)") " AS last_seen,"           \
    CAUSE " AS cause, " CAUSE_FROM " AS cause_from,"                                               \
    " report IN (SELECT report FROM reproducers) AS minimized FROM buckets"

#define COUNTED_IN(table) " FROM " table " WHERE count > 0 AND bucket IN " MEMBERS

#define SEARCHED_TEXT                                                                              \
    "lower(format('%s %s %s %s %s %s %s', buckets.id, title, buckets.key, note, " CAUSE ","        \
    " (SELECT group_concat(name || ' ' || version)" COUNTED_IN("bucket_versions") "),"             \
    " (SELECT group_concat(device)" COUNTED_IN("bucket_devices") ")))"

#define MATCHES                                                                                    \
    " (?2 IS NULL OR blame = ?2) AND (?3 IS NULL OR kind = ?3)"                                    \
    " AND (+last_seen >= ?6 OR " TOTAL("max(last_seen)") " >= ?6)"                                 \
    " AND (?4 IS NULL OR EXISTS (SELECT 1" COUNTED_IN("bucket_versions")                           \
    "      AND subject = 'application' AND " IS_RELEASE("?4", "name", "version") "))"              \
    " AND (ifnull(?5, ?7) IS NULL"                                                                 \
    "      OR EXISTS (SELECT 1" COUNTED_IN("bucket_devices") " AND " RAN_ON("?7", "?5") "))"       \
    " AND (?1 IS NULL OR NOT EXISTS (SELECT 1 FROM json_each(?1) AS word"                          \
    "      WHERE instr(value, buckets.id) = 0 AND instr(" SEARCHED_TEXT ", lower(word.key)) = 0))"

#define ORIGINALS "(SELECT duplicate_of FROM buckets WHERE duplicate_of IS NOT NULL)"
#define IS_WANTED " (?8 IS NULL OR state = ?8) AND" MATCHES

/* Few buckets have duplicates. The others stay apart, so that their index gives their order. */
#define SEARCH_BY(function, column)                                                                \
    SELECT_SUMMARIES " JOIN (SELECT rowid AS place, " column " AS rank FROM buckets"               \
    "  WHERE id NOT IN " ORIGINALS " AND" IS_WANTED                                                \
    "  UNION ALL SELECT rowid, " TOTAL(function "(" column ")") " FROM buckets"                    \
    "  WHERE id IN " ORIGINALS " AND" IS_WANTED                                                    \
    "  ORDER BY rank DESC, place DESC LIMIT ?9 OFFSET ?10)"                                        \
    " ON buckets.rowid = place ORDER BY rank DESC, place DESC"

#define FILTER_VALUES(query, words)                                                                \
    TEXT(words), TEXT((query)->blame), TEXT((query)->kind), TEXT((query)->application),            \
    TEXT((query)->driver), INTEGER((query)->since), TEXT((query)->device)

const char *const bucket_order_names[] = {"last_seen", "first_seen", "count", NULL};

SHAPE(bucket_summary,
      FIELD(bucket_summary, id),
      FIELD(bucket_summary, title),
      FIELD(bucket_summary, kind),
      FIELD(bucket_summary, count),
      FIELD(bucket_summary, own_count),
      FIELD(bucket_summary, first_seen),
      FIELD(bucket_summary, last_seen),
      FIELD(bucket_summary, report),
      FIELD(bucket_summary, blame),
      FIELD(bucket_summary, cause),
      FIELD(bucket_summary, cause_from),
      FIELD(bucket_summary, minimized),
      FIELD(bucket_summary, state),
      FIELD(bucket_summary, note),
      FIELD(bucket_summary, link),
      FIELD(bucket_summary, fixed_in),
      FIELD(bucket_summary, duplicate_of),
      FIELD(bucket_summary, reopened_by));

SHAPE(bucket_summaries, LIST_FIELD(bucket_summaries, rows, bucket_summary));
/* clang-format on */

/* Some may be empty. */
static GStrv split_words(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_strsplit_set(valid, " \t\n", -1);
}

/* Those of the crashes whose ids start with the word, their originals, and a merged id's. */
static struct error *find_named_buckets(struct db *db, const char *word, GString *ids)
{
    SCOPED(crash_rows) crashes = {0};
    SCOPED(string_list) found = {0};
    TRY(db_find_crashes(db, word, &crashes));
    FOR_EACH (crash, crashes.rows)
        TRY(sql_texts(db, "SELECT format('%s %s', id, duplicate_of) FROM buckets WHERE id = ?1",
                      VALUES(TEXT(crash->bucket)), &found));
    TRY(sql_texts(db, "SELECT bucket FROM merged_buckets WHERE id = lower(?1)", VALUES(TEXT(word)),
                  &found));

    FOR_EACH (id, found)
        g_string_append_printf(ids, "%s ", *id);
    return NULL;
}

/* As JSON, which is how SQLite takes a list: each word, with the buckets that it names. */
static struct error *list_words(struct db *db, const char *text, char **list)
{
    if (!text)
        return NULL;

    g_auto(GStrv) words = split_words(text);
    AUTO_JSON object = json_object();
    for (char **word = words; *word; word++) {
        g_autoptr(GString) ids = g_string_new(NULL);
        TRY(find_named_buckets(db, *word, ids));
        json_object_set_new(object, *word, json_text(ids->str));
    }

    GString *json = g_string_new(NULL);
    json_append(json, object);
    *list = g_string_free(json, FALSE);
    return NULL;
}

struct error *db_search_buckets(struct db *db, const struct bucket_query *query,
                                struct bucket_summaries *found)
{
    static const char *const searches[] = {
        [BY_LAST_SEEN] = SEARCH_BY("max", "last_seen"),
        [BY_FIRST_SEEN] = SEARCH_BY("min", "first_seen"),
        [BY_COUNT] = SEARCH_BY("sum", "count"),
    };
    g_autofree char *words = NULL;
    TRY(list_words(db, query->words, &words));

    int64_t limit = query->limit ? query->limit : SQL_NO_LIMIT;
    return sql_list(db, searches[query->order],
                    VALUES(FILTER_VALUES(query, words), TEXT(query->state), INTEGER(limit),
                           INTEGER(query->offset)),
                    &bucket_summary_shape, &found->rows);
}

static struct error *read_count(sqlite3_stmt *row, void *counts)
{
    int state = name_index(bucket_state_names, (const char *)sqlite3_column_text(row, 0));
    if (state >= 0)
        ((int64_t *)counts)[state] = sqlite3_column_int64(row, 1);
    return NULL;
}

struct error *db_count_buckets(struct db *db, const struct bucket_query *query,
                               int64_t counts[BUCKET_STATE_COUNT])
{
    memset(counts, 0, BUCKET_STATE_COUNT * sizeof *counts);

    /* The usual case needs the index alone. */
    if (!query->words && !query->blame && !query->kind && !query->application && !query->driver &&
        !query->device && !query->since)
        return sql_query(db, "SELECT state, count(*) FROM buckets GROUP BY state", NULL, read_count,
                         counts);

    g_autofree char *words = NULL;
    TRY(list_words(db, query->words, &words));
    return sql_query(db, "SELECT state, count(*) FROM buckets WHERE" MATCHES " GROUP BY state",
                     VALUES(FILTER_VALUES(query, words)), read_count, counts);
}

struct error *db_quoted_crashes(struct db *db, const char *text, struct crash_rows *found)
{
    g_auto(GStrv) words = split_words(text ?: "");
    for (char **word = words; *word; word++)
        TRY(db_find_crashes(db, *word, found));
    return NULL;
}

struct error *db_bucket_summary(struct db *db, const char *id, struct bucket_summary *summary)
{
    SCOPED(bucket_summaries) found = {0};
    TRY(sql_list(db, SELECT_SUMMARIES " WHERE id = ?1", VALUES(TEXT(id)), &bucket_summary_shape,
                 &found.rows));
    if (found.rows.count == 0)
        return error_new(ERROR_NOT_FOUND, "there is no bucket '%s'", id);

    *summary = TAKE(found.rows.items[0]);
    return NULL;
}

struct error *db_marked_duplicates(struct db *db, const char *id, struct string_list *ids)
{
    return sql_texts(db, "SELECT id FROM buckets WHERE duplicate_of = ?1", VALUES(TEXT(id)), ids);
}
