#include "runner/result/wrong_results.h"

#include "source/text/expectation.h"

GBytes *replay_results(const struct fault *fault, const struct trace *trace,
                       const struct replay_result *result)
{
    SCOPED(expectation) expectation = {0};
    if (result->ending != ENDING_FINISHED || !expectation_of(trace, fault, &expectation))
        return NULL;

    const struct value *from = call_value(expectation.read, MEANS_FROM);
    uint64_t offset = from->kind == VALUE_POINTER ? from->number : 0;
    uint64_t size = call_value(expectation.read, MEANS_TO)->size;
    GBytes *all = replay_contents(result, from->object);
    if (!all || offset > g_bytes_get_size(all) || size > g_bytes_get_size(all) - offset)
        return NULL;
    return g_bytes_new_from_bytes(all, offset, size);
}

bool replay_has_wrong_results(const struct fault *fault, const struct trace *trace,
                              const struct replay_result *result, struct mismatch *found)
{
    g_autoptr(GBytes) got = replay_results(fault, trace, result);
    SCOPED(expectation) expectation = {0};
    SCOPED(mismatch) unwanted = {0};
    return got && expectation_of(trace, fault, &expectation) &&
           expectation_is_missed(&expectation, g_bytes_get_data(got, NULL), found ?: &unwanted);
}

char *wrong_results_text(const struct fault *fault, const struct trace *trace,
                         const struct replay_result *result)
{
    SCOPED(mismatch) found = mismatch_copy(&fault->mismatch);
    return replay_has_wrong_results(fault, trace, result, &found) ? mismatch_text(&found) : NULL;
}

bool replay_lacks_results(const struct fault *fault, const struct trace *trace,
                          const struct replay_result *result)
{
    g_autoptr(GBytes) got = replay_results(fault, trace, result);
    return fault->kind == FAULT_MISMATCH && !got;
}
