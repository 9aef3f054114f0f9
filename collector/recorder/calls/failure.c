#include "collector/recorder/calls/failure.h"

#include <pthread.h>

#include "collector/recorder/attachments/python_code.h"
#include "collector/recorder/capture.h"
#include "collector/recorder/crash/evidence.h"

PER_JOURNAL _Atomic unsigned failure_ends_with;
static PER_JOURNAL unsigned failed_effects;
static PER_JOURNAL atomic_bool is_noting;

/* A program that ignores an error reads its results all the same, so a read proves little. */
static unsigned effects_of_going_on(unsigned failed)
{
    if (failed & EFFECT_BUILD)
        return EFFECT_BUILD | EFFECT_LAUNCH;
    if (failed & EFFECT_LAUNCH)
        return EFFECT_BUILD | EFFECT_LAUNCH | EFFECT_CREATE;
    if (failed & EFFECT_QUERY)
        return ~(unsigned)(EFFECT_RELEASE | EFFECT_FREE);
    return EFFECT_BUILD | EFFECT_CREATE | EFFECT_ENQUEUE;
}

/* Tidying up fails because of the failure before it, and so does all that needs a failed build. */
static bool follows_from_failure(unsigned effects)
{
    if (!crash_follows_failure(&session.journal->crash) || (failed_effects & EFFECT_QUERY))
        return false;
    if (failed_effects & EFFECT_BUILD)
        return !(effects & EFFECT_BUILD);
    return effects & (EFFECT_QUERY | EFFECT_RELEASE | EFFECT_FREE | EFFECT_WAIT);
}

/* The exception that ends a Python program may have nothing to do with the call. */
static void save_exception(void)
{
    static const char script[] =
        "import sys, traceback\n"
        "error = sys.last_value\n"
        "lines = traceback.format_exception(type(error), error, error.__traceback__)\n"
        "result = ''.join([*lines, '\\0']).encode(errors='replace')\n";

    struct journal_crash *crash = own_crash();
    SCOPED_PACK text = {0};
    if (!crash || !crash->failure.call)
        return;

    python_code_run(script, &text);
    text_copy(crash->failure.exception, sizeof crash->failure.exception, text.bytes);
}

static void keep(struct crash_failure *failure, const struct journal_record *record)
{
    failed_effects = api_calls[record->call].effects;
    failure->thread = pthread_self();
    failure->others_went_on = false;
    failure->build_log[0] = '\0';
    failure->python[0] = '\0';

    if ((failed_effects & EFFECT_BUILD) && capture_of(record)->read_build_log)
        capture_of(record)->read_build_log(record, failure->build_log, sizeof failure->build_log);
    if (!record->python_site)
        evidence_save_python(failure->python, sizeof failure->python);
    python_code_at_exit(save_exception);

    failure->call = record->began;
    failure_ends_with = effects_of_going_on(failed_effects);
}

void failure_note(const struct journal_record *record)
{
    if (atomic_exchange(&is_noting, true))
        return;

    if (!follows_from_failure(api_calls[record->call].effects))
        keep(&session.journal->crash.failure, record);
    is_noting = false;
}

/* Other threads work on while the one that failed may be about to exit. */
void failure_end(void)
{
    struct crash_failure *failure = &session.journal->crash.failure;
    if (failure->thread == pthread_self()) {
        failure_ends_with = 0;
        failure->call = 0;
    } else {
        failure->others_went_on = true;
    }
}
