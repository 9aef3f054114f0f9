#include "db/regroup.h"

#include "db/bucket_moves.h"
#include "db/buckets.h"
#include "db/instructions.h"
#include "db/reports.h"
#include "db/sites.h"
#include "db/statement.h"

/* What the database has on a diagnosed report and its bucket. */
struct standing {
    char *bucket;
    char *bucket_site;
    char *founder_site;
    int founder_line;
    bool is_founder;
    char *diagnosed_site;
    int line;
};
DECLARE_SHAPE(standing)

/* clang-format off */
SHAPE(standing,
      FIELD(standing, bucket),
      FIELD(standing, bucket_site),
      FIELD(standing, founder_site),
      FIELD(standing, founder_line),
      FIELD(standing, is_founder),
      FIELD(standing, diagnosed_site),
      FIELD(standing, line));
/* clang-format on */

struct member {
    struct report *report;
    struct signature signature;
    struct standing standing;
    char *instruction;
    char *site;
    enum likeness likeness; /* to the founder */
};

static void member_clear(struct member *member)
{
    g_clear_pointer(&member->report, report_free);
    signature_clear(&member->signature);
    standing_clear(&member->standing);
    g_free(member->instruction);
    g_free(member->site);
}

/* ---- Loading */

static struct error *load_standing(struct db *db, const char *id, struct standing *standing)
{
    LIST_OF(struct standing) found = {0};
    TRY(sql_list(db,
                 "SELECT bucket, buckets.site AS bucket_site, founder = ?1 AS is_founder,"
                 " (SELECT site FROM reports WHERE id = founder) AS founder_site,"
                 " (SELECT json ->> 'line' FROM diagnoses WHERE report = founder) AS founder_line,"
                 " (SELECT json ->> 'site' FROM diagnoses WHERE report = ?1) AS diagnosed_site,"
                 " (SELECT json ->> 'line' FROM diagnoses WHERE report = ?1) AS line"
                 " FROM reports JOIN buckets ON buckets.id = bucket WHERE reports.id = ?1",
                 VALUES(TEXT(id)), &standing_shape, &found));
    if (found.count > 0)
        *standing = found.items[0];
    g_free(found.items);
    return NULL;
}

/* An overrun may show only later, as in the allocator. A compiler's bug is one for all kernels. */
static bool is_bug_of_kernel(const struct member *member)
{
    const struct fault *fault = &member->report->fault;
    bool names_statement = member->standing.diagnosed_site && member->standing.line;
    return fault->place == PLACE_KERNEL || (names_statement && fault->place != PLACE_COMPILER);
}

static struct error *load_member(struct db *db, struct member *member)
{
    const struct report *report = member->report;
    const struct standing *standing = &member->standing;
    TRY(load_standing(db, report->id, &member->standing));
    member->signature = report_signature(report);
    member->instruction = instruction_id_of_report(report, member->signature.key);

    /* A diagnosis may have a line and no site, and a line says more than an instruction. */
    TRY(db_likeness_to_founder(db, standing->bucket, report, &member->likeness));
    if (member->likeness != LIKENESS_SAME && standing->line && standing->founder_line)
        member->likeness =
            standing->line == standing->founder_line ? LIKENESS_UNKNOWN : LIKENESS_DIFFERENT;
    return NULL;
}

static struct error *identify_site(struct db *db, struct member *member)
{
    if (!member->standing.diagnosed_site)
        return NULL;
    TRY(db_identify_site(db, member->report, member->standing.diagnosed_site, &member->site));

    /* That may have given the bucket a fuller site. */
    standing_clear(&member->standing);
    return load_standing(db, member->report->id, &member->standing);
}

/* ---- Staying and leaving */

/* One that has shown two bugs stays with the first. Outside a kernel it is not the bug's own. */
static struct error *speaks_for_instruction(struct db *db, const struct member *member,
                                            bool *speaks)
{
    bool is_disputed = false;
    TRY(sql_bool(db,
                 "SELECT 1 FROM reports WHERE instruction = ?1 AND id != ?2 AND site NOT NULL"
                 " AND site IS NOT ?3 LIMIT 1",
                 VALUES(TEXT(member->instruction), TEXT(member->report->id), TEXT(member->site)),
                 &is_disputed));
    *speaks = member->instruction && member->report->fault.place == PLACE_KERNEL && !is_disputed;
    return NULL;
}

static struct error *stay(struct db *db, const struct member *member)
{
    bool speaks = false;
    TRY(speaks_for_instruction(db, member, &speaks));
    if (!speaks)
        return NULL;
    return db_confirm_instruction(db, member->signature.key, member->instruction,
                                  member->standing.bucket);
}

static struct error *move_to(struct db *db, const struct member *member, const char *bucket)
{
    bool speaks = false;
    TRY(speaks_for_instruction(db, member, &speaks));
    speaks &= member->likeness != LIKENESS_SAME;

    const char *id = member->report->id;
    struct crash_choice crashes = {member->standing.bucket, id,
                                   speaks ? member->instruction : NULL};
    TRY(db_move_crashes(db, &crashes, bucket));

    /* The report's id matches no crash, but still shows that the key has led to two buckets. */
    return db_confirm_instruction(db, member->signature.key, crashes.instruction ?: id, bucket);
}

