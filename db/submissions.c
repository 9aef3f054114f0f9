#include "db/submissions.h"

#include <time.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/report/file.h"
#include "db/blobs.h"
#include "db/bucket_state.h"
#include "db/buckets.h"
#include "db/counts.h"
#include "db/instructions.h"
#include "db/report_entry.h"
#include "db/statement.h"

enum {
    MOST_STAGED_IN_MEMORY = 256 * 1024
};

/* ---- Staging */

struct staged_part {
    GBytes *bytes; /* or NULL where it lies in the file */
    off_t offset;
    size_t size;
};

struct staged_blob {
    struct digest digest;
    size_t parts_end; /* its parts begin where the blob before it ends */
};

struct staged_report {
    struct report_sink sink;
    struct report *report;
    struct report_entry entry;
    LIST_OF(struct staged_part) parts;
    LIST_OF(struct staged_blob) blobs;
    size_t size;
    int file;
    GBytes *as_sent; /* or NULL where it has parts */
};

static struct error *stage_piece(struct report_sink *sink, const void *data, size_t size)
{
    struct staged_report *staged = (struct staged_report *)sink;
    g_autoptr(GBytes) compressed = NULL;
    TRY(blob_compress_part(data, size, &compressed));

    struct staged_part *part = list_add(&staged->parts);
    part->size = g_bytes_get_size(compressed);
    staged->size += size;
    if (staged->size <= MOST_STAGED_IN_MEMORY) {
        part->bytes = g_steal_pointer(&compressed);
        return NULL;
    }

    if (staged->file < 0) {
        g_autofree char *home = path_of_home();
        TRY(file_without_name(home, &staged->file));
    }
    part->offset = lseek(staged->file, 0, SEEK_CUR);
    return descriptor_write_all(staged->file, g_bytes_get_data(compressed, NULL), part->size);
}

static void end_member(struct report_sink *sink, enum report_member member,
                       const struct digest *digest)
{
    struct staged_report *staged = (struct staged_report *)sink;
    *list_add(&staged->blobs) = (struct staged_blob){*digest, staged->parts.count};

    if (member == MEMBER_JSON)
        staged->entry.json = *digest;
    if (member == MEMBER_TRACE)
        staged->entry.lines = *digest;
}

static struct staged_report *staged_report_new(void)
{
    struct staged_report *staged = g_new0(struct staged_report, 1);
    staged->sink = (struct report_sink){.take_piece = stage_piece, .end_member = end_member};
    staged->file = -1;
    return staged;
}

static struct staged_report *with_entry(struct staged_report *staged)
{
    staged->entry.report = staged->report;
    staged->entry.signature = report_signature(staged->report);
    staged->entry.received = time(NULL);
    return staged;
}

struct error *report_stage(GBytes *file, int descriptor, size_t limit, struct staged_report **made)
{
    AUTO(staged_report) staged = staged_report_new();
    TRY(report_file_stream(file, descriptor, limit, &staged->sink, &staged->report));
    *made = with_entry(g_steal_pointer(&staged));
    return NULL;
}

struct error *report_stage_as_sent(GBytes *file, size_t limit, struct staged_report **made)
{
    AUTO(staged_report) staged = staged_report_new();
    TRY(report_file_skim(file, MIN(limit, MOST_STAGED_IN_MEMORY), &staged->report));
    staged->as_sent = g_bytes_ref(file);
    *made = with_entry(g_steal_pointer(&staged));
    return NULL;
}

void staged_report_free(struct staged_report *staged)
{
    FOR_EACH (part, staged->parts)
        g_bytes_unref(part->bytes);
    g_bytes_unref(staged->as_sent);
    g_free(staged->parts.items);
    g_free(staged->blobs.items);
    packed_trace_clear(&staged->sink.outline);
    descriptor_close(&staged->file);
    report_entry_clear(&staged->entry);
    report_free(staged->report);
    g_free(staged);
}

struct error *db_would_be_best(struct db *db, const struct staged_report *staged, bool *would_be)
{
    int64_t best = -1;
    TRY(sql_integer(db,
                    "SELECT worth FROM reports"
                    " WHERE id = (SELECT report FROM buckets WHERE key_digest = key_digest(?1))",
                    VALUES(TEXT(staged->entry.signature.key)), &best));
    *would_be = worth_of(staged->report->origin, staged->report->content) > best;
    return NULL;
}

struct error *staged_report_check_trace(const struct staged_report *staged)
{
    AUTO(trace) trace = NULL;
    if (!staged->sink.outline.lines)
        return NULL;
    return error_wrap(trace_unpack(&staged->sink.outline, &trace), "the report is damaged");
}

