#include "db/rewordings.h"

#include "core/report/frames.h"
#include "db/statement.h"

enum {
    /* A stranger's names may quote each other, so that every rewording would multiply the text. */
    LONGEST_REWORDED = 8 << 10
};

/* Takes over both texts. */
static struct error *add_rewording(struct db *db, const char *id, char *unnamed, char *named)
{
    g_autofree char *before = unnamed;
    g_autofree char *after = named;
    if (!before || !*before || !after || strcmp(before, after) == 0)
        return NULL;
    return sql_run(db, "INSERT OR IGNORE INTO rewordings VALUES (?1, ?2, ?3)",
                   VALUES(TEXT(id), TEXT(before), TEXT(after)));
}

struct error *db_add_rewordings(struct db *db, const struct report *unnamed,
                                const struct report *named)
{
    for (size_t i = 0; i < named->trace->sites.count; i++)
        TRY(add_rewording(db, named->id, site_text(&unnamed->trace->sites.items[i]),
                          site_text(&named->trace->sites.items[i])));
    TRY(add_rewording(db, named->id, site_text(report_stack(unnamed)),
                      site_text(report_stack(named))));

    const struct frame *before = stack_user_frame(report_stack(unnamed));
    const struct frame *after = stack_user_frame(report_stack(named));
    if (!before || !after || before->address != after->address)
        return NULL;
    return add_rewording(db, named->id, frame_text(before), frame_text(after));
}

/* One quotation may be the start of another: of a longer offset, or of a longer site. */
static bool ends_quotation(const char *rest)
{
    return !g_ascii_isxdigit(*rest) && !g_str_has_prefix(rest, ", from ?? ");
}

static void reword(char **text, void *context)
{
    const struct pair *rewording = context;
    size_t length = strlen(rewording->name);
    GString *reworded = g_string_new(NULL);
    const char *rest = *text;
    for (const char *found; (found = strstr(rest, rewording->name)); rest = found + length) {
        if (reworded->len + strlen(rest) > LONGEST_REWORDED)
            break;

        g_string_append_len(reworded, rest, found - rest);
        g_string_append(reworded,
                        ends_quotation(found + length) ? rewording->value : rewording->name);
    }

    g_string_append(reworded, rest);
    g_free(*text);
    *text = g_string_free(reworded, FALSE);
}

static struct error *apply_row(sqlite3_stmt *row, void *diagnosis)
{
    struct pair rewording = {(char *)sqlite3_column_text(row, 0),
                             (char *)sqlite3_column_text(row, 1)};
    shape_visit_strings(&diagnosis_shape, diagnosis, reword, &rewording);
    return NULL;
}

/* Names may have come in steps, so the order is kept. */
struct error *db_apply_rewordings(struct db *db, const char *id, struct diagnosis *diagnosis)
{
    return sql_query(db, "SELECT unnamed, named FROM rewordings WHERE report = ?1 ORDER BY rowid",
                     VALUES(TEXT(id)), apply_row, diagnosis);
}
