#include "collector/recorder/checkpoints/inheritance.h"

#include "collector/recorder/attachments/host_changes.h"
#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/checkpoints/cut.h"
#include "collector/recorder/journal/log.h"
#include "source/includes/pack.h"

/* A pack holds this, the devices, the changes, each site with its data, then each record with its.
 */
struct summary {
    struct journal_change fork;
    uint32_t first_float_mode;
    uint32_t site_count;
};

static PER_THREAD struct pack prepared;
static struct pack inherited;

typedef void data_visitor(struct journal_data *data, void *context);

/* Contents go with their epoch, so a record that outlives that has none to offer. */
static bool holds_contents(const struct journal_record *record, int subject)
{
    if (subject >= record->word_count || record->call >= api_call_count)
        return subject == ABOUT_RESULT;
    return api_calls[record->call].parameters[subject].role == ROLE_READ_POINTER;
}

static void visit_data(const struct journal_record *record, data_visitor *visit, void *context)
{
    for (int subject = 0; subject <= ABOUT_KERNEL_NAMES; subject++) {
        const struct journal_attachment *attachment = record_attachment(record, subject);
        if (attachment && attachment->form == FORM_DATA && !holds_contents(record, subject))
            visit((struct journal_data *)attachment->payload, context);
    }
}

/* ---- In the parent */

static void pack_data(struct journal_data *data, void *pack)
{
    pack_add(pack, session_at(data->offset), data->offset ? data->size : 0);
}

static void pack_record(const struct journal_record *record, void *pack)
{
    pack_add(pack, record, record->size);
    visit_data(record, pack_data, pack);
}

static void pack_own_inheritance(struct pack *pack)
{
    const struct journal_chunk *chunk = session_at(session.journal->inheritance);
    for (; chunk; chunk = session_at(chunk->next)) {
        for (size_t at = 0; at < chunk->used;) {
            const struct journal_record *record = (const void *)(chunk->records + at);
            pack_record(record, pack);
            at += record->size;
        }
    }
}

static void pack_journal(struct pack *pack, struct journal_change fork)
{
    LOCK_SCOPE;
    const struct journal *journal = session.journal;
    fork.tick = journal->clock;

    struct summary summary = {fork, journal->first_float_mode, journal->site_count};
    pack_add(pack, &summary, sizeof summary);
    pack_add(pack, journal->devices, journal->device_count * sizeof *journal->devices);
    pack_add(pack, journal->changes, journal->change_count * sizeof *journal->changes);

    for (uint32_t i = 0; i < summary.site_count; i++) {
        struct journal_site *site = session_at(journal->sites[i]);
        pack_add(pack, site, sizeof *site);
        pack_data(&site->python, pack);
    }
    pack_own_inheritance(pack);
    cut_visit_records(pack_record, pack);
}

void inheritance_prepare(void)
{
    /* A signal handler may fork while the recorder is changing its tables. */
    if (!session.journal || lock_holder.depth > 0 || session.journal->crash.state != CRASH_NONE)
        return;

    struct journal_change fork = {.kind = CHANGE_FORK};
    struct thread *thread = thread_enter(this_thread);
    if (thread) {
        fork.site = sites_native(thread, __builtin_return_address(0));
        fork.python_site = sites_python();
        thread_leave(thread);
    }
    pack_journal(&prepared, fork);
}

void inheritance_drop(void)
{
    pack_clear(&prepared);
}

/* ---- In the child */

/* A child that has made no call passes on what it got. */
void inheritance_keep(void)
{
    if (prepared.bytes)
        inherited = prepared;
    prepared = (struct pack){0};
}

static struct slice take(struct slice *rest)
{
    struct slice item = {0};
    pack_next(rest, &item);
    return item;
}

static void unpack_data(struct journal_data *data, void *rest)
{
    static PER_JOURNAL struct block *blocks;
    struct slice bytes = take(rest);
    struct block *block =
        bytes.size ? arena_take_block(bytes.size, LIFETIME_OBJECT, &blocks) : NULL;
    data->offset = block ? session_offset(memcpy(block->bytes, bytes.bytes, bytes.size)) : 0;
}

static uint32_t unpack_array(struct slice *rest, void *array, size_t item_size)
{
    struct slice items = take(rest);
    if (items.size > 0)
        memcpy(array, items.bytes, items.size);
    return items.size / item_size;
}

/* Each keeps its number. */
static bool unpack_sites(struct slice *rest, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint16_t number;
        struct journal_site *site = sites_add(&number);
        if (!site)
            return false;
        unpack_array(rest, site, sizeof *site);
        unpack_data(&site->python, rest);
    }
    return true;
}

static void forget_contents(const struct journal_record *record)
{
    for (int subject = 0; subject < record->word_count; subject++) {
        const struct journal_attachment *attachment = record_attachment(record, subject);
        if (attachment && attachment->form == FORM_DATA && holds_contents(record, subject))
            ((struct journal_data *)attachment->payload)->offset = 0;
    }
}

static void unpack_records(struct slice *rest)
{
    struct chain chain = {.first = &session.journal->inheritance};
    for (struct slice item; (item = take(rest)).size > 0;) {
        const struct journal_record *record = (const void *)item.bytes;
        forget_contents(record);
        visit_data(record, unpack_data, rest);
        if (!chain_append(&chain, record))
            session.journal->lost_calls++;
    }
}

void inheritance_adopt(void)
{
    struct journal *journal = session.journal;
    struct slice rest = pack_slice(&inherited);
    struct summary summary = {0};
    if (unpack_array(&rest, &summary, sizeof summary) == 0)
        return;

    journal->clock = summary.fork.tick;
    journal->first_float_mode = summary.first_float_mode;
    journal->device_count = unpack_array(&rest, journal->devices, sizeof *journal->devices);
    journal->change_count = unpack_array(&rest, journal->changes, sizeof *journal->changes);
    host_changes_add(summary.fork);

    if (unpack_sites(&rest, summary.site_count))
        unpack_records(&rest);
    pack_clear(&inherited);
}
