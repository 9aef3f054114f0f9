#include "api/opencl/capture/queries.h"

#include "api/opencl/capture/driver.h"
#include "collector/recorder/attachments/programs.h"
#include "collector/recorder/journal/peek.h"
#include "source/includes/source_cache.h"

/* These queries have their parameters in the same places. */
static bool asks_for(const struct journal_record *record, cl_uint name)
{
    return record->words[clGetEventInfo_name] == name && record->words[clGetEventInfo_value];
}

static void note_poll(struct pending_record *pending)
{
    const uint64_t *words = pending->record->words;
    if (!asks_for(pending->record, CL_EVENT_COMMAND_EXECUTION_STATUS))
        return;

    cl_int state = *(const cl_int *)words[clGetEventInfo_value];
    queries_note_poll(pending, words[clGetEventInfo_event], state <= CL_COMPLETE, state);
}

const struct query_steps event_query = {.note_answer = note_poll};

/* The entries of its array, then a word with a bit for each that points to accessible memory. */
static void attach_binary_pointers(struct pending_record *pending)
{
    const struct journal_record *record = pending->record;
    uint64_t words[JOURNAL_DEVICES + 1] = {0};
    size_t count = record->words[clGetProgramInfo_value_size] / sizeof *words;
    if (count > session.journal->device_count)
        count = session.journal->device_count;
    if (count == 0 || !asks_for(record, CL_PROGRAM_BINARIES) ||
        !peek(words, (const void *)record->words[clGetProgramInfo_value], count * sizeof *words))
        return;

    for (size_t i = 0; i < count; i++)
        words[count] |= (uint64_t)(words[i] && peek_is_readable((const void *)words[i], 1)) << i;
    pending_attach(pending, clGetProgramInfo_value, words, (count + 1) * sizeof *words);
}

static void keep_source(struct pending_record *pending)
{
    const uint64_t *words = pending->record->words;
    uint64_t program = words[clGetProgramInfo_program];
    SCOPED_PACK origin = {0};
    size_t sizes[JOURNAL_DEVICES] = {0};
    if (!asks_for(pending->record, CL_PROGRAM_BINARIES) ||
        !programs_pack_origin(program, CALL_clBuildProgram, &origin) ||
        driver.clGetProgramInfo((cl_program)program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes,
                                NULL) != CL_SUCCESS)
        return;

    char *const *binaries = (char *const *)words[clGetProgramInfo_value];
    size_t count = words[clGetProgramInfo_value_size] / sizeof *binaries;
    for (size_t i = 0; i < count && i < JOURNAL_DEVICES; i++) {
        if (sizes[i] > 0 && binaries[i])
            source_cache_put((struct slice){binaries[i], sizes[i]}, pack_slice(&origin));
    }
}

const struct query_steps program_query = {attach_binary_pointers, keep_source};
