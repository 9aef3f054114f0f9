#include "export/listing/steps.h"

#include <inttypes.h>

#include "export/text/quoting.h"

#define LARGEST_COUNT ((int64_t)1 << 40)

enum {
    LONGEST_ROUND = 256, /* in steps */
    FEWEST_ROUNDS = 3,
    FEWEST_UNEVEN_ROUNDS = 8, /* that are worth a table */
    MANY_ROUNDS = 16,         /* that make an even loop better than any with a table */
    INDENT = 4,
    DEEPEST_ALIGNMENT = CODE_WIDTH / 2,
    DEEPEST_BRACKETS = 8,
};

/* One for each level of nesting, from the inside. */
static const char *const loop_variables[DEEPEST_LOOP] = {"i", "j", "k"};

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

void steps_append(GString *code, const struct step *steps, size_t count, int indent)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && steps[i].opens_paragraph)
            g_string_append_c(code, '\n');

        lines_append(code, steps[i].text, indent);
    }
}

/* ---- Numbers */

bool step_number_counts(const struct step_number *number, size_t round, int64_t *value)
{
    double whole = number_value(&number->type, &number->bits.items[round]);
    bool counts = !number->type.is_float && whole > -LARGEST_COUNT && whole < LARGEST_COUNT;
    *value = counts ? (int64_t)whole : 0;
    return counts;
}

void step_drop_numbers(struct step *step)
{
    FOR_EACH (number, step->numbers)
        g_free(number->bits.items);
    g_free(TAKE(step->numbers).items);
}

void steps_clear(struct steps *steps)
{
    FOR_EACH (step, *steps)
        step_drop_numbers(step);
    g_free(steps->items);
}

/* Whether all its values are the same amount larger in the later one. */
static bool find_stride(const struct step_number *earlier, const struct step_number *later,
                        int64_t *stride)
{
    for (size_t i = 0; i < earlier->bits.count; i++) {
        int64_t from = 0;
        int64_t to = 0;
        if (earlier->bits.items[i] != later->bits.items[i] &&
            !(step_number_counts(earlier, i, &from) && step_number_counts(later, i, &to)))
            return false;
        if (i > 0 && to - from != *stride)
            return false;
        *stride = to - from;
    }
    return true;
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

static bool are_alike(const struct step *first, const struct step *second)
{
    for (size_t i = 0; first->text == second->text && i < first->numbers.count; i++) {
        const struct number_type *a = &first->numbers.items[i].type;
        const struct number_type *b = &second->numbers.items[i].type;
        if (a->size != b->size || a->is_float != b->is_float || a->is_signed != b->is_signed)
            return false;
    }
    return first->text == second->text;
}

/* Whether the numbers of the step at `index` move on as they did from the first round to the next.
 */
static bool moves_evenly(const struct step *steps, size_t index, size_t period)
{
    const struct step *first = &steps[index % period];
    for (size_t i = 0; i < first->numbers.count; i++) {
        int64_t wanted = 0;
        int64_t stride = 0;
        if (!find_stride(&first->numbers.items[i], &first[period].numbers.items[i], &wanted) ||
            !find_stride(&steps[index - period].numbers.items[i], &steps[index].numbers.items[i],
                         &stride) ||
            stride != wanted)
            return false;
    }
    return true;
}

/* How often the first `period` of these steps come in a row. */
static size_t count_rounds(const struct step *steps, size_t count, size_t period, bool is_even)
{
    size_t i = period;
    while (i < count && are_alike(&steps[i], &steps[i - period]) &&
           (!is_even || moves_evenly(steps, i, period)))
        i++;
    return i / period;
}

struct loop {
    size_t period;
    size_t rounds;
};

/* The loop that covers most of these steps from the first on; one round of one where none does. */
static struct loop find_even_loop(const struct step *steps, size_t count)
{
    struct loop best = {1, 1};
    for (size_t period = 1; period <= MIN(LONGEST_ROUND, count / FEWEST_ROUNDS); period++) {
        if (best.rounds > 1 && period % best.period == 0 && period < best.period * best.rounds)
            continue;

        size_t rounds = count_rounds(steps, count, period, true);
        if (rounds >= FEWEST_ROUNDS && period * rounds > best.period * best.rounds)
            best = (struct loop){period, rounds};
    }
    return best;
}

static bool holds_loop(const struct step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        FOR_EACH (number, steps[i].numbers) {
            if (number->bits.count >= FEWEST_UNEVEN_ROUNDS)
                return true;
        }
    }
    return false;
}

