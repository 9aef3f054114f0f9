#include "collector/recorder/attachments/programs.h"

#include <stdlib.h>

#include "collector/recorder/capture.h"
#include "collector/recorder/objects/objects.h"
#include "source/includes/includes.h"

static struct slice attached(const struct journal_record *record, int subject)
{
    struct slice slice = {0};
    slice.bytes = record_bytes(record, subject, &slice.size);
    return slice;
}

static struct slice argument_of(const struct journal_record *record, enum api_meaning meaning)
{
    return attached(record, api_find_meaning(record->call, meaning));
}

/* Appends the program's strings, joined. False where it was not made from source. */
static bool join_source(uint64_t handle, struct pack *text)
{
    LOCK_SCOPE;
    const struct live_object *program = objects_find(handle, OBJECT_PROGRAM);
    for (const struct saved_call *call = program ? program->calls : NULL; call; call = call->next) {
        struct slice strings = argument_of(&call->record, MEANS_SOURCES);
        for (struct slice string; pack_next(&strings, &string);)
            pack_append(text, string.bytes, string.size);
    }
    return text->size > 0;
}

static void attach_headers(struct pending_record *pending, struct slice source,
                           struct slice embedded)
{
    SCOPED_PACK headers = {0};
    includes_gather(source, argument_of(pending->record, MEANS_OPTIONS), embedded, &headers);
    if (headers.size > 0)
        pending_attach(pending, ABOUT_HEADERS, headers.bytes, headers.size);
}

void programs_attach_own_headers(struct pending_record *pending)
{
    struct slice strings = argument_of(pending->record, MEANS_SOURCES);
    struct slice source;
    if (pack_next(&strings, &source))
        attach_headers(pending, source, (struct slice){0});
}

void programs_attach_inputs(struct pending_record *pending)
{
    /* The strings that a build is given name the headers that come with it. */
    const struct journal_record *record = pending->record;
    SCOPED_PACK source = {0};
    if (join_source(record_word(record, MEANS_PROGRAM), &source))
        attach_headers(pending, pack_slice(&source),
                       attached(record, api_find_role(record->call, ROLE_STRINGS)));

    const char *variable = capture_of(pending->record)->options_variable;
    const char *options = variable ? getenv(variable) : NULL;
    if (!options || !*options)
        return;

    SCOPED_PACK setting = {0};
    pack_add_text(&setting, variable);
    pack_add_text(&setting, options);
    pending_attach(pending, ABOUT_EXTRA_OPTIONS, setting.bytes, setting.size);
}

bool programs_pack_origin(uint64_t program, call_id built_by, struct pack *origin)
{
    LOCK_SCOPE;
    const struct journal_record *build =
        object_saved_call(objects_find_live(program, OBJECT_PROGRAM), built_by);
    SCOPED_PACK source = {0};
    if (!build || !join_source(program, &source))
        return false;

    struct slice options = argument_of(build, MEANS_OPTIONS);
    struct slice headers = attached(build, ABOUT_HEADERS);
    pack_add(origin, source.bytes, source.size);
    pack_add(origin, options.bytes, options.size);
    pack_append(origin, headers.bytes, headers.size);
    return true;
}
