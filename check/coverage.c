#include "check/coverage.h"

#include <inttypes.h>

enum {
    MOST_NAMED_KERNELS = 6
};

void coverage_clear(struct coverage *coverage)
{
    FOR_EACH (gap, coverage->gaps) {
        g_free(gap->kernel);
        g_free(gap->what);
    }
    g_free(coverage->gaps.items);
    g_free(coverage->device);
    g_free(coverage->checker);
    g_free(coverage->whole_checker);
    string_list_clear(&coverage->kernels);
    *coverage = (struct coverage){0};
}

void coverage_add_gap(struct coverage *coverage, const char *kernel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    FOR_EACH (gap, coverage->gaps) {
        if (g_strcmp0(gap->kernel, kernel) == 0 && strcmp(gap->what, what) == 0)
            return;
    }
    *list_add(&coverage->gaps) = (struct gap){g_strdup(kernel), g_steal_pointer(&what)};
}

/* " in kernels a and b", for all gaps like this one; NULL unless it is the first of them. */
static char *kernels_with_gap(const struct coverage *coverage, const struct gap *first)
{
    SCOPED(string_list) names = {0};
    size_t count = 0;
    FOR_EACH (gap, coverage->gaps) {
        if (strcmp(gap->what, first->what) != 0)
            continue;
        if (gap < first)
            return NULL;
        if (gap->kernel && ++count <= MOST_NAMED_KERNELS)
            string_list_add(&names, "%s", gap->kernel);
    }
    if (count > MOST_NAMED_KERNELS)
        string_list_add(&names, "%zu more", count - MOST_NAMED_KERNELS);

    g_autofree char *list = string_list_in_prose(&names);
    return count ? g_strdup_printf(" in kernel%s %s", count > 1 ? "s" : "", list) : g_strdup("");
}

struct string_list coverage_sentences(const struct coverage *coverage)
{
    struct string_list sentences = {0};
    if (coverage->device)
        string_list_add(&sentences,
                        "Guard pages on %s covered %" PRIu64 " of %" PRIu64 " launches.",
                        coverage->device, coverage->guarded, coverage->launches);
    if (coverage->checker)
        string_list_add(&sentences,
                        "%s ran %" PRIu64 " of %" PRIu64 " distinct launches, and %" PRIu64
                        " of their %" PRIu64 " work-items.",
                        coverage->checker, coverage->sampled, coverage->distinct,
                        coverage->items_checked, coverage->items);
    if (coverage->whole_checker)
        string_list_add(&sentences,
                        "%s checked %" PRIu64 " of %" PRIu64 " launches, with all their %" PRIu64
                        " %ss.",
                        coverage->whole_checker, coverage->sampled, coverage->launches,
                        coverage->items_checked, coverage->item_word);
    if (coverage->checker && coverage->sampled > 0 &&
        (coverage->items_checked < coverage->items || coverage->sampled < coverage->launches))
        string_list_add(&sentences, "Not covered in the other work-items and launches: races, "
                                    "divergence, uninitialized values, local and private memory.");

    FOR_EACH (gap, coverage->gaps) {
        g_autofree char *kernels = kernels_with_gap(coverage, gap);
        if (kernels)
            string_list_add(&sentences, "Not covered%s: %s.", kernels, gap->what);
    }
    return sentences;
}
