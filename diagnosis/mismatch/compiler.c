#include "diagnosis/mismatch/compiler.h"

#include "diagnosis/context/phrases.h"
#include "diagnosis/mismatch/trials.h"
#include "source/clang/parser.h"
#include "source/text/api_results.h"
#include "source/text/expectation.h"

/* ---- Reasons to doubt the source */

/* Such a cast may break the rules on aliasing, which no check here follows. */
static bool casts_pointer(const struct unit *unit)
{
    FOR_EACH_NODE (node, unit) {
        const struct node *operand = node->kind == NODE_UNARY ? node_last_child(node) : NULL;
        if (!operand || !(node->traits & operand->traits & NODE_IS_POINTER) ||
            !unit_has(unit, node->begin, "("))
            continue;

        g_autofree char *cast = unit_slice(unit, node->begin, operand->begin);
        if (!strstr(cast, "char") && !strstr(cast, "void"))
            return true;
    }
    return false;
}

static const char *doubt_from_source(struct diagnosis_context *context, bool needs_optimizer)
{
    SCOPED(unit) written = unit_of_program(context->model, context->launch.program);
    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(context->target, &parser);
    g_autofree char *expanded = error ? NULL : parser_expand(parser, &written);
    SCOPED(unit) unit = unit_with_text(&written, expanded ?: "");
    if (!expanded || !parser_parse_typed(parser, &unit))
        return "clang cannot read the source";
    if (unit.warnings)
        return "clang warns about the source";
    if (needs_optimizer && casts_pointer(&unit))
        return "the kernel casts pointers, which may break the rules on aliasing";
    return NULL;
}

/* ---- Evidence against the driver */

static bool is_right_unoptimized(struct diagnosis_context *context)
{
    struct replay_options options = replay_options_for(context->report);
    options.unoptimized = true;
    announce(context, "building without optimization");

    SCOPED(expectation) expectation = {0};
    g_autoptr(GBytes) got = results_on(context, context->trace, context->device, &options);
    return got && expectation_of(context->trace, context->fault, &expectation) &&
           !results_differ(context, expectation.bytes, got);
}

/* One other driver may as well be the one that is wrong. */
static const char *witnesses_phrase(struct diagnosis_context *context)
{
    SCOPED(string_list) drivers = {0};
    FOR_EACH (row, context->replays->rows) {
        if (row->outcome != OUTCOME_PASSED || !row->driver)
            continue;
        if (g_strcmp0(row->driver, context->row->driver) == 0)
            return phrase(context, "%s %s gives what is expected.", row->driver,
                          row->version ?: "");
        if (!string_list_has(&drivers, row->driver))
            string_list_add(&drivers, "%s", row->driver);
    }

    g_autofree char *names = string_list_in_prose(&drivers);
    return drivers.count > 1 ? phrase(context, "%s agree with each other.", names) : NULL;
}

/* The order of work-items is the driver's to choose, and decides nothing in a sound kernel. */
static bool contradicts_itself(struct diagnosis_context *context)
{
    AUTO(trace) reversed =
        trace_with_prelude(context, api_results[trace_api(context->trace)]->reversed_order);
    announce(context, "running the work-items in reverse order");
    return change_moves_results(context, reversed, context->device) &&
           !change_moves_results(context, reversed, passing_device(context));
}

static const char *find_doubt(struct diagnosis_context *context)
{
    if (!passing_device(context))
        return "no device here gives what is expected";

    if (standing_checker(context))
        return phrase(context,
                      "%s does not find all undefined behaviour, such as races in global memory",
                      context->checker->name);

    bool needs_optimizer = is_right_unoptimized(context);
    REQUIRE(doubt_from_source(context, needs_optimizer));

    const char *witnesses = witnesses_phrase(context);
    if (witnesses)
        add_evidence(context, "%s", witnesses);
    if (needs_optimizer)
        add_evidence(context, "With %s, %s itself gives what is expected.",
                     device_replay(context->device)->unoptimized_option, context->device->name);
    if (witnesses || needs_optimizer)
        return NULL;

    if (!contradicts_itself(context))
        return "only two drivers were compared, and nothing shows which of them is right";
    add_evidence(context,
                 "With the work-items in reverse order, the results change on %s but not on %s.",
                 context->device->name, passing_device(context)->name);
    return NULL;
}

bool cause_compiler(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    const char *doubt = inquiry->doubt ?: find_doubt(context);
    if (doubt) {
        context->rule = "unexplained";
        add_evidence(context, "The driver is not blamed, as %s.", doubt);
        return conclude(context, BLAMES_NOBODY, "After kernel %s, %s; why is not known.",
                        context->launch.name, inquiry->effect);
    }

    context->rule = "miscompilation";
    add_evidence(context, "All work-items ran under the checker with no race, bad access or "
                          "uninitialized value, and their arithmetic is defined.");
    return conclude(context, SUSPECTS_DRIVER,
                    "The compiler of %s gets kernel %s wrong, though that keeps the rules: %s.",
                    keep(context, driver_label(&context->device->info)), context->launch.name,
                    inquiry->effect);
}
