#include "minimizer/passes/pass.h"

#include "core/edit/shrinking.h"
#include "core/model/program.h"

/* clang-format off */
const struct pass passes[] = {
#define PASS(function, ...) {function, #function, __VA_ARGS__},
#include "minimizer/passes/passes.def"
};
/* clang-format on */

const size_t pass_count = G_N_ELEMENTS(passes);

static struct trace *propose_for_calls(const struct pass *pass, struct subject subject)
{
    for (subject.index = subject.trace->calls.count; subject.index-- > 0;) {
        subject.call = subject.trace->calls.items[subject.index];
        if (pass->scope == SCOPE_CALL || call_module(subject.call))
            PROPOSE(pass->propose(&subject));
    }
    return NULL;
}

/* The last function first: cutting a kernel takes along the helpers above it, untried. */
static struct trace *propose_for_nodes(const struct pass *pass, struct subject subject)
{
    const struct unit *unit = subject.unit;
    for (size_t end = unit->node_count, top = end; top-- > 1;) {
        if (unit->nodes[top].parent != 0)
            continue;

        for (subject.node = &unit->nodes[top]; subject.node < unit->nodes + end; subject.node++)
            PROPOSE(pass->propose(&subject));
        end = top;
    }
    return NULL;
}

struct trace *pass_propose(const struct pass *pass, struct subject subject)
{
    offers_begin_walk(subject.offers, pass->id);
    if (pass->scope == SCOPE_TRACE)
        return pass->propose(&subject);
    if (pass->scope == SCOPE_CALL || pass->scope == SCOPE_MODULE)
        return propose_for_calls(pass, subject);

    FOR_EACH (unit, subject.parsed->units) {
        subject.unit = unit;
        PROPOSE(pass->scope == SCOPE_UNIT ? pass->propose(&subject)
                                          : propose_for_nodes(pass, subject));
    }
    return NULL;
}

static bool is_empty(const struct halving *halving, size_t begin, size_t end)
{
    return begin == end || (halving->is_empty && halving->is_empty(halving, begin, end));
}

static struct trace *propose_range(const struct halving *halving, size_t begin, size_t end)
{
    if (is_empty(halving, begin, end))
        return NULL;
    if (end - begin == 1)
        return halving->without(halving, begin, end);

    /* At a power of two, so that the bounds stay put when things go from the end. */
    size_t middle = begin + ((size_t)1 << (g_bit_storage(end - begin - 1) - 1));

    /* With one half empty, the other is the same change. */
    if (!is_empty(halving, begin, middle) && !is_empty(halving, middle, end))
        PROPOSE(halving->without(halving, begin, end));
    PROPOSE(propose_range(halving, middle, end));
    return propose_range(halving, begin, middle);
}

struct trace *propose_halves(const struct halving *halving, size_t count)
{
    return propose_range(halving, 0, count);
}

struct trace *copy_for_call(const struct subject *subject, struct call **call)
{
    struct trace *candidate = trace_copy(subject->trace);
    *call = trace_edit_call(candidate, subject->index);
    return candidate;
}

struct trace *with_source(const struct subject *subject, const char *text)
{
    struct trace *candidate = trace_copy(subject->trace);
    program_set_source(candidate, subject->unit->program, text);
    return candidate;
}

struct trace *with_edit(const struct subject *subject, struct edit *edit)
{
    if (edit->splices.count == 0)
        return NULL;

    g_autofree char *text = edit_result(edit);
    return count_tokens(text) <= subject->unit->tokens.count ? with_source(subject, text) : NULL;
}

struct trace *propose_text(const struct subject *subject, size_t begin, size_t end,
                           const char *text)
{
    if (!IS_NEW(subject, unit_key(subject->unit, begin, end), hash_text(text)))
        return NULL;

    SCOPED(edit) edit = {.unit = subject->unit};
    edit_replace(&edit, begin, end, text);
    return with_edit(subject, &edit);
}

uint64_t node_key(const struct unit *unit, const struct node *node)
{
    return unit_key(unit, node->begin, node->end);
}
