#include "export/listing/steps.h"

#include <inttypes.h>

#include "export/text/quoting.h"

enum {
    LONGEST_ROUND = 256, /* in steps */
    FEWEST_ROUNDS = 3,
    INDENT = 4,
    DEEPEST_ALIGNMENT = CODE_WIDTH / 2,
    DEEPEST_BRACKETS = 8,
};

/* One for each level of nesting, from the inside. */
static const char *const loop_variables[] = {"i", "j", "k"};

/* ---- Lines */

/* A place in a line, with the brackets that are open there. */
struct line_break {
    size_t kept;
    int depth;
    int columns[DEEPEST_BRACKETS]; /* just after each */
};

/* After the last comma that fits, where that leaves no inner list split for little gain. */
static struct line_break find_break(const char *line, size_t length, int indent,
                                    struct line_break here)
{
    struct line_break best = {.kept = length, .depth = INT_MAX};
    size_t room = CODE_WIDTH - indent;
    bool in_string = false;

    for (size_t i = 0; i < length && (i < room || best.kept == length); i++) {
        here.kept = i + 1;
        if (line[i] == '"' || in_string) {
            in_string ^= line[i] == '"';
            i += line[i] == '\\';
        } else if (strchr("([{", line[i])) {
            here.columns[++here.depth % DEEPEST_BRACKETS] = indent + (int)here.kept;
        } else if (strchr(")]}", line[i]) && here.depth > 0) {
            here.depth--;
        } else if (line[i] == ',' && line[i + 1] == ' ' && here.depth > 0) {
            if (here.depth <= best.depth || i - best.kept > room / 2)
                best = here;
        }
    }
    return best;
}

static void append_line(GString *code, const char *line, size_t length, int indent)
{
    int hanging = indent + (int)strspn(line, " ") + 2 * INDENT;
    struct line_break end = {0};

    while (length > (size_t)(CODE_WIDTH - indent)) {
        end = find_break(line, length, indent, end);
        if (end.kept == length)
            break;

        g_string_append_printf(code, "%*s%.*s\n", indent, "", (int)end.kept, line);
        line += end.kept + strlen(" ");
        length -= end.kept + strlen(" ");

        int aligned = end.columns[end.depth % DEEPEST_BRACKETS];
        indent = aligned <= DEEPEST_ALIGNMENT ? aligned : hanging;
    }
    g_string_append_printf(code, "%*s%.*s\n", indent, "", (int)length, line);
}

void lines_append(GString *code, const char *lines, int indent)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        append_line(code, lines, length, indent);
        lines += length + (lines[length] == '\n');
    }
}

char *counter_text(int64_t first, int64_t stride, const char *variable)
{
    if (stride == 0)
        return g_strdup_printf("%" PRId64, first);

    GString *text = g_string_new(NULL);
    if (first != 0 || stride < 0)
        g_string_printf(text, "%" PRId64 " %c ", first, stride < 0 ? '-' : '+');
    if (ABS(stride) != 1)
        g_string_append_printf(text, "%" PRId64 " * ", ABS(stride));
    return g_string_free(g_string_append(text, variable), FALSE);
}

static char *step_text(const struct step *step, int64_t stride, const char *variable)
{
    g_autofree char *counter = counter_text(step->counter, stride, variable);
    GString *text = g_string_new(step->text);
    g_string_replace(text, COUNTER_MARK, counter, 0);
    return g_string_free(text, FALSE);
}

void steps_append(GString *code, const struct step *steps, size_t count, int indent)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && steps[i].opens_paragraph)
            g_string_append_c(code, '\n');

        g_autofree char *text = step_text(&steps[i], 0, NULL);
        lines_append(code, text, indent);
    }
}

/* ---- Loops */

char *loop_text(enum loop_style style, const char *variable, uint64_t rounds, const char *body)
{
    g_auto(GStrv) lines = g_strsplit(body, "\n", -1);
    rounds = MIN(rounds, INT64_MAX);

    GString *loop = g_string_new(NULL);
    if (style == LOOP_BRACES)
        g_string_printf(loop, "for (long %s = 0; %s < %" PRIu64 "; %s++) {\n", variable, variable,
                        rounds, variable);
    else
        g_string_printf(loop, "for %s in range(%" PRIu64 "):\n", variable, rounds);

    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(loop, "%*s%s\n", INDENT, "", *line);
    return g_string_free(g_string_append(loop, style == LOOP_BRACES ? "}\n" : ""), FALSE);
}

/* How often the first `period` of these steps come in a row, with counters that move evenly. */
static size_t count_rounds(const struct step *steps, size_t count, size_t period)
{
    size_t i = period;
    for (; i < count && steps[i].text == steps[i - period].text; i++) {
        bool is_even =
            i < 2 * period || steps[i].counter - steps[i - period].counter ==
                                  steps[i - period].counter - steps[i - 2 * period].counter;
        if (!is_even)
            break;
    }
    return i / period;
}

struct loop {
    size_t period;
    size_t rounds;
};

/* The loop that covers most of these steps from the first on; one round of one where none does. */
static struct loop find_loop(const struct step *steps, size_t count)
{
    struct loop best = {1, 1};
    for (size_t period = 1; period <= MIN(LONGEST_ROUND, count / FEWEST_ROUNDS); period++) {
        if (best.rounds > 1 && period % best.period == 0 && period < best.period * best.rounds)
            continue;

        size_t rounds = count_rounds(steps, count, period);
        if (rounds >= FEWEST_ROUNDS && period * rounds > best.period * best.rounds)
            best = (struct loop){period, rounds};
    }
    return best;
}

static char *folded_text(const struct step *steps, struct loop loop, enum loop_style style,
                         const char *variable)
{
    g_autoptr(GString) body = g_string_new(NULL);
    for (size_t i = 0; i < loop.period; i++) {
        int64_t stride = steps[i + loop.period].counter - steps[i].counter;
        g_autofree char *text = step_text(&steps[i], stride, variable);
        g_string_append(body, text);
    }
    return loop_text(style, variable, loop.rounds, body->str);
}

static void fold_once(struct steps *steps, enum loop_style style, GStringChunk *texts,
                      const char *variable)
{
    size_t kept = 0;
    for (size_t i = 0; i < steps->count;) {
        struct step step = steps->items[i];
        struct loop loop = find_loop(&steps->items[i], steps->count - i);

        if (loop.rounds > 1) {
            g_autofree char *text = folded_text(&steps->items[i], loop, style, variable);
            step.text = g_string_chunk_insert_const(texts, text);
            step.counter = 0;
            for (size_t j = 1; j < loop.period; j++)
                step.uses_status |= steps->items[i + j].uses_status;
        }
        steps->items[kept++] = step;
        i += loop.period * loop.rounds;
    }
    steps->count = kept;
}

void steps_fold(struct steps *steps, enum loop_style style, GStringChunk *texts)
{
    for (size_t level = 0; level < G_N_ELEMENTS(loop_variables); level++)
        fold_once(steps, style, texts, loop_variables[level]);
}
