#include "minimizer/layout/spacing.h"

#include "source/text/number_type.h"

static const char *const type_words[] = {
    "void",     "bool",     "half",    "size_t",  "ptrdiff_t", "unsigned",   "signed",
    "const",    "volatile", "struct",  "union",   "enum",      "global",     "__global",
    "constant", "local",    "__local", "private", "__private", "__constant", NULL,
};
static const char *const statement_words[] = {"if",     "for",  "while", "switch",
                                              "return", "else", "case",  NULL};
static const char *const signs[] = {"*", "&", "-", "+", "++", "--", "!", "~", NULL};

struct reader {
    const struct unit *unit;
    struct string_list typedefs;
    bool *is_prefix; /* an operator before its operand, or the end of a cast */
    bool *is_angle;  /* of a template */
    int open_questions;
};

static bool is_kind(const struct unit *unit, size_t index, enum token_kind kind)
{
    return index < unit->tokens.count && unit->tokens.items[index].kind == kind;
}

static void find_typedefs(struct reader *reader)
{
    const struct unit *unit = reader->unit;
    bool in_typedef = false;
    for (size_t i = 0; i < unit->tokens.count; i++) {
        static const char *const namers[] = {"struct", "class", "typename", NULL};
        if (unit_has_any(unit, i, namers) && is_kind(unit, i + 1, TOKEN_WORD))
            *list_add(&reader->typedefs) = unit_slice(unit, i + 1, i + 2);

        in_typedef |= unit_has(unit, i, "typedef");
        if (in_typedef && unit_has(unit, i, "{"))
            i = token_list_match(&unit->tokens, i);

        if (in_typedef && unit_has(unit, i, ";")) {
            *list_add(&reader->typedefs) = unit_slice(unit, i - 1, i);
            in_typedef = false;
        }
    }
}

static bool is_type(const struct reader *reader, size_t index)
{
    const struct unit *unit = reader->unit;
    if (!is_kind(unit, index, TOKEN_WORD))
        return false;

    g_autofree char *word = unit_slice(unit, index, index + 1);
    struct number_type number;
    return unit_has_any(unit, index, type_words) || unit_has(unit, index - 1, "struct") ||
           string_list_has(&reader->typedefs, word) || number_type_named(word, &number);
}

/* Whether an operator after this token has something on its left. */
static bool ends_operand(const struct reader *reader, size_t index)
{
    static const char *const closers[] = {")", "]", "++", "--", NULL};
    const struct unit *unit = reader->unit;
    if (index >= unit->tokens.count || reader->is_prefix[index])
        return false;
    if (is_kind(unit, index, TOKEN_PUNCTUATION))
        return unit_has_any(unit, index, closers);
    return !unit_has_any(unit, index, statement_words);
}

static void mark_prefix(struct reader *reader, size_t index)
{
    static const char *const heads[] = {"if", "for", "while", "switch", NULL};
    const struct unit *unit = reader->unit;

    if (unit_has_any(unit, index, signs))
        reader->is_prefix[index] = !ends_operand(reader, index - 1) || is_type(reader, index - 1) ||
                                   reader->is_angle[index - (index > 0)];

    if (unit_has(unit, index, "(") && !ends_operand(reader, index - 1) &&
        (is_type(reader, index + 1) || unit_has_any(unit, index - 1, heads)))
        reader->is_prefix[token_list_match(&unit->tokens, index)] = true;
}

/* Whether the two would read as other tokens without a blank. */
static bool would_merge(const struct unit *unit, size_t index)
{
    const struct token *right = &unit->tokens.items[index];
    const struct token *left = right - 1;
    g_autofree char *joined =
        g_strdup_printf("%.*s%.*s", (int)left->length, left->text, (int)right->length, right->text);
    SCOPED(token_list) tokens = tokenize(joined);
    bool could_start_ellipsis = token_is(left, ".") && token_is(right, ".");
    return could_start_ellipsis || tokens.count != 2 || tokens.items[0].length != left->length;
}

/* Any word is taken for a template's name where only types and numbers follow it in angle brackets.
 */
static void mark_angles(struct reader *reader, size_t opening)
{
    static const char *const inside[] = {",", "*", "&", "::", "<", ">", ">>", NULL};
    const struct unit *unit = reader->unit;
    if (!unit_has(unit, opening, "<") || !is_kind(unit, opening - 1, TOKEN_WORD))
        return;

    int depth = 0;
    for (size_t i = opening; i < unit->tokens.count; i++) {
        if (is_kind(unit, i, TOKEN_PUNCTUATION) && !unit_has_any(unit, i, inside))
            return;

        depth += unit_has(unit, i, "<") - unit_has(unit, i, ">") - 2 * unit_has(unit, i, ">>");
        if (depth <= 0) {
            bool is_shift = unit_has(unit, i, ">>") && depth < 0 && !reader->is_angle[i];
            reader->is_angle[opening] = reader->is_angle[i] = !is_shift;
            return;
        }
    }
}

static bool wants_blank(struct reader *reader, size_t index)
{
    static const char *const hug_next[] = {"(", "[", "{", ".", "->", "::", NULL};
    static const char *const hug_previous[] = {")", "[", "]", "}", ".", "->", "::", ",", ";", NULL};
    const struct unit *unit = reader->unit;

    if (unit_has(unit, index - 1, "operator") ||
        (unit_has(unit, index - 2, "operator") && unit_has(unit, index, "(")))
        return is_kind(unit, index, TOKEN_WORD);
    if (reader->is_angle[index])
        return unit_has(unit, index - 1, "template");
    if (reader->is_angle[index - 1] &&
        (unit_has(unit, index - 1, "<") || unit_has(unit, index, "(")))
        return false;

    reader->open_questions += unit_has(unit, index, "?");
    if (unit_has(unit, index, ":")) {
        bool answers_question = reader->open_questions > 0;
        reader->open_questions -= answers_question;
        return answers_question;
    }

    if (unit_has_any(unit, index - 1, hug_next) || unit_has_any(unit, index, hug_previous) ||
        reader->is_prefix[index - 1])
        return false;
    if (unit_has(unit, index, "++") || unit_has(unit, index, "--"))
        return reader->is_prefix[index];
    return !unit_has(unit, index, "(") || !ends_operand(reader, index - 1);
}

bool *spacing_of(const struct unit *unit)
{
    g_autofree bool *is_prefix = g_new0(bool, unit->tokens.count + 1);
    g_autofree bool *is_angle = g_new0(bool, unit->tokens.count + 1);
    struct reader reader = {.unit = unit, .is_prefix = is_prefix, .is_angle = is_angle};
    find_typedefs(&reader);

    bool *blanks = g_new0(bool, unit->tokens.count + 1);
    for (size_t i = 0; i < unit->tokens.count; i++) {
        mark_prefix(&reader, i);
        mark_angles(&reader, i);
        blanks[i] = i > 0 && (wants_blank(&reader, i) || would_merge(unit, i));
    }

    string_list_clear(&reader.typedefs);
    return blanks;
}
