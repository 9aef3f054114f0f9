/* Zeros in the place of all but the few values that matter. */
#include "core/edit/calls.h"
#include "minimizer/passes/pass.h"

enum {
    WORD = 4 /* bytes: values stay whole */
};

static bool is_zero(const struct value *value, size_t begin, size_t end)
{
    end = MIN(end, value_byte_count(value));
    if (begin >= end)
        return true;

    const char *bytes = (const char *)g_bytes_get_data(value->bytes, NULL) + begin;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, end - begin - 1) == 0;
}

static bool has_only_zeros(const struct halving *halving, size_t begin, size_t end)
{
    return is_zero(halving->things, begin * WORD, end * WORD);
}

/* Takes over the bytes. */
static struct trace *with_upload(const struct subject *subject, char *bytes, size_t size)
{
    g_autoptr(GBytes) contents = g_bytes_new_take(bytes, size);
    struct call *call = NULL;
    struct trace *candidate = copy_for_call(subject, &call);
    call_set_upload(call, contents);
    return candidate;
}

static struct trace *without_words(const struct halving *halving, size_t begin, size_t end)
{
    const struct subject *subject = halving->subject;
    const struct value *upload = halving->things;
    if (!IS_NEW(subject, subject->call->began, begin, end))
        return NULL;

    size_t size = value_byte_count(upload);
    char *bytes = g_memdup2(g_bytes_get_data(upload->bytes, NULL), size);
    memset(bytes + begin * WORD, 0, MIN(end * WORD, size) - begin * WORD);
    return with_upload(subject, bytes, size);
}

struct trace *zero_data(const struct subject *subject)
{
    const struct value *upload = call_upload(subject->call);
    struct halving halving = {subject, upload, without_words, has_only_zeros};
    return propose_halves(&halving, (upload->size + WORD - 1) / WORD);
}

struct trace *keep_known_element(const struct subject *subject)
{
    const struct byte_range *element = &subject->clues->element;
    const struct value *upload = call_upload(subject->call);
    size_t size = value_byte_count(upload);
    const struct value *target = call_value(subject->call, MEANS_TO);
    uint32_t memory = target->kind == VALUE_POINTER ? target->object : subject->call->result.object;
    if (!element->memory || memory != element->memory || size == 0)
        return NULL;

    size_t begin =
        MIN(element->offset - (target->kind == VALUE_POINTER ? target->number : 0), size);
    size_t end = begin + MIN(element->size, size - begin);
    if ((is_zero(upload, 0, begin) && is_zero(upload, end, size)) ||
        !IS_NEW(subject, subject->call->began))
        return NULL;

    char *bytes = g_malloc0(size);
    memcpy(bytes + begin, (const char *)g_bytes_get_data(upload->bytes, NULL) + begin, end - begin);
    return with_upload(subject, bytes, size);
}

struct trace *zero_scalar(const struct subject *subject)
{
    if (is_zero(call_scalar(subject->call), 0, SIZE_MAX) || !IS_NEW(subject, subject->call->began))
        return NULL;

    struct call *setter = NULL;
    struct trace *candidate = copy_for_call(subject, &setter);
    call_zero_scalar(setter);
    return candidate;
}
