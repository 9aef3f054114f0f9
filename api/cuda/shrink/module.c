#include "api/cuda/shrink/module.h"

#include "api/cuda/binary/image.h"
#include "api/cuda/shrink/cuts.h"
#include "api/cuda/shrink/unused.h"

/* Statements of any kind, which is quick to tell. */
static size_t count_instructions(GBytes *module)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(module, &size);
    if (size == 0 || memchr(text, '\0', size - 1) || !image_has_ptx(text, size))
        return 0;

    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == ';';
    return count;
}

static char *trimmed_text(struct ptx_listing *listing, const struct string_list *roots)
{
    ptx_drop_unused_names(listing, roots);
    ptx_drop_unused_code(listing);
    ptx_drop_unused_names(listing, roots);
    return ptx_listing_text(listing);
}

static char *trim(const char *text, const struct string_list *roots)
{
    SCOPED(ptx_listing) listing = ptx_listing_read(text);
    return trimmed_text(&listing, roots);
}

static void rewrite(struct ptx_line *line, const GRegex *pattern, const char *replacement)
{
    g_autofree char *text = line->text;
    line->text = g_regex_replace(pattern, text, -1, 0, replacement, 0, NULL) ?: g_strdup(text);
}

char *ptx_for_search(const char *ptx, const struct string_list *roots)
{
    g_autoptr(GRegex) bounds =
        g_regex_new(" \\.(reqntid|maxntid|minnctapersm|maxnctapersm|maxnreg) [0-9, ]*[0-9]",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) read = g_regex_new(
        "^(@\\S+ )?ld(?:\\.weak)?(\\.global|\\.shared)?(?:\\.nc|\\.c[agsv]|\\.lu|\\.L1::\\w+|"
        "\\.L2::(?:evict_\\w+|\\d+B))*((?:\\.v[24])?\\.[bsuf]\\d+ )",
        G_REGEX_RAW, 0, NULL);

    SCOPED(ptx_listing) listing = ptx_listing_read(ptx);
    FOR_EACH (line, listing) {
        if (line->kind == LINE_HEAD)
            rewrite(line, bounds, "");
        else if (line->kind == LINE_INSTRUCTION)
            rewrite(line, read, "\\1ld.volatile\\2\\3");
    }
    return trimmed_text(&listing, roots);
}

const struct api_module_edits ptx_edits = {
    .count_instructions = count_instructions,
    .trim = trim,
    .count_cuts = ptx_count_cuts,
    .name_cuts = ptx_name_cuts,
    .with_cuts = ptx_with_cuts,
};
