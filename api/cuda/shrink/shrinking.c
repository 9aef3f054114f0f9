#include "api/cuda/shrink/shrinking.h"

#include <inttypes.h>

#include "api/cuda/shrink/forms.h"
#include "api/cuda/shrink/module.h"

/* A grid has no offset, so no part of one keeps its ids by itself. */
static char *whole_range_query(G_GNUC_UNUSED const struct launch *launch,
                               G_GNUC_UNUSED const struct range *part,
                               G_GNUC_UNUSED const char *function, G_GNUC_UNUSED int dimension)
{
    return NULL;
}

static bool get_image_sides(G_GNUC_UNUSED const struct call *maker,
                            G_GNUC_UNUSED uint64_t sides[MAX_DIMENSIONS])
{
    return false;
}

/* ---- Ids as numbers, in CUDA C++ and in PTX alike */

static gboolean append_id(const GMatchInfo *match, GString *code, void *context)
{
    const struct fixed_ids *ids = context;
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *side = g_match_info_fetch(match, 2);
    int dimension = *side - 'x';
    uint64_t block = MAX(ids->whole.local[dimension], 1);

    uint64_t number = block;
    if (strcmp(name, "blockIdx") == 0 || strcmp(name, "%ctaid") == 0)
        number = ids->work_item[dimension] / block;
    else if (strcmp(name, "gridDim") == 0 || strcmp(name, "%nctaid") == 0)
        number = ids->whole.global[dimension] / block;
    else if (strcmp(name, "threadIdx") == 0 || strcmp(name, "%tid") == 0)
        number = ids->work_item[dimension] % block;

    g_string_append_printf(code, "%" PRIu64 "%s", number,
                           ids->keeps_type && *name != '%' ? "u" : "");
    return FALSE;
}

static char *with_fixed_ids(const char *code, const struct fixed_ids *ids)
{
    g_autofree char *pattern =
        g_strdup_printf("(?<![\\w.])(blockIdx|gridDim|%%n?ctaid%s)\\s*\\.\\s*([xyz])\\b",
                        ids->keeps_group ? "" : "|threadIdx|blockDim|%n?tid");
    g_autoptr(GRegex) id = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(id, code, -1, 0, 0, append_id, (void *)ids, NULL);
}

const struct api_shrinking cuda_shrinking = {
    .modules = &ptx_edits,
    .editable_forms = cuda_editable_forms,
    .whole_range_query = whole_range_query,
    .with_fixed_ids = with_fixed_ids,
    .get_image_sides = get_image_sides,
    .page_size = 2 << 20,
};
