/* What the reader of a journal needs of an API beyond its table and its model. */
#pragma once

#include "collector/handler/reader/reading.h"

/* One argument of a record that is not null. */
struct raw_argument {
    struct reading *reading;
    const struct journal_record *record;
    const struct api_parameter *parameter;
    uint64_t word;
    struct attached attached;
    const uint64_t *words; /* the attached bytes, as an array */
    size_t word_count;
};

struct api_decoder {
    /* How the file names of its loaders begin. Their frames are left out of call sites. */
    const char *loader_prefix;

    /* How many of a site's innermost frames the API's compiler has added; or NULL for none. */
    size_t (*count_added_frames)(const struct stack *site);

    /* An event that no command has been given counts as complete. */
    bool awaits_unset_events;

    /* The calls that upload plain bytes to a buffer and to SVM. They are filled in by meanings. */
    call_id buffer_upload;
    call_id region_upload;

    /* Decodes attached bytes whose form only the API knows. False where the role says it all. */
    bool (*argument)(const struct raw_argument *argument, struct value *value);

    /* The size in bytes of the memory object that the call makes, where its record has none. */
    uint64_t (*memory_size)(const struct call *maker);

    /* Has the call that makes a memory object fill it from its MEANS_FROM. */
    void (*copy_from_host)(struct call *maker);

    /* Whether the host may upload to the buffer that the call makes. */
    bool (*takes_uploads)(const struct call *maker);

    /* Gives programs that were made from cached binaries their source back, or notes the lack. */
    void (*find_sources)(struct reading *reading);
};

extern const struct api_decoder *const api_decoders[API_ID_COUNT];

static inline const struct api_decoder *decoder_of(call_id id)
{
    return api_decoders[api_calls[id].api];
}
