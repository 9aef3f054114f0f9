/* Edits that need no syntax tree: all that there is for a source which libclang cannot parse. */
#include "minimizer/passes/pass.h"
#include "source/text/language.h"

enum {
    DEEPEST_BRACKET = 64
};

struct span {
    size_t begin;
    size_t end;
};

struct span_list {
    struct span *items;
    size_t count;
};

static void span_list_clear(struct span_list *spans)
{
    g_free(spans->items);
}

static struct trace *without_spans(const struct halving *halving, size_t begin, size_t end)
{
    const struct span *spans = halving->things;
    const struct unit *unit = halving->subject->unit;
    if (!IS_NEW(halving->subject, unit_key(unit, spans[begin].begin, spans[end - 1].end)))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    for (size_t i = begin; i < end; i++)
        edit_replace(&edit, spans[i].begin, spans[i].end, "");
    return with_edit(halving->subject, &edit);
}

static struct trace *propose_spans(const struct subject *subject, const struct span_list *spans)
{
    return propose_halves(&(struct halving){subject, spans->items, without_spans, NULL},
                          spans->count);
}

static bool opens_bracket(const struct unit *unit, size_t index)
{
    static const char *const openers[] = {"(", "[", "{", NULL};
    return unit_has_any(unit, index, openers) && !unit->tokens.items[index].in_directive;
}

/* ---- Qualifiers, attributes and directives */

static size_t end_of_decoration(const struct unit *unit, size_t index)
{
    static const char *const qualifiers[] = {"const",      "inline",  "static",    "restrict",
                                             "__restrict", "private", "__private", NULL};
    if (unit->tokens.items[index].starts_directive)
        return token_list_directive_end(&unit->tokens, index);
    if (unit_has(unit, index, "__attribute__"))
        return MIN(token_list_match(&unit->tokens, index + 1) + 1, unit->tokens.count);

    const char *const *own = api_sources[unit->api]->decorations;
    if (own && unit_has_any(unit, index, own) && unit_has(unit, index + 1, "("))
        return MIN(token_list_match(&unit->tokens, index + 1) + 1, unit->tokens.count);
    return unit_has_any(unit, index, qualifiers) || (own && unit_has_any(unit, index, own))
               ? index + 1
               : index;
}

struct trace *drop_decorations(const struct subject *subject)
{
    SCOPED(span_list) decorations = {0};
    for (size_t i = 0; i < subject->unit->tokens.count;) {
        size_t end = end_of_decoration(subject->unit, i);
        if (end > i)
            *list_add(&decorations) = (struct span){i, end};
        i = MAX(end, i + 1);
    }
    return propose_spans(subject, &decorations);
}

/* It would hold a bad access to its whole work-group, each of which every replay pays for. */
struct trace *drop_group_attribute(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    for (size_t i = 0; subject->clues->is_bad_access && i < unit->tokens.count; i++) {
        if (unit_has(unit, i, "__attribute__") &&
            unit_has(unit, i + 3, api_sources[unit->api]->group_attribute))
            PROPOSE(propose_text(subject, i, end_of_decoration(unit, i), ""));
    }
    return NULL;
}

/* ---- Pieces: declarations and statements, as semicolons and braces show them */

static size_t end_of_piece(const struct unit *unit, size_t begin, size_t limit)
{
    if (unit->tokens.items[begin].starts_directive)
        return token_list_directive_end(&unit->tokens, begin);

    for (size_t i = begin; i < limit; i++) {
        bool is_body = unit_has(unit, i, "{") &&
                       (i == begin || unit_has(unit, i - 1, ")") || unit_has(unit, i - 1, "else"));
        if (opens_bracket(unit, i))
            i = token_list_match(&unit->tokens, i);
        if ((is_body || unit_has(unit, i, ";")) && !unit_has(unit, i + 1, "else"))
            return i + 1;
    }
    return limit;
}

static struct trace *propose_pieces(const struct subject *subject, struct span within, int depth)
{
    const struct unit *unit = subject->unit;
    SCOPED(span_list) pieces = {0};
    for (size_t at = within.begin; at < within.end;) {
        size_t end = MIN(end_of_piece(unit, at, within.end), within.end);
        *list_add(&pieces) = (struct span){at, end};
        at = end;
    }
    PROPOSE(propose_spans(subject, &pieces));

    for (size_t i = within.begin; depth < DEEPEST_BRACKET && i < within.end; i++) {
        if (!unit_has(unit, i, "{"))
            continue;

        struct span inside = {i + 1, MIN(token_list_match(&unit->tokens, i), within.end)};
        PROPOSE(propose_pieces(subject, inside, depth + 1));
        i = inside.end;
    }
    return NULL;
}

struct trace *drop_pieces(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    return unit->nodes ? NULL : propose_pieces(subject, (struct span){0, unit->tokens.count}, 0);
}

/* ---- Single places */

/* After a name, a number or a bracket, with the brackets that follow it. */
static size_t end_of_operand(const struct unit *unit, size_t index)
{
    if (index < unit->tokens.count && !opens_bracket(unit, index))
        index++;
    while (opens_bracket(unit, index) && !unit_has(unit, index, "{"))
        index = token_list_match(&unit->tokens, index) + 1;
    return MIN(index, unit->tokens.count);
}

static struct trace *propose_at(const struct subject *subject, size_t index)
{
    static const char *const heads[] = {"if", "for", "while", NULL};
    static const char *const operators[] = {"+", "-",  "*",  "/",  "%",  "&", "|", "^",  "<",
                                            ">", "<<", ">>", "&&", "||", ",", "=", "==", NULL};
    const struct unit *unit = subject->unit;
    size_t end = end_of_operand(unit, index);

    if (unit_has_any(unit, index, heads))
        return propose_text(subject, index, end, "");
    if (unit_has_any(unit, index, operators))
        return propose_text(subject, index, end_of_operand(unit, index + 1), "");

    size_t close = opens_bracket(unit, index) ? token_list_match(&unit->tokens, index) : index;
    if (unit_has(unit, index, "{")) {
        g_autofree char *inside = unit_slice(unit, index + 1, close);
        return propose_text(subject, index, MIN(close + 1, unit->tokens.count), inside);
    }

    /* A function's parameters. */
    if (close > index + 1 && unit_has(unit, close + 1, "{"))
        PROPOSE(propose_text(subject, index + 1, close, ""));

    if (unit->tokens.items[index].kind == TOKEN_PUNCTUATION && !opens_bracket(unit, index))
        return NULL;
    if (unit_has_any(unit, end, operators))
        PROPOSE(propose_text(subject, index, end + 1, ""));
    return end > index + 1 ? propose_text(subject, index, end, "0") : NULL;
}

struct trace *drop_tokens(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    for (size_t i = 0; !unit->nodes && i < unit->tokens.count; i++) {
        if (!unit->tokens.items[i].in_directive)
            PROPOSE(propose_at(subject, i));
    }
    return NULL;
}
