#include "collector/recorder/attachments/host_changes.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/recorder/capture.h"
#include "core/trace/float_mode.h"

static PER_JOURNAL _Atomic uint64_t known_environment;

void host_changes_add(struct journal_change change)
{
    struct journal *journal = session.journal;
    if (journal->change_count == JOURNAL_CHANGES) {
        journal->flags |= JOURNAL_CHANGES_MISSED;
        return;
    }
    journal->changes[journal->change_count] = change;
    journal->change_count++;
}

/* ---- Settings */

/* setenv() and putenv() put a new string in the place of the old. */
static uint64_t hash_environment(void)
{
    /* No step waits for the one before, as this runs for each new kernel. */
    uint64_t hash = 1;
    for (char **variable = environ; variable && *variable; variable++) {
        uint64_t mixed = (uint64_t)*variable * HASH_FACTOR;
        hash += mixed ^ mixed >> 29;
    }
    return hash;
}

static bool is_setting_of(const char *text, const char *name)
{
    size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && (text[length] == '=' || text[length] == '\0');
}

/* "NAME=VALUE" as the journal has it so far, or the bare name where it is unset. */
static const char *known_setting(const char *name)
{
    const struct journal *journal = session.journal;
    for (uint32_t i = journal->change_count; i-- > 0;) {
        if (is_setting_of(journal->changes[i].setting, name))
            return journal->changes[i].setting;
    }
    return name;
}

static void look_at_setting(const char *name, uint64_t tick)
{
    const char *value = getenv(name);
    struct journal_change change = {.tick = tick, .kind = CHANGE_SETTING};
    snprintf(change.setting, sizeof change.setting, "%s%s%s", name, value ? "=" : "", value ?: "");
    if (strcmp(change.setting, known_setting(name)) != 0)
        host_changes_add(change);
}

static void look_at_settings(uint64_t tick)
{
    uint64_t hash = hash_environment();
    if (hash == known_environment)
        return;

    LOCK_SCOPE;
    known_environment = hash;
    for (int api = 0; api < API_ID_COUNT; api++) {
        for (const char *const *name = api_captures[api]->settings; *name; name++)
            look_at_setting(*name, tick);
    }
}

/* ---- The floating-point mode */

/* A replay's threads all start in the mode that the driver started in. */
static uint32_t mode_in_replay(const struct thread *thread)
{
    return thread->has_own_float_mode ? thread->float_mode : session.journal->first_float_mode;
}

static void look_at_float_mode(struct thread *thread, uint64_t tick)
{
    uint32_t mode = float_mode_get();
    if (mode == mode_in_replay(thread))
        return;

    LOCK_SCOPE;
    if (tick == 0) {
        session.journal->first_float_mode = mode;
        return;
    }
    thread->has_own_float_mode = true;
    thread->float_mode = mode;
    host_changes_add(
        (struct journal_change){.tick = tick, .kind = CHANGE_FLOAT_MODE, .float_mode = mode});
}

void host_changes_look(const struct pending_record *pending, bool sets_up)
{
    const struct journal_record *record = pending->record;
    uint64_t tick = sets_up && session.journal->device_count == 0 ? 0 : record->began;

    /* A callback runs in whatever mode the driver gave its thread. */
    if (!record->callback)
        look_at_float_mode(pending->thread, tick);

    /* A driver reads its settings as it starts, and as it compiles. */
    if (sets_up || api_calls[record->call].result_kind == OBJECT_KERNEL ||
        record_has(record, EFFECT_LAUNCH))
        look_at_settings(tick);
}