/* Whether a loop could be made among these steps, which is better done first. */
static bool holds_rounds(const struct step *steps, size_t count)
{
    for (size_t start = 0; start < count; start++) {
        for (size_t period = 1; period <= (count - start) / FEWEST_UNEVEN_ROUNDS; period++) {
            if (count_rounds(steps + start, count - start, period, false) >= FEWEST_UNEVEN_ROUNDS)
                return true;
        }
    }
    return false;
}

/* Numbers that follow no rule go into a table, where there are enough of them. */
static struct loop find_loop(const struct step *steps, size_t count)
{
    struct loop even = find_even_loop(steps, count);
    size_t longest = even.rounds < MANY_ROUNDS ? MIN(LONGEST_ROUND, count / FEWEST_ROUNDS) : 0;
    for (size_t period = 1; period <= longest; period++) {
        size_t rounds = count_rounds(steps, count, period, false);
        bool is_worth = rounds >= FEWEST_UNEVEN_ROUNDS ||
                        (rounds >= FEWEST_ROUNDS && holds_loop(steps, period));
        if (is_worth && period * rounds > even.period * even.rounds)
            return holds_rounds(steps, period) ? even : (struct loop){period, rounds};
    }
    return even;
}

/* Takes over the numbers of the step, and of those like it in the later rounds. */
static void gather_numbers(struct step *folded, struct step *step, struct loop loop,
                           const char *variable)
{
    for (size_t i = 0; i < step->numbers.count; i++) {
        struct step_number *number = list_add(&folded->numbers);
        *number = TAKE(step->numbers.items[i]);
        number->rounds[number->depth] = loop.rounds;
        number->variables[number->depth++] = variable;
        for (size_t round = 1; round < loop.rounds; round++) {
            FOR_EACH (bits, step[round * loop.period].numbers.items[i].bits)
                *list_add(&number->bits) = *bits;
        }
    }
}

static struct step folded_step(struct step *steps, struct loop loop, enum loop_style style,
                               GStringChunk *texts, const char *variable)
{
    struct step folded = {.opens_paragraph = steps->opens_paragraph};
    g_autoptr(GString) body = g_string_new(NULL);
    for (size_t i = 0; i < loop.period; i++) {
        g_string_append(body, steps[i].text);
        folded.uses_status |= steps[i].uses_status;
        gather_numbers(&folded, &steps[i], loop, variable);
    }
    for (size_t i = 0; i < loop.period * loop.rounds; i++)
        step_drop_numbers(&steps[i]);

    g_autofree char *text = loop_text(style, variable, loop.rounds, body->str);
    folded.text = g_string_chunk_insert_const(texts, text);
    return folded;
}

static void fold_once(struct steps *steps, enum loop_style style, GStringChunk *texts,
                      const char *variable)
{
    size_t kept = 0;
    for (size_t i = 0; i < steps->count;) {
        struct step *first = &steps->items[i];
        struct loop loop = find_loop(first, steps->count - i);
        steps->items[kept++] =
            loop.rounds > 1 ? folded_step(first, loop, style, texts, variable) : *first;
        i += loop.period * loop.rounds;
    }
    steps->count = kept;
}

void steps_fold(struct steps *steps, enum loop_style style, GStringChunk *texts)
{
    for (size_t level = 0; level < G_N_ELEMENTS(loop_variables); level++)
        fold_once(steps, style, texts, loop_variables[level]);
}