static struct error *move_to_new_bucket(struct db *db, const struct member *member)
{
    g_autofree char *own_part = random_hex(ID_LENGTH);
    g_autofree char *key = g_strconcat(member->signature.key, "|", own_part, NULL);
    struct signature signature = {key, member->signature.hint, member->signature.title};

    g_autofree char *bucket = NULL;
    TRY(db_make_bucket(db, member->report, &signature, &bucket));
    TRY(sql_run(db, "UPDATE buckets SET site = ?2, founder = ?3 WHERE id = ?1",
                VALUES(TEXT(bucket), TEXT(member->site), TEXT(member->report->id))));
    return move_to(db, member, bucket);
}

/* The oldest bucket with that site, other than `except`, which may be NULL. */
static struct error *find_by_site(struct db *db, const char *site, const char *except,
                                  char **bucket)
{
    return sql_text(
        db, "SELECT id FROM buckets WHERE site = ?1 AND id IS NOT ?2 ORDER BY rowid LIMIT 1",
        VALUES(TEXT(site), TEXT(except)), bucket);
}

/* ---- Giving a bucket its site */

static struct error *merge_with_equal(struct db *db, const char *bucket, const char *site)
{
    g_autofree char *equal = NULL;
    TRY(find_by_site(db, site, bucket, &equal));
    return equal ? db_unite_buckets(db, bucket, equal) : NULL;
}

static struct error *give_site(struct db *db, const struct member *member)
{
    TRY(sql_run(db, "UPDATE buckets SET site = ?2 WHERE id = ?1",
                VALUES(TEXT(member->standing.bucket), TEXT(member->site))));
    return stay(db, member);
}

/* Reports that were diagnosed before the founder may have given the bucket another bug's site. */
static struct error *give_founders_site(struct db *db, const struct member *member)
{
    const char *bucket = member->standing.bucket;
    const struct sql_value *values = VALUES(TEXT(bucket), TEXT(member->site));
    TRY(sql_run(
        db, "UPDATE reports SET site = ?2 WHERE id = (SELECT founder FROM buckets WHERE id = ?1)",
        values));
    TRY(give_site(db, member));

    SCOPED(string_list) others = {0};
    if (!member->standing.founder_site)
        TRY(sql_texts(db, "SELECT id FROM reports WHERE bucket = ?1 AND site != ?2 ORDER BY number",
                      values, &others));
    FOR_EACH (other, others)
        TRY(db_regroup(db, *other));
    return merge_with_equal(db, bucket, member->site);
}

/* ---- Deciding */

static struct error *place_by_site(struct db *db, const struct member *member)
{
    const struct standing *standing = &member->standing;
    if (g_strcmp0(standing->bucket_site, member->site) == 0)
        return stay(db, member);

    g_autofree char *bucket = NULL;
    TRY(find_by_site(db, member->site, NULL, &bucket));
    if (bucket)
        return move_to(db, member, bucket);
    if (!standing->bucket_site && member->likeness != LIKENESS_DIFFERENT)
        return give_site(db, member);
    return move_to_new_bucket(db, member);
}

/* Another bucket of its key, whose founder faulted at the same place. */
static struct error *find_by_place(struct db *db, const struct member *member, char **bucket)
{
    SCOPED(string_list) others = {0};
    TRY(sql_texts(db, "SELECT DISTINCT bucket FROM instructions WHERE key_digest = key_digest(?1)",
                  VALUES(TEXT(member->signature.key)), &others));
    FOR_EACH (other, others) {
        enum likeness likeness = LIKENESS_UNKNOWN;
        TRY(db_likeness_to_founder(db, *other, member->report, &likeness));
        if (likeness == LIKENESS_SAME) {
            *bucket = g_steal_pointer(other);
            break;
        }
    }
    return NULL;
}

/* With no site to go by it splits where the code shows two places, as a wrong merge hides a bug. */
static struct error *place_without_site(struct db *db, const struct member *member)
{
    bool is_confirmed = false;
    if (member->instruction)
        TRY(db_is_confirmed(db, member->signature.key, member->instruction, member->standing.bucket,
                            &is_confirmed));
    if (is_confirmed || member->likeness != LIKENESS_DIFFERENT)
        return NULL;

    g_autofree char *bucket = NULL;
    TRY(find_by_place(db, member, &bucket));
    return bucket ? move_to(db, member, bucket) : move_to_new_bucket(db, member);
}

struct error *db_regroup(struct db *db, const char *id)
{
    SCOPED(member) member = {0};
    TRY(db_load_report_facts(db, id, &member.report));
    if (member.report->origin != ORIGIN_CAPTURED)
        return NULL;

    TRY(load_member(db, &member));
    if (!is_bug_of_kernel(&member))
        return NULL;

    TRY(identify_site(db, &member));
    TRY(sql_run(db, "UPDATE reports SET site = ifnull(?2, site), instruction = ?3 WHERE id = ?1",
                VALUES(TEXT(id), TEXT(member.site), TEXT(member.instruction))));
    if (!member.site)
        return place_without_site(db, &member);

    bool is_founders_bug = member.standing.is_founder ||
                           (member.likeness == LIKENESS_SAME && !member.standing.founder_site);
    if (is_founders_bug)
        return give_founders_site(db, &member);
    return place_by_site(db, &member);
}
