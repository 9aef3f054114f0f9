#include "source/text/constants.h"

#include "core/base/tokens.h"

/* Bounds the work, and the depth, on definitions that go round in circles. */
enum {
    MOST_STEPS = 400
};

struct constant {
    bool is_known;
    int64_t value;
};

struct evaluation {
    const struct macro_scope *scope;
    struct token_list words; /* with the macros expanded */
    size_t next;
    int steps;
    bool has_failed;
};

/* ---- Expanding */

static void add_word(struct evaluation *evaluation, enum token_kind kind, const char *text)
{
    *list_add(&evaluation->words) = (struct token){kind, text, .length = strlen(text)};
}

static void add_truth(struct evaluation *evaluation, const char *name)
{
    const struct macro_scope *scope = evaluation->scope;
    const char *meaning = g_hash_table_lookup(scope->meanings, name);
    bool is_sure = meaning ? strcmp(meaning, UNSURE_MEANING) != 0
                           : scope->has_all && !scope->language->may_be_predefined(name);
    if (is_sure)
        add_word(evaluation, TOKEN_NUMBER, meaning ? "1" : "0");
    else
        add_word(evaluation, TOKEN_WORD, "unknown");
}

static void expand(struct evaluation *evaluation, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    for (size_t i = 0; i < tokens.count && !evaluation->has_failed; i++) {
        evaluation->has_failed = ++evaluation->steps > MOST_STEPS;
        bool asks = token_list_has(&tokens, i, "defined");
        bool has_brackets = asks && token_list_has(&tokens, i + 1, "(");
        i = MIN(i + asks + has_brackets, tokens.count - 1);

        g_autofree char *name = token_list_join(&tokens, i, i + 1, "");
        const char *meaning = g_hash_table_lookup(evaluation->scope->meanings, name);
        if (tokens.items[i].kind != TOKEN_WORD)
            *list_add(&evaluation->words) = tokens.items[i];
        else if (asks || !meaning || strcmp(meaning, UNSURE_MEANING) == 0)
            add_truth(evaluation, name);
        else
            expand(evaluation, meaning);
        i += has_brackets;
    }
}

/* ---- Evaluating */

enum operation {
    OR,
    AND,
    BIT_OR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    LEFT,
    RIGHT,
    PLUS,
    MINUS,
    TIMES,
    DIVIDED,
    REMAINDER,
    OPERATIONS
};

static const struct {
    const char *text;
    int rank;
} operators[OPERATIONS] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"&", 4}, {"==", 5}, {"!=", 5}, {"<", 6}, {">", 6}, {"<=", 6},
    {">=", 6}, {"<<", 7}, {">>", 7}, {"+", 8}, {"-", 8},  {"*", 9},  {"/", 9}, {"%", 9},
};

/* Values stay so small that no operation overflows. */
static struct constant known(int64_t value)
{
    return (struct constant){value >= INT32_MIN && value <= INT32_MAX, value};
}

static struct constant apply(enum operation operation, struct constant left, struct constant right)
{
    int64_t a = left.value;
    int64_t b = right.value;
    if (operation == OR && ((left.is_known && a) || (right.is_known && b)))
        return known(1);
    if (operation == AND && ((left.is_known && !a) || (right.is_known && !b)))
        return known(0);

    bool is_shift = operation == LEFT || operation == RIGHT;
    if (!left.is_known || !right.is_known || (operation >= DIVIDED && b == 0) ||
        (is_shift && (b < 0 || b > 31)))
        return (struct constant){0};

    int64_t power = is_shift ? (int64_t)1 << b : 1;
    int64_t divisor = b ?: 1;
    const int64_t results[OPERATIONS] = {
        [OR] = a || b,
        [AND] = a && b,
        [BIT_OR] = a | b,
        [BIT_AND] = a & b,
        [EQUAL] = a == b,
        [UNEQUAL] = a != b,
        [LESS] = a<b, [GREATER] = a> b,
        [AT_MOST] = a <= b,
        [AT_LEAST] = a >= b,
        [LEFT] = a * power,
        [RIGHT] = a / power,
        [PLUS] = a + b,
        [MINUS] = a - b,
        [TIMES] = a * b,
        [DIVIDED] = a / divisor,
        [REMAINDER] = a % divisor,
    };
    return known(results[operation]);
}

static bool take(struct evaluation *evaluation, const char *text)
{
    bool is_next = token_list_has(&evaluation->words, evaluation->next, text);
    evaluation->next += is_next;
    return is_next;
}

static struct constant read_expression(struct evaluation *evaluation, int least_rank);

static struct constant read_operand(struct evaluation *evaluation)
{
    if (take(evaluation, "!"))
        return apply(EQUAL, known(0), read_operand(evaluation));
    if (take(evaluation, "-"))
        return apply(MINUS, known(0), read_operand(evaluation));
    if (take(evaluation, "(")) {
        struct constant inner = read_expression(evaluation, 0);
        evaluation->has_failed |= !take(evaluation, ")");
        return inner;
    }

    const struct token_list *words = &evaluation->words;
    const struct token *word =
        evaluation->next < words->count ? &words->items[evaluation->next++] : NULL;
    evaluation->has_failed |= !word || word->kind == TOKEN_PUNCTUATION;
    if (!word || word->kind != TOKEN_NUMBER || memchr(word->text, '.', word->length))
        return (struct constant){0};
    return known(g_ascii_strtoll(word->text, NULL, 0));
}

static enum operation take_operator(struct evaluation *evaluation, int least_rank)
{
    enum operation operation = 0;
    while (operation < OPERATIONS && !(operators[operation].rank >= least_rank &&
                                       take(evaluation, operators[operation].text)))
        operation++;
    return operation;
}

static struct constant read_expression(struct evaluation *evaluation, int least_rank)
{
    struct constant left = read_operand(evaluation);
    for (enum operation next; (next = take_operator(evaluation, least_rank)) != OPERATIONS;)
        left = apply(next, left, read_expression(evaluation, operators[next].rank + 1));
    return left;
}

bool constant_value(const struct macro_scope *scope, const char *expression, int64_t *value)
{
    struct evaluation evaluation = {.scope = scope};
    expand(&evaluation, expression);
    struct constant result = read_expression(&evaluation, 0);
    bool is_whole = !evaluation.has_failed && evaluation.next == evaluation.words.count;
    token_list_clear(&evaluation.words);

    if (is_whole && result.is_known)
        *value = result.value;
    return is_whole && result.is_known;
}
