#include "db/bucket_search.h"

#include "db/statement.h"

#define CAUSE "(SELECT json ->> 'cause' FROM diagnoses WHERE report = buckets.report)"

#define SELECT_SUMMARIES                                                                           \
    "SELECT id, title, kind, count, first_seen, last_seen, report, blame, state, note, link,"      \
    " fixed_in, duplicate_of, reopened_by, " CAUSE " AS cause,"                                    \
    " report IN (SELECT report FROM reproducers) AS minimized FROM buckets"

#define SEARCHED_TEXT                                                                              \
    "lower(format('%s %s %s %s %s %s', buckets.id, title, buckets.key, note, " CAUSE ","           \
    " (SELECT group_concat(name || ' ' || version) FROM bucket_versions"                           \
    "  WHERE bucket = buckets.id)))"

#define WAS_SEEN_WITH(subject, name)                                                               \
    "(" name " IS NULL OR EXISTS (SELECT 1 FROM bucket_versions WHERE bucket = buckets.id"         \
    " AND subject = '" subject "' AND name = " name " COLLATE NOCASE AND count > 0))"

/* clang-format off */
#define MATCHES                                                                                    \
    " (?2 IS NULL OR blame = ?2) AND (?3 IS NULL OR kind = ?3) AND +last_seen >= ?6"               \
    " AND " WAS_SEEN_WITH("application", "?4") " AND " WAS_SEEN_WITH("driver", "?5")               \
    " AND (?1 IS NULL OR NOT EXISTS (SELECT 1 FROM json_each(?1)"                                  \
    "                                WHERE instr(" SEARCHED_TEXT ", lower(value)) = 0))"

#define SEARCH_BY(column)                                                                          \
    SELECT_SUMMARIES " WHERE (?7 IS NULL OR state = ?7) AND" MATCHES                               \
    " ORDER BY " column " DESC, rowid DESC LIMIT ?8 OFFSET ?9"

#define FILTER_VALUES(query, words)                                                                \
    TEXT(words), TEXT((query)->blame), TEXT((query)->kind), TEXT((query)->application),            \
    TEXT((query)->driver), INTEGER((query)->since)

const char *const bucket_order_names[] = {"last_seen", "first_seen", "count", NULL};

SHAPE(bucket_summary,
      FIELD(bucket_summary, id),
      FIELD(bucket_summary, title),
      FIELD(bucket_summary, kind),
      FIELD(bucket_summary, count),
      FIELD(bucket_summary, first_seen),
      FIELD(bucket_summary, last_seen),
      FIELD(bucket_summary, report),
      FIELD(bucket_summary, blame),
      FIELD(bucket_summary, cause),
      FIELD(bucket_summary, minimized),
      FIELD(bucket_summary, state),
      FIELD(bucket_summary, note),
      FIELD(bucket_summary, link),
      FIELD(bucket_summary, fixed_in),
      FIELD(bucket_summary, duplicate_of),
      FIELD(bucket_summary, reopened_by));

SHAPE(bucket_summaries, LIST_FIELD(bucket_summaries, rows, bucket_summary));
/* clang-format on */

/* As a JSON array, which is how SQLite takes a list. NULL passes through. */
static char *list_words(const char *text)
{
    if (!text)
        return NULL;

    g_auto(GStrv) words = g_strsplit_set(text, " \t", -1);
    AUTO_JSON array = json_array();
    for (char **word = words; *word; word++) {
        if (**word)
            json_array_append_new(array, json_text(*word));
    }

    GString *list = g_string_new(NULL);
    json_append(list, array);
    return g_string_free(list, FALSE);
}

struct error *db_search_buckets(struct db *db, const struct bucket_query *query,
                                struct bucket_summaries *found)
{
    static const char *const searches[] = {
        [BY_LAST_SEEN] = SEARCH_BY("last_seen"),
        [BY_FIRST_SEEN] = SEARCH_BY("first_seen"),
        [BY_COUNT] = SEARCH_BY("count"),
    };
    g_autofree char *words = list_words(query->words);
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
        !query->since)
        return sql_query(db, "SELECT state, count(*) FROM buckets GROUP BY state", NULL, read_count,
                         counts);

    g_autofree char *words = list_words(query->words);
    return sql_query(db, "SELECT state, count(*) FROM buckets WHERE" MATCHES " GROUP BY state",
                     VALUES(FILTER_VALUES(query, words)), read_count, counts);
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
