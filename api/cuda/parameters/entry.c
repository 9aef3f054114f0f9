#include "api/cuda/parameters/entry.h"

#include "api/cuda/binary/module_code.h"
#include "api/cuda/table/calls.h"
#include "api/cuda/table/parameter_layout.h"

static uint64_t number_at(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? MIN(g_ascii_strtoull(digits, NULL, 10), LARGEST_PARAMETERS) : 0;
}

static void read_parameters(const char *head, struct kernel_entry *entry)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "\\.param\\s+(?:\\.align\\s+(\\d+)\\s+)?\\.([bsuf])(\\d+)[^,)\\[]*(?:\\[(\\d+)\\])?",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    uint64_t end = 0;
    for (g_regex_match(regex, head, 0, &match);
         g_match_info_matches(match) && entry->parameters.count < MOST_PARAMETERS;
         g_match_info_next(match, NULL)) {
        g_autofree char *class = g_match_info_fetch(match, 2);
        uint64_t unit = MAX(number_at(match, 3) / CHAR_BIT, 1);
        uint64_t alignment = MAX(number_at(match, 1), unit);
        uint64_t offset = (end + alignment - 1) & -alignment;
        uint64_t size = unit * (number_at(match, 4) ?: 1);
        *list_add(&entry->parameters) = (struct entry_parameter){offset, size, *class == 'f'};
        end = offset + size;
    }
}

/* The product of a directive's numbers, or 0. */
static uint64_t threads_of(const char *head, const char *directive)
{
    char *at = strstr(head, directive);
    uint64_t threads = at ? g_ascii_strtoull(at + strlen(directive), &at, 10) : 0;
    while (at && *at == ',')
        threads *= g_ascii_strtoull(at + 1, &at, 10);
    return threads;
}

/* From its name up to its body; or NULL. */
static char *find_head(const char *ptx, const char *symbol)
{
    g_autofree char *start = g_strconcat(".entry ", symbol, NULL);
    for (const char *at = ptx; (at = strstr(at, start)); at++) {
        const char *rest = at + strlen(start);
        if (*rest == '(' || g_ascii_isspace(*rest))
            return g_strndup(rest, strcspn(rest, "{;"));
    }
    return NULL;
}

struct kernel_entry kernel_entry_of(const struct model *model, const struct launch *launch)
{
    const struct call *load = model_object(model, launch->program)->maker;
    struct kernel_entry entry = {
        .load = load && load->id == CALL_cuModuleLoadData ? load : NULL,
        .symbol = value_text(model_made_with(model, launch->kernel, MEANS_NAME)),
    };

    g_autofree char *ptx = entry.load && entry.symbol ? module_ptx(entry.load) : NULL;
    g_autofree char *head = ptx ? find_head(ptx, entry.symbol) : NULL;
    if (!head)
        return entry;

    entry.has_ptx = true;
    read_parameters(head, &entry);
    entry.most_threads = threads_of(head, ".maxntid");
    entry.required_threads = threads_of(head, ".reqntid");
    return entry;
}

void kernel_entry_clear(struct kernel_entry *entry)
{
    g_free(entry->symbol);
    g_free(entry->parameters.items);
}
