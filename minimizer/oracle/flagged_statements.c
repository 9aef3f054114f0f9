#include "minimizer/oracle/flagged_statements.h"

#include "core/base/tokens.h"
#include "core/model/model.h"

void flagged_statements_clear(struct flagged_statements *statements)
{
    g_clear_pointer(&statements->actor, g_free);
    g_clear_pointer(&statements->rival, g_free);
}

static bool is_assignment(const struct token *token)
{
    return token->kind == TOKEN_PUNCTUATION && token->text[token->length - 1] == '=';
}

/* What is indexed, called or assigned stays with a statement; the values in it come and go. */
static bool is_landmark(const struct token_list *tokens, size_t index)
{
    const struct token *token = &tokens->items[index];
    return is_assignment(token) ||
           (token->kind == TOKEN_WORD && token_list_has(tokens, index + 1, "["));
}

/* Whether the candidate's landmarks come in the same order in the original. */
static bool is_left_of(const char *candidate, const char *original)
{
    SCOPED(token_list) tokens = tokenize(candidate ?: "");
    SCOPED(token_list) known = tokenize(original ?: "");
    size_t next = 0;
    for (size_t i = 0; original && i < tokens.count; i++) {
        if (!is_landmark(&tokens, i))
            continue;

        g_autofree char *text = token_list_join(&tokens, i, i + 1, "");
        while (next < known.count && !token_list_has(&known, next, text))
            next++;
        if (next++ >= known.count)
            return false;
    }
    return true;
}

static bool are_left_of(const struct flagged_statements *seen,
                        const struct flagged_statements *known)
{
    return (is_left_of(seen->actor, known->actor) && is_left_of(seen->rival, known->rival)) ||
           (known->rival && is_left_of(seen->actor, known->rival) &&
            is_left_of(seen->rival, known->actor));
}

bool flagged_statements_find(const struct fault *expected, const struct flagged_statements *known,
                             const struct trace *trace, const struct replay_result *checked,
                             struct flagged_statements *found)
{
    AUTO(model) model = model_new(trace);
    SCOPED(launch) launch = {0};
    if (!model_launch(model, trace_call(trace, expected->call_number), &launch))
        return false;

    SCOPED(source) source =
        program_source(trace, model_defining_unit(model, launch.program, launch.name));
    FOR_EACH (finding, checked->checker_findings) {
        struct fault fault;
        if (!checker_finding_to_fault(finding, &fault) ||
            !fault_same(expected, &fault, AGREE_ON_ONE_DEVICE))
            continue;

        SCOPED(flagged_statements) seen = {source_line(&source, fault.violation.actor.line),
                                           source_line(&source, fault.violation.rival.line)};
        if (are_left_of(&seen, known)) {
            *found = TAKE(seen);
            return true;
        }
    }
    return false;
}
