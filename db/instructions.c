#include "db/instructions.h"

#include "db/report_loading.h"
#include "db/statement.h"

/* Only a report's names tell which bug it is; see named_buckets.h. */
#define IS_PARTED(digest)                                                                          \
    "EXISTS (SELECT 1 FROM named_keys WHERE is_parted AND key_digest = " digest ")"

enum {
    CODE_PAGE_SIZE = 4096,
    /* PoCL's cache has them: the program's hash, the kernel, the work-group's size, the file. */
    MODULE_PATH_PARTS = 4,
};

/* Where a kernel faulted, as far as a backtrace shows. All reports have that, however old. */
struct code_place {
    char *code; /* equal for the same machine code; NULL where the place says nothing */
    uint64_t offset;
};

static void code_place_clear(struct code_place *place)
{
    g_free(place->code);
}

static const char *end_of_path(const char *path)
{
    const char *start = path + strlen(path);
    for (int parts = 0; start > path && parts < MODULE_PATH_PARTS; start--)
        parts += start[-1] == '/';
    return start;
}

static struct code_place code_place_of(const struct report *report)
{
    const struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    if (report->origin != ORIGIN_CAPTURED || fault->place != PLACE_KERNEL ||
        fault->kind != FAULT_SIGNAL || fault->signal_code <= 0 || stack->frames.count == 0 ||
        fault->access == ACCESS_STACK_OVERFLOW || fault->access == ACCESS_EXECUTE)
        return (struct code_place){0};

    const struct frame *top = &stack->frames.items[0];
    return (struct code_place){
        g_strjoin("|", report->device.name ?: "", report->device.driver_version ?: "",
                  end_of_path(top->module ?: ""), NULL),
        top->module ? top->offset : top->address % CODE_PAGE_SIZE,
    };
}

char *instruction_id(const char *key, const char *instruction)
{
    if (!instruction)
        return NULL;

    g_autofree char *digest = signature_key_digest(key);
    g_autofree char *both = g_strconcat(digest, "|", instruction, NULL);
    return id_from_text(both);
}

char *instruction_id_of_report(const struct report *report, const char *key)
{
    SCOPED(code_place) place = code_place_of(report);
    if (report->fault.instruction || !place.code)
        return instruction_id(key, report->fault.instruction);

    g_autofree char *text = g_strdup_printf("%s+%" G_GUINT64_FORMAT, place.code, place.offset);
    return instruction_id(key, text);
}

static enum likeness likeness_of(const struct report *a, const struct report *b)
{
    bool has_digests = a->fault.instruction && b->fault.instruction;
    if (has_digests && strcmp(a->fault.instruction, b->fault.instruction) == 0)
        return LIKENESS_SAME;

    SCOPED(code_place) first = code_place_of(a);
    SCOPED(code_place) second = code_place_of(b);
    if (!first.code || g_strcmp0(first.code, second.code) != 0)
        return LIKENESS_UNKNOWN;
    if (first.offset != second.offset)
        return LIKENESS_DIFFERENT;
    return has_digests ? LIKENESS_UNKNOWN : LIKENESS_SAME;
}

struct error *db_likeness_to_founder(struct db *db, const char *bucket, const struct report *report,
                                     enum likeness *likeness)
{
    g_autofree char *id = NULL;
    TRY(sql_text(db, "SELECT ifnull(founder, ?2) FROM buckets WHERE id = ?1",
                 VALUES(TEXT(bucket), TEXT(report->id)), &id));
    if (g_strcmp0(id, report->id) == 0) {
        *likeness = LIKENESS_SAME;
        return NULL;
    }

    /* Damage to one report must not keep others out. */
    AUTO(report) founder = NULL;
    AUTO(error) error = db_load_report_facts(db, id, &founder);
    if (error && error->kind != ERROR_INVALID)
        return g_steal_pointer(&error);

    *likeness = error ? LIKENESS_UNKNOWN : likeness_of(founder, report);
    return NULL;
}