/* ---- Reports */

static struct error *fetch_part(const struct staged_report *staged, const struct staged_part *part,
                                GBytes **bytes)
{
    if (part->bytes) {
        *bytes = g_bytes_ref(part->bytes);
        return NULL;
    }

    g_autofree void *data = g_malloc(part->size);
    if (pread(staged->file, data, part->size, part->offset) != (ssize_t)part->size)
        return error_from_errno("cannot read the upload back");
    *bytes = g_bytes_new_take(g_steal_pointer(&data), part->size);
    return NULL;
}

static struct error *store_contents(struct db *db, const struct staged_report *staged)
{
    if (staged->as_sent)
        return sql_run(db, "INSERT INTO report_files VALUES (?1, ?2)",
                       VALUES(INTEGER(staged->entry.number), BLOB(staged->as_sent)));

    struct blob_user user = {staged->entry.number, USED_BY_REPORT};
    size_t start = 0;
    FOR_EACH (blob, staged->blobs) {
        bool is_stored = false;
        TRY(blob_use(db, user, blob->digest.hex, &is_stored));

        for (size_t i = start; !is_stored && i < blob->parts_end; i++) {
            g_autoptr(GBytes) part = NULL;
            TRY(fetch_part(staged, &staged->parts.items[i], &part));
            TRY(blob_store_part(db, blob->digest.hex, i - start, part));
        }
        start = blob->parts_end;
    }
    return NULL;
}

/* A crash that may yet turn out to be another bug is told nothing about this one. */
static struct error *tell_if_confirmed(struct db *db, const char *key, const char *instruction,
                                       struct receipt *receipt)
{
    bool is_confirmed = false;
    TRY(db_is_confirmed(db, key, instruction, receipt->bucket, &is_confirmed));
    return is_confirmed ? db_what_is_known(db, receipt->bucket, &receipt->known) : NULL;
}

struct error *db_submit_report(struct db *db, struct staged_report *staged, struct receipt *receipt,
                               bool *is_new)
{
    TRY(db_enter_report(db, &staged->entry));
    *is_new = staged->entry.number != 0;
    if (*is_new)
        TRY(store_contents(db, staged));

    receipt->id = g_strdup(staged->report->id);
    receipt->bucket = g_strdup(staged->entry.bucket);
    return tell_if_confirmed(db, staged->entry.signature.key, staged->entry.instruction, receipt);
}

/* ---- Crash summaries */

static struct error *decide_on_report(struct db *db, const struct crash_summary *summary,
                                      const char *instruction, int samples, struct receipt *receipt)
{
    int worth = worth_of(ORIGIN_CAPTURED, summary->content);
    bool has_enough = false;
    TRY(sql_bool(db,
                 "SELECT worth >= ?2 AND EXISTS (SELECT 1 FROM reports WHERE bucket = ?1"
                 "                               LIMIT 1 OFFSET ?3 - 1)"
                 " FROM reports WHERE id = (SELECT report FROM buckets WHERE id = ?1)",
                 VALUES(TEXT(receipt->bucket), INTEGER(worth), INTEGER(samples)), &has_enough));

    bool is_confirmed = false;
    bool has_sample = false;
    TRY(db_is_confirmed(db, summary->signature, instruction, receipt->bucket, &is_confirmed));
    if (!is_confirmed)
        TRY(db_has_sample(db, instruction, worth, &has_sample));

    g_autofree char *unfixed = NULL;
    TRY(db_find_unfixed_version(db, receipt->bucket, summary, &unfixed));
    receipt->wants_report = !has_enough || unfixed || !(is_confirmed || has_sample);
    if (unfixed || !is_confirmed)
        return NULL;
    return db_what_is_known(db, receipt->bucket, &receipt->known);
}

struct error *db_submit_summary(struct db *db, const struct crash_summary *summary, int samples,
                                struct receipt *receipt)
{
    g_autofree char *instruction = instruction_id(summary->signature, summary->instruction);
    receipt->id = g_strdup(summary->report);
    TRY(sql_text(db, "SELECT bucket FROM reports WHERE id = ?1", VALUES(TEXT(summary->report)),
                 &receipt->bucket));
    if (receipt->bucket)
        return tell_if_confirmed(db, summary->signature, instruction, receipt);

    TRY(db_find_bucket(db, summary->signature, instruction, &receipt->bucket));
    receipt->wants_report = true;
    if (receipt->bucket)
        TRY(decide_on_report(db, summary, instruction, samples, receipt));
    if (receipt->wants_report)
        return NULL;
    return db_count_without_report(db, receipt->bucket, instruction, summary);
}
