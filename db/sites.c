#include "db/sites.h"

#include "db/instructions.h"
#include "db/statement.h"

#define UNEXPLAINED "unexplained"

/* Of a diagnosis's site, between bars. */
enum site_part {
    PART_RULE,
    PART_KERNEL,
    PART_LINE,
    PART_MEMORY,
    PART_DIGEST,
    PART_COUNT,
};

static char *site_id(const char *site)
{
    g_auto(GStrv) parts = g_strsplit(site, "|", -1);
    g_autofree char *whole = id_from_text(site);
    if (g_strv_length(parts) != PART_COUNT)
        return g_strconcat(whole, whole, NULL);

    g_autofree char *place =
        g_strjoin("|", parts[PART_KERNEL], parts[PART_LINE], parts[PART_DIGEST], NULL);
    g_autofree char *statement = id_from_text(place);
    bool is_explained = strcmp(parts[PART_RULE], UNEXPLAINED) != 0 || *parts[PART_MEMORY];
    return g_strconcat(statement, is_explained ? whole : NULL, NULL);
}

/* Gives NULL unless there is just one, and the machine code does not show it to be another bug. */
static struct error *find_fitting(struct db *db, const struct report *report, const char *id,
                                  char **bucket)
{
    SCOPED(string_list) found = {0};
    TRY(sql_texts(db, "SELECT id FROM buckets WHERE site >= ?1 AND site < ?1 || '~' GROUP BY site",
                  VALUES(TEXT(id)), &found));
    if (found.count != 1)
        return NULL;

    enum likeness likeness = LIKENESS_UNKNOWN;
    TRY(db_likeness_to_founder(db, found.items[0], report, &likeness));
    if (likeness != LIKENESS_DIFFERENT)
        *bucket = g_steal_pointer(&found.items[0]);
    return NULL;
}

struct error *db_identify_site(struct db *db, const struct report *report, const char *site,
                               char **id)
{
    g_autofree char *own = site_id(site);
    g_autofree char *statement = g_strndup(own, ID_LENGTH);
    g_autofree char *bucket = NULL;
    TRY(find_fitting(db, report, statement, &bucket));

    if (bucket && strcmp(own, statement) == 0) {
        TRY(sql_text(db, "SELECT site FROM buckets WHERE id = ?1", VALUES(TEXT(bucket)), &own));
    } else if (bucket) {
        const struct sql_value *values = VALUES(TEXT(bucket), TEXT(statement), TEXT(own));
        TRY(sql_run(db, "UPDATE buckets SET site = ?3 WHERE id = ?1 AND site = ?2", values));
        TRY(sql_run(db, "UPDATE reports SET site = ?3 WHERE bucket = ?1 AND site = ?2", values));
    }

    *id = g_steal_pointer(&own);
    return NULL;
}
