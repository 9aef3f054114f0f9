#include "diagnosis/access/violation_phrases.h"

#include <inttypes.h>

#include "core/base/tokens.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/named_memory.h"
#include "diagnosis/context/phrases.h"

/* ---- Names */

static const char *actor_phrase(struct diagnosis_context *context, const struct actor *actor)
{
    const uint64_t id[] = {actor->x, actor->y, actor->z};
    return actor->has_work_item ? work_item_phrase(context, id)
                                : phrase(context, "a %s", api_words(context)->item);
}

static const char *at_line(struct diagnosis_context *context, int line)
{
    return line ? phrase(context, " at %s", line_phrase(context, line)) : "";
}

static const char *verb_of(const struct actor *actor)
{
    return actor->writes ? "writes" : "reads";
}

static bool is_indexed_on_line(const struct diagnosis_context *context, int line, const char *name)
{
    g_autofree char *text = source_line(&context->source, line);
    SCOPED(token_list) tokens = tokenize(text ?: "");
    for (size_t i = 0; i < tokens.count; i++) {
        if (token_is(&tokens.items[i], name) && token_list_has(&tokens, i + 1, "["))
            return true;
    }
    return false;
}

static bool is_in_space(enum address_space space, const char *name)
{
    if (g_strcmp0(name, "local") == 0)
        return space == SPACE_LOCAL;
    if (g_strcmp0(name, "private") == 0)
        return space == SPACE_PRIVATE;
    return space == SPACE_CONSTANT;
}

static void add_if_indexed(const struct diagnosis_context *context,
                           const struct violation *violation, const char *name,
                           struct string_list *names)
{
    int rival_line = violation->rival.line;
    if (is_indexed_on_line(context, violation->actor.line, name) &&
        (!rival_line || is_indexed_on_line(context, rival_line, name)) &&
        !string_list_has(names, name))
        string_list_add(names, "%s", name);
}

/* The one array or parameter of that space which the line indexes; else NULL. */
static const char *find_array_name(struct diagnosis_context *context,
                                   const struct violation *violation)
{
    const struct source_facts *facts = program_facts(context->reader, context->launch.program);
    if (!facts)
        return NULL;

    SCOPED(string_list) names = {0};
    FOR_EACH (array, facts->arrays) {
        if (is_in_space(array->space, violation->space))
            add_if_indexed(context, violation, array->name, &names);
    }
    FOR_EACH (function, facts->functions) {
        FOR_EACH (array, function->arrays) {
            if (is_in_space(array->space, violation->space))
                add_if_indexed(context, violation, array->name, &names);
        }
        FOR_EACH (parameter, function->parameters) {
            if (!violation->length && is_in_space(parameter->type.space, violation->space))
                add_if_indexed(context, violation, parameter->name, &names);
        }
    }
    return names.count == 1 ? phrase(context, "%s", names.items[0]) : NULL;
}

static const struct launch_argument *find_argument(const struct diagnosis_context *context,
                                                   const struct violation *violation)
{
    FOR_EACH (argument, context->launch.arguments) {
        if (violation->object && bound_object(context, argument) == violation->object)
            return argument;
    }
    return NULL;
}

/* "element 7 of `out`", "`sums` in local memory". */
static const char *memory_phrase(struct diagnosis_context *context,
                                 const struct violation *violation)
{
    const struct launch_argument *argument = find_argument(context, violation);
    if (argument) {
        context->memory = argument_name_phrase(context, argument);
        int64_t size = (int64_t)MIN(bound_type(context, argument)->size, INT32_MAX);
        return phrase(context, "%s %" PRId64 " of %s", size ? "element" : "byte",
                      violation->offset / MAX(size, 1), context->memory);
    }

    const char *space = space_phrase(context, violation->space) ?: "its";
    const char *name = violation->named.name ? NULL : find_array_name(context, violation);
    context->memory = name ? phrase(context, "`%s`", name)
                           : named_memory_phrase(context, &violation->named, violation->space,
                                                 violation->actor.line);
    if (!context->memory)
        return phrase(context, "a place in %s memory", space);
    return phrase(context, "an element of %s, in %s memory,", context->memory, space);
}

/* ---- One sentence for each kind, less its end */

static const char *opening(struct diagnosis_context *context, const struct violation *violation)
{
    const struct actor *actor = &violation->actor;
    cite_line(context, actor->line);
    if (actor->has_work_item)
        cite_work_item(context, (const uint64_t[]){actor->x, actor->y, actor->z});
    cite_call(context, "Launched by", context->call);
    return phrase(context, "In kernel %s%s", context->launch.name, at_line(context, actor->line));
}

