#include "collector/recorder/journal/log.h"

#include <string.h>
#include <sys/mman.h>

atomic_bool log_wants_tending;

PER_JOURNAL struct log_end log_end;

static PER_JOURNAL struct {
    struct block *blocks[JOURNAL_EPOCHS];
    const void *highest_chunk;
} state;

static struct journal_chunk *add_chunk(struct chain *chain)
{
    struct journal_chunk *chunk = arena_take_unit();
    if (!chunk)
        return NULL;

    /* One call costs half as much as a fault for each page. A short run needs few of them. */
    if (chain->last && (void *)chunk > state.highest_chunk) {
        madvise(chunk, sizeof *chunk, MADV_POPULATE_WRITE);
        state.highest_chunk = chunk;
    }

    chunk->next = 0;
    chunk->used = 0;
    if (chain->last)
        chain->last->next = session_offset(chunk);
    else
        *chain->first = session_offset(chunk);

    chain->last = chunk;
    log_wants_tending = true;
    return chunk;
}

bool chain_append(struct chain *chain, const struct journal_record *record)
{
    struct journal_chunk *chunk = chain->last;
    if (!chunk || chunk->used + record->size > sizeof chunk->records)
        chunk = add_chunk(chain);
    if (!chunk)
        return false;

    size_t used = chunk->used;
    memcpy(chunk->records + used, record, record->size);
    atomic_store_explicit(&chunk->used, used + record->size, memory_order_release);
    return true;
}

void chain_give(uint64_t *first)
{
    struct journal_chunk *chunk = session_at(*first);
    for (*first = 0; chunk; chunk = session_at(chunk->next))
        arena_give_unit(chunk);
}

struct journal_epoch *log_epoch(uint32_t number)
{
    return &session.journal->epochs[number % JOURNAL_EPOCHS];
}

uint32_t log_epoch_count(void)
{
    return session.journal->newest_epoch - session.journal->oldest_epoch + 1;
}

const struct journal_record *log_append(const struct journal_record *record)
{
    if (!log_end.chain.first)
        log_end.chain.first = &log_epoch(0)->log;

    log_end.usage.record_bytes += record->size;
    log_end.calls++;
    if (!chain_append(&log_end.chain, record)) {
        session.journal->lost_calls++;
        log_wants_tending = true;
        return NULL;
    }

    const struct journal_chunk *chunk = log_end.chain.last;
    log_end.whole_records++;
    return (const void *)(chunk->records + chunk->used - record->size);
}

void log_count_contents(size_t kept, size_t skipped)
{
    log_end.usage.kept_bytes += kept;
    log_end.usage.skipped_bytes += skipped;
    log_end.usage.lossy |= skipped > 0;
    log_wants_tending = true;
}

void log_adopt(struct block **blocks)
{
    arena_move_blocks(blocks, &state.blocks[session.journal->newest_epoch % JOURNAL_EPOCHS]);
}

void log_open_epoch(struct journal_epoch epoch, bool lossy)
{
    struct journal_epoch *place = log_epoch(session.journal->newest_epoch + 1);
    *place = epoch;
    place->calls_before = log_end.calls;
    session.journal->newest_epoch++;

    log_end.chain = (struct chain){.first = &place->log};
    log_end.usage = (struct log_usage){.lossy = lossy};
    log_end.whole_before = log_end.whole_records;
}

void log_drop_oldest(void)
{
    uint32_t number = session.journal->oldest_epoch++;
    chain_give(&log_epoch(number)->checkpoint);
    chain_give(&log_epoch(number)->log);
    arena_give_blocks(&state.blocks[number % JOURNAL_EPOCHS]);
}
