#include "collector/handler/reader/uploads.h"

#include "collector/handler/reader/decoder.h"

struct call *upload_add(struct reading *reading, const struct call *maker, uint32_t queue,
                        struct value contents, uint64_t began, uint32_t thread)
{
    const struct api_decoder *decoder = decoder_of(maker->id);
    bool is_svm = call_api(maker)->result_kind == OBJECT_SVM;
    uint32_t memory = maker->result.object;

    struct call *upload = reading_add(
        reading, is_svm ? decoder->region_upload : decoder->buffer_upload, began, thread);
    *argument_of(upload, MEANS_QUEUE) = value_object(queue);
    *argument_of(upload, MEANS_TO) =
        is_svm ? value_pointer(memory, 0, contents.size, NULL) : value_object(memory);
    *argument_of(upload, MEANS_FROM) = contents;
    *argument_of(upload, MEANS_SIZE) = value_number(contents.size);
    return upload;
}