static const char *array_phrase(struct diagnosis_context *context,
                                const struct violation *violation)
{
    const char *space = violation->space ?: "fixed";
    const char *name = find_array_name(context, violation);
    const char *array = name ? phrase(context, "the %s array `%s`", space, name)
                             : phrase(context, "a %s array", space);
    return phrase(context, "%s, %s %s %s out of bounds, at element %" PRId64 " of %" PRIu64,
                  opening(context, violation), actor_phrase(context, &violation->actor),
                  verb_of(&violation->actor), array, violation->index, violation->length);
}

static struct bad_access access_of(const struct diagnosis_context *context,
                                   const struct violation *violation)
{
    const struct actor *actor = &violation->actor;
    bool is_global = !violation->space || strcmp(violation->space, "global") == 0;
    return (struct bad_access){
        .launch = context->call,
        .direction = actor->writes ? ACCESS_WRITE : ACCESS_READ,
        .space = is_global || violation->object ? NULL : violation->space,
        .size = violation->size,
        .object = violation->object,
        .offset = violation->offset,
        .line = actor->line,
        .has_work_item = actor->has_work_item,
        .is_whole_group = violation->is_whole_group,
        .work_item = {actor->x, actor->y, actor->z},
        .is_checked = violation->space != NULL,
        .named = violation->named,
    };
}

static const char *bad_access_phrase(struct diagnosis_context *context,
                                     const struct violation *violation)
{
    if (violation->length && !violation->object)
        return array_phrase(context, violation);

    struct bad_access access = access_of(context, violation);
    return phrase(context, "%s%s", access_phrase(context, &access),
                  violation->is_sub_buffer ? "; it is a sub-buffer, so the access meets other "
                                             "data of its parent"
                                           : "");
}

static const char *race_phrase(struct diagnosis_context *context, const struct violation *violation)
{
    const struct actor *actor = &violation->actor;
    const struct actor *rival = &violation->rival;
    const char *start = opening(context, violation);
    g_autofree char *other_line = source_line(&context->source, rival->line);
    if (other_line && rival->line != actor->line)
        add_evidence(context, "The other access, at %s: %.200s", line_phrase(context, rival->line),
                     other_line);

    const char *order =
        violation->lacks_fence
            ? phrase(context, "and the barrier between the two does not fence %s memory",
                     violation->space ?: "that")
            : "with nothing to order the two";
    return phrase(context, "%s, %s %s %s while %s %s it%s, %s: a data race", start,
                  actor_phrase(context, actor), verb_of(actor), memory_phrase(context, violation),
                  actor_phrase(context, rival), verb_of(rival), at_line(context, rival->line),
                  order);
}

static const char *uninitialized_phrase(struct diagnosis_context *context,
                                        const struct violation *violation)
{
    const char *start = opening(context, violation);
    const char *actor = actor_phrase(context, &violation->actor);
    if (violation->use == USE_RESULT)
        return phrase(context, "%s, what %s stores in %s comes from an uninitialized value", start,
                      actor, memory_phrase(context, violation));

    if (violation->use == USE_ARGUMENT)
        return phrase(context, "%s, %s passes an uninitialized value to a built-in function", start,
                      actor);

    return phrase(context, "%s, an uninitialized value decides which %s %s takes", start,
                  violation->use == USE_BRANCH ? "branch" : "address or index", actor);
}

static const char *unaligned_phrase(struct diagnosis_context *context,
                                    const struct violation *violation)
{
    const struct actor *actor = &violation->actor;
    struct bad_access access = access_of(context, violation);
    if (violation->named.is_measured)
        return misaligned_phrase(context, &access);
    return phrase(context, "%s, %s %s through a pointer that is not aligned as its type needs",
                  opening(context, violation), actor_phrase(context, actor), verb_of(actor));
}

const char *violation_phrase(struct diagnosis_context *context, const struct violation *violation)
{
    const struct actor *actor = &violation->actor;
    if (violation->file)
        context_take_line(context, &(struct frame){.file = violation->file});

    switch (violation->kind) {
    case VIOLATION_BAD_ACCESS:
        return bad_access_phrase(context, violation);
    case VIOLATION_DATA_RACE:
        return race_phrase(context, violation);
    case VIOLATION_UNINITIALIZED:
        return uninitialized_phrase(context, violation);
    case VIOLATION_DIVERGENCE:
        return phrase(context,
                      "%s, the %ss in %s diverge: only some reach this barrier, where %s needs all "
                      "or none to",
                      opening(context, violation), api_words(context)->item,
                      group_phrase(context, (const uint64_t[]){actor->x, actor->y, actor->z}),
                      api_title(context));
    case VIOLATION_ACCESS_MODE:
        return phrase(context, "%s, %s %s a buffer that was made %s-only for kernels",
                      opening(context, violation), actor_phrase(context, actor), verb_of(actor),
                      actor->writes ? "read" : "write");
    default:
        return unaligned_phrase(context, violation);
    }
}
