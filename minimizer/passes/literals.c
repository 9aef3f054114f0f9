/* Shorter string literals. An escape or a conversion of a format goes or stays as a whole. */
#include "minimizer/passes/pass.h"

#define PIECE "\\\\(x[[:xdigit:]]+|[0-7]{1,3}|.)|%[^%\\\\diouxXfFeEgGaAcsp]*[%diouxXfFeEgGaAcsp]|."

enum {
    LONGEST_LITERAL = 1 << 16
};

struct literal {
    const struct token *token;
    size_t index;
    GArray *bounds; /* in the token: where each piece starts, then where the closing quote does */
};

static GArray *find_pieces(const struct token *token)
{
    g_autoptr(GRegex) piece = g_regex_new(PIECE, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(int));
    int bound = 1;

    g_array_append_val(bounds, bound);
    g_regex_match_full(piece, token->text, (gssize)token->length - 1, bound, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, NULL, &bound);
        g_array_append_val(bounds, bound);
    }
    return bounds;
}

static struct trace *without_pieces(const struct halving *halving, size_t begin, size_t end)
{
    const struct literal *literal = halving->things;
    const struct token *token = literal->token;
    int kept = g_array_index(literal->bounds, int, begin);
    int rest = g_array_index(literal->bounds, int, end);

    g_autofree char *text = g_strdup_printf("%.*s%.*s", kept, token->text,
                                            (int)token->length - rest, token->text + rest);
    return propose_text(halving->subject, literal->index, literal->index + 1, text);
}

struct trace *shorten_strings(const struct subject *subject)
{
    FOR_EACH (token, subject->unit->tokens) {
        if (token->kind != TOKEN_LITERAL || token->in_directive || token->text[0] != '"' ||
            token->length <= 2 || token->length > LONGEST_LITERAL)
            continue;

        g_autoptr(GArray) bounds = find_pieces(token);
        struct literal literal = {token, token - subject->unit->tokens.items, bounds};
        PROPOSE(propose_halves(&(struct halving){subject, &literal, without_pieces, NULL},
                               bounds->len - 1));
    }
    return NULL;
}