static struct error *add_instruction(struct db *db, const struct report_entry *entry)
{
    bool is_known = false;
    TRY(sql_bool(db, "SELECT 1 FROM instructions WHERE id = ?1", VALUES(TEXT(entry->instruction)),
                 &is_known));
    if (is_known)
        return NULL;

    /* Outside kernels the key alone says which bug it is. */
    enum likeness likeness = LIKENESS_SAME;
    if (entry->report->fault.place == PLACE_KERNEL)
        TRY(db_likeness_to_founder(db, entry->bucket, entry->report, &likeness));
    return sql_run(db, "INSERT INTO instructions VALUES (?1, key_digest(?2), ?3, ?4)",
                   VALUES(TEXT(entry->instruction), TEXT(entry->signature.key), TEXT(entry->bucket),
                          INTEGER(likeness == LIKENESS_SAME)));
}

/* Of the reports of an unconfirmed instruction: the first, and any with more in it. */
static struct error *mark_if_unconfirmed(struct db *db, const struct report_entry *entry)
{
    return sql_run(db,
                   "UPDATE reports SET wants_triage = 1 WHERE number = ?1"
                   " AND NOT (SELECT is_confirmed FROM instructions WHERE id = ?2)"
                   " AND NOT EXISTS (SELECT 1 FROM reports AS other WHERE instruction = ?2"
                   "                 AND number != ?1 AND worth >= reports.worth)",
                   VALUES(INTEGER(entry->number), TEXT(entry->instruction)));
}

struct error *db_enter_instruction(struct db *db, const struct report_entry *entry)
{
    const struct report *report = entry->report;
    if (report->origin != ORIGIN_CAPTURED)
        return NULL;

    TRY(sql_run(db, "UPDATE buckets SET founder = ?2 WHERE id = ?1 AND founder IS NULL",
                VALUES(TEXT(entry->bucket), TEXT(report->id))));
    if (entry->instruction) {
        TRY(add_instruction(db, entry));
        return mark_if_unconfirmed(db, entry);
    }

    /* A hang or a GPU's fault has no instruction, so any sample may be another bug. */
    if (report->fault.place != PLACE_KERNEL || report->fault.kind == FAULT_SIGNAL ||
        report->content != CONTENT_DATA)
        return NULL;
    return sql_run(db, "UPDATE reports SET wants_triage = 1 WHERE number = ?1",
                   VALUES(INTEGER(entry->number)));
}

struct error *db_confirm_instruction(struct db *db, const char *key, const char *instruction,
                                     const char *bucket)
{
    return sql_run(db, "INSERT OR REPLACE INTO instructions VALUES (?1, key_digest(?2), ?3, 1)",
                   VALUES(TEXT(instruction), TEXT(key), TEXT(bucket)));
}

struct error *db_is_confirmed(struct db *db, const char *key, const char *instruction,
                              const char *bucket, bool *is_confirmed)
{
    return sql_bool(db,
                    "SELECT iif(?2 IS NULL,"
                    " NOT EXISTS (SELECT 1 FROM instructions"
                    "             WHERE key_digest = key_digest(?1) AND bucket != ?3),"
                    " (SELECT is_confirmed FROM instructions WHERE id = ?2))"
                    " AND NOT " IS_PARTED("key_digest(?1)"),
                    VALUES(TEXT(key), TEXT(instruction), TEXT(bucket)), is_confirmed);
}

struct error *db_has_sample(struct db *db, const char *instruction, int worth, bool *has_sample)
{
    return sql_bool(
        db,
        "SELECT NOT " IS_PARTED(
            "(SELECT key_digest FROM instructions WHERE id = ?1)") " FROM reports WHERE "
                                                                   "instruction = ?1 AND worth >= "
                                                                   "?2 LIMIT 1",
        VALUES(TEXT(instruction), INTEGER(worth)), has_sample);
}
