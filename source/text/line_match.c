#include "source/text/line_match.h"

#include "core/base/tokens.h"

enum {
    FEWEST_TOKENS = 8, /* a file with fewer may be in a source by chance */
    OPENING_LINES = 8, /* one of which must be in the source */
    LONGEST_GAP = 32,  /* in lines, of the source and the file together */
    MOST_STARTS = 256, /* that are tried for one file */
    MOST_EXCERPTS = 1000,
    HASH_FACTOR = 1000003,
};

struct code_lines code_lines_of(const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    struct code_lines lines = {.tokens = tokens.count};
    struct code_line *line = NULL;
    FOR_EACH (token, tokens) {
        if (!line || line->number != token->line)
            line = list_add(&lines);
        line->number = token->line;
        for (size_t i = 0; i < token->length; i++)
            line->hash = line->hash * HASH_FACTOR + (unsigned char)token->text[i];
    }

    for (const char *at = text; *at; at++)
        lines.last += *at == '\n' || at[1] == '\0';
    return lines;
}

void code_lines_clear(struct code_lines *lines)
{
    g_free(lines->items);
    *lines = (struct code_lines){0};
}

/* ---- Matching one file */

struct walk {
    const struct code_lines *source;
    const struct code_lines *file;
    size_t in_source;
    size_t in_file;
};

static bool are_alike(const struct walk *walk, size_t source_skip, size_t file_skip)
{
    size_t in_source = walk->in_source + source_skip;
    size_t in_file = walk->in_file + file_skip;
    return in_source < walk->source->count && in_file < walk->file->count &&
           walk->source->items[in_source].hash == walk->file->items[in_file].hash;
}

/* One line, such as a brace, is alike by chance too often, unless nothing has shifted. */
static bool is_in_step(const struct walk *walk, size_t source_skip, size_t file_skip)
{
    bool is_last = walk->in_file + file_skip + 1 == walk->file->count;
    return are_alike(walk, source_skip, file_skip) &&
           (source_skip == file_skip || is_last || are_alike(walk, source_skip + 1, file_skip + 1));
}

static bool find_next_alike(const struct walk *walk, size_t *source_skip, size_t *file_skip)
{
    for (size_t gap = 0; gap <= LONGEST_GAP; gap++) {
        for (*file_skip = 0; *file_skip <= gap; ++*file_skip) {
            *source_skip = gap - *file_skip;
            if (is_in_step(walk, *source_skip, *file_skip))
                return true;
        }
    }
    return false;
}

/* Returns how many lines are alike. Those between them are paired where both sides have as many. */
static size_t walk_on(struct walk *walk, struct file_match *match)
{
    size_t alike = 0;
    size_t source_skip = 0;
    size_t file_skip = 0;
    while (walk->in_file < walk->file->count && find_next_alike(walk, &source_skip, &file_skip)) {
        for (size_t back = source_skip == file_skip ? file_skip + 1 : 1; back-- > 0;) {
            *list_add(&match->pairs) =
                (struct line_pair){walk->in_source + source_skip - back,
                                   walk->file->items[walk->in_file + file_skip - back].number};
        }
        alike++;
        match->score -= (int64_t)source_skip;
        walk->in_source += source_skip + 1;
        walk->in_file += file_skip + 1;
    }
    match->score += (int64_t)alike - (int64_t)(walk->file->count - alike);
    return alike;
}

static bool find_start(struct walk *walk)
{
    for (size_t skip = 0; skip < OPENING_LINES; skip++) {
        if (is_in_step(walk, 0, skip)) {
            walk->in_file = skip;
            return true;
        }
    }
    return false;
}

void file_matches_add(struct file_matches *matches, const struct code_lines *source,
                      const struct code_lines *file, const char *path)
{
    int starts = file->tokens >= FEWEST_TOKENS ? MOST_STARTS : 0;
    for (size_t start = 0; start < source->count && starts > 0; start++) {
        struct walk walk = {source, file, start, 0};
        if (!find_start(&walk))
            continue;

        starts--;
        struct file_match match = {.last_line = file->last};
        size_t alike = walk_on(&walk, &match);
        if (alike * 4 >= file->count * 3 && match.score > 0) {
            match.path = g_strdup(path);
            *list_add(matches) = match;
        } else {
            g_free(match.pairs.items);
        }
    }
}

void file_matches_clear(struct file_matches *matches)
{
    FOR_EACH (match, *matches) {
        g_free(match->path);
        g_free(match->pairs.items);
    }
    g_free(matches->items);
    *matches = (struct file_matches){0};
}

/* ---- Choosing among the matches */

/* The match that has a code line of the source, with that line's number in its file. */
struct owner {
    const struct file_match *match;
    int line;
};

static int compare_scores(const void *a, const void *b)
{
    int64_t first = (*(const struct file_match *const *)a)->score;
    int64_t second = (*(const struct file_match *const *)b)->score;
    return (first < second) - (first > second);
}

static void claim_lines(const struct file_match *match, struct owner *owners)
{
    FOR_EACH (pair, match->pairs) {
        if (owners[pair->in_source].match)
            return;
    }
    FOR_EACH (pair, match->pairs)
        owners[pair->in_source] = (struct owner){match, pair->in_file};
}

static bool continues(const struct code_lines *source, const struct owner *owners, size_t index)
{
    return index < source->count && owners[index].match == owners[index - 1].match &&
           owners[index].line - owners[index - 1].line ==
               source->items[index].number - source->items[index - 1].number;
}

/* The code lines from `first` up to `end`, with the comments and empty lines around them. */
static struct excerpt excerpt_of(const struct code_lines *source, const struct owner *owners,
                                 size_t first, size_t end, int free_from)
{
    const struct file_match *match = owners[first].match;
    int shift = owners[first].line - source->items[first].number;
    bool follows_own = first > 0 && owners[first - 1].match == match;
    int first_line = MAX(free_from, (follows_own ? owners[first - 1].line : 0) + 1 - shift);

    int last_line = source->items[end - 1].number;
    if (match->pairs.items[match->pairs.count - 1].in_source == end - 1)
        last_line = MIN(match->last_line - shift,
                        end < source->count ? source->items[end].number - 1 : source->last);

    return (struct excerpt){.first_line = first_line,
                            .count = last_line + 1 - first_line,
                            .path = g_strdup(match->path),
                            .line = first_line + shift};
}

void file_matches_apply(const struct file_matches *matches, const struct code_lines *source,
                        struct trace *trace, uint32_t program)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    FOR_EACH (match, *matches)
        g_ptr_array_add(ranked, match);
    g_ptr_array_sort(ranked, compare_scores);

    g_autofree struct owner *owners = g_new0(struct owner, source->count + 1);
    for (unsigned i = 0; i < ranked->len; i++)
        claim_lines(ranked->pdata[i], owners);

    int free_from = 1;
    for (size_t first = 0, end; first < source->count; first = end) {
        end = first + 1;
        if (!owners[first].match || trace->excerpts.count >= MOST_EXCERPTS) {
            free_from = source->items[first].number + 1;
            continue;
        }

        while (continues(source, owners, end))
            end++;
        struct excerpt *excerpt = list_add(&trace->excerpts);
        *excerpt = excerpt_of(source, owners, first, end, free_from);
        excerpt->program = program;
        free_from = excerpt->first_line + excerpt->count;
    }
}
