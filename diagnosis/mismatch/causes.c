#include "diagnosis/mismatch/causes.h"

#include <inttypes.h>

#include "core/edit/changes.h"
#include "core/edit/ranges.h"
#include "core/trace/options.h"
#include "diagnosis/access/violation_phrases.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/mismatch/arithmetic.h"
#include "diagnosis/mismatch/trials.h"
#include "diagnosis/runs/trials.h"
#include "runner/source_target.h"
#include "source/text/api_results.h"
#include "source/text/expectation.h"

static const struct api_results *api_of(const struct diagnosis_context *context)
{
    return api_results[trace_api(context->trace)];
}

/* ---- What the checker found */

static bool conclude_violation(struct inquiry *inquiry, const struct violation *violation)
{
    struct diagnosis_context *context = inquiry->context;
    const char *text = violation_phrase(context, violation);
    context->rule = violation_kind_names[violation->kind];
    return conclude(context, SHOWS_VIOLATION, "%s; so %s.", text, inquiry->effect);
}

static bool order_moves_results(struct diagnosis_context *context)
{
    announce(context, "running the %ss in reverse order", api_words(context)->item);
    AUTO(trace) reversed = trace_with_prelude(context, api_of(context)->reversed_order);
    const struct device *devices[] = {context->device, passing_device(context)};
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        if (devices[i] && change_moves_results(context, reversed, devices[i])) {
            add_evidence(context, "With the %ss in reverse order, the results on %s change.",
                         api_words(context)->item, devices[i]->name);
            return true;
        }
    }
    return false;
}

static bool is_in_results(const struct diagnosis_context *context,
                          const struct violation *violation)
{
    SCOPED(expectation) expectation = {0};
    if (!violation->object || !expectation_of(context->trace, context->fault, &expectation))
        return false;

    uint32_t read = call_value(expectation.read, MEANS_FROM)->object;
    return model_object(context->model, read)->whole ==
           model_object(context->model, violation->object)->whole;
}

/* A race comes first, as what it reads too early is often uninitialized too. */
bool cause_tested_violation(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->violation_count; i++) {
        const struct violation *violation = &inquiry->violations[i].violation;
        if (violation->kind != VIOLATION_DATA_RACE)
            continue;
        if (order_moves_results(inquiry->context) || is_in_results(inquiry->context, violation))
            return conclude_violation(inquiry, violation);
        break;
    }

    for (size_t i = 0; i < inquiry->violation_count; i++) {
        const struct violation *violation = &inquiry->violations[i].violation;
        if (is_in_results(inquiry->context, violation))
            return conclude_violation(inquiry, violation);
    }
    return false;
}

bool cause_any_violation(struct inquiry *inquiry)
{
    if (inquiry->violation_count == 0)
        return false;

    struct diagnosis_context *context = inquiry->context;
    const struct violation *violation = &inquiry->violations[0].violation;
    const char *text = violation_phrase(context, violation);
    context->rule = violation_kind_names[violation->kind];
    add_evidence(context, "That this mistake is what reaches the results was not tested.");
    return conclude(context, SHOWS_VIOLATION, "%s; its results are thus undefined, and %s.", text,
                    inquiry->effect);
}

/* ---- Build options */

/* NULL where no build has any of them. */
static struct trace *without_options(const struct trace *trace, const struct string_list *unwanted)
{
    AUTO(trace) changed = trace_copy(trace);
    bool is_changed = false;
    for (size_t i = 0; i < trace->calls.count; i++) {
        SCOPED(string_list) options = options_of_call(trace->calls.items[i]);
        SCOPED(string_list) kept = {0};
        FOR_EACH (option, options) {
            if (!string_list_has(unwanted, *option))
                string_list_add(&kept, "%s", *option);
        }
        if (kept.count < options.count) {
            call_set_options(trace_edit_call(changed, i), &kept);
            is_changed = true;
        }
    }
    return is_changed ? g_steal_pointer(&changed) : NULL;
}

static bool options_decide(struct diagnosis_context *context, const struct string_list *options)
{
    g_autofree char *names = string_list_in_prose(options);
    announce(context, "building without %s", names);
    AUTO(trace) changed = without_options(context->trace, options);
    return changed && change_ends_difference(context, changed);
}

bool cause_build_option(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    SCOPED(string_list) given = {0};
    for (const char *const *option = api_of(context)->relaxing_options; *option; option++) {
        AUTO(trace) changed =
            without_options(context->trace, &(struct string_list){(char **)option, 1});
        if (changed)
            string_list_add(&given, "%s", *option);
    }
    if (given.count == 0 || !options_decide(context, &given))
        return false;

    struct string_list deciding = given;
    for (size_t i = 0; deciding.count > 1 && i < given.count; i++) {
        if (options_decide(context, &(struct string_list){&given.items[i], 1}))
            deciding = (struct string_list){&given.items[i], 1};
    }

    const char *names = keep(context, string_list_in_prose(&deciding));
    context->rule = "build-option";
    add_evidence(context, "Built without %s, the devices agree.", names);
    return conclude(context, SHOWS_VIOLATION,
                    "Kernel %s is built with the option %s, which lets each compiler change what "
                    "it computes; so %s.",
                    context->launch.name, names, inquiry->effect);
}

/* ---- Undefined behaviour that the checker does not see */

static const char *operation_phrase(struct diagnosis_context *context,
                                    const struct undefined_operation *operation)
{
    if (operation->kind == UNDEFINED_CONVERSION)
        return phrase(context, "converts %g to an integer that cannot hold it", operation->number);

    const char *what = operation->kind == UNDEFINED_DIVISION ? "divides an integer by zero"
                                                             : "overflows a signed integer";
    return phrase(context, "%s (%" PRId64 " %c %" PRId64 ")", what, operation->left,
                  operation->sign, operation->right);
}

/* A device that is right takes the path that the program means. */
static const struct replay_result *run_with_arithmetic_checks(struct diagnosis_context *context)
{
    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(context->target, &parser);
    AUTO(trace) checked = error ? NULL : trace_with_arithmetic_checks(context->trace, parser);
    struct replay_options options = replay_options_for(context->report);
    options.unoptimized = true;
    return checked ? replay_step(context, "checking the kernel's arithmetic", checked,
                                 passing_device(context) ?: context->device, &options)
                   : NULL;
}

bool cause_undefined_arithmetic(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    if (!api_of(context)->arithmetic_checks)
        return false;

    const struct replay_result *result = run_with_arithmetic_checks(context);
    struct undefined_operation found =
        result ? first_undefined_operation(result) : (struct undefined_operation){0};
    if (!found.kind) {
        if (!result || result->ending != ENDING_FINISHED)
            inquiry->doubt = inquiry->doubt ?: "the kernel's arithmetic could not be checked";
        return false;
    }

    cite_line(context, found.line);
    context->rule = "undefined-behaviour";
    return conclude(context, SHOWS_VIOLATION,
                    "At %s, kernel %s %s, which is undefined behaviour; %s.",
                    line_phrase(context, found.line), context->launch.name,
                    operation_phrase(context, &found), inquiry->effect);
}

static bool overlap(const struct access *first, const struct access *second)
{
    return first->whole == second->whole && first->offset < second->offset + second->size &&
           second->offset < first->offset + first->size;
}

static const char *given_phrase(struct diagnosis_context *context, const struct access *access)
{
    size_t index = access->argument;
    for (const struct argument_field *field;
         (field = launch_field(context, &context->launch, index)) &&
         field->index < (size_t)access->argument;)
        index++;
    return argument_phrase(context, &context->launch, index);
}

bool cause_aliased_arguments(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    SCOPED(access_list) accesses = model_accesses(context->model, context->call);
    FOR_EACH (second, accesses) {
        for (const struct access *first = accesses.items; first < second; first++) {
            if (!overlap(first, second))
                continue;

            announce(context, "letting the arguments overlap");
            AUTO(trace) changed = trace_with_prelude(context, api_of(context)->allowed_aliasing);
            if (!change_ends_difference(context, changed))
                return false;

            context->rule = "undefined-behaviour";
            add_evidence(context, "Without `restrict`, the devices agree.");
            return conclude(context, SHOWS_VIOLATION,
                            "Kernel %s is given the same memory as %s and as %s, though it "
                            "declares that they do not overlap, which is undefined behaviour; so "
                            "%s.",
                            context->launch.name, given_phrase(context, first),
                            given_phrase(context, second), inquiry->effect);
        }
    }
    return false;
}

/* ---- What each driver may choose */

bool cause_group_size(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    if (context->launch.local[0] || !passing_device(context) ||
        !(kernel_uses(context->reader, context->launch.kernel) & USES_GROUP_IDS))
        return false;

    AUTO(trace) changed = trace_copy(context->trace);
    size_t index = trace_call_index(changed, context->call->began);
    announce(context, "giving the launch a size of group");
    if (!launch_set_group_of_one(trace_edit_call(changed, index)) ||
        !change_ends_difference(context, changed) ||
        !(change_moves_results(context, changed, passing_device(context)) ||
          change_moves_results(context, changed, context->device)))
        return false;

    context->rule = "group-size";
    add_evidence(context, "With groups of one work-item on both, the devices agree.");
    return conclude(context, BLAMES_NOBODY,
                    "Kernel %s asks about its work-group, whose size the launch leaves to each "
                    "driver; so %s.",
                    context->launch.name, inquiry->effect);
}

bool cause_device_specific(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    const struct source_facts *facts = program_facts(context->reader, context->launch.program);
    if (!facts_function(facts, context->launch.name))
        return false;

    g_autoptr(GPtrArray) functions = facts_reachable(facts, context->launch.name);
    for (unsigned i = 0; i < functions->len; i++) {
        const struct source_function *function = functions->pdata[i];
        FOR_EACH (call, function->calls) {
            if (!api_of(context)->latitude_of(call->name, (struct precision){0}).is_device_specific)
                continue;

            cite_line(context, call->line);
            context->rule = "device-specific";
            return conclude(context, BLAMES_NOBODY,
                            "At %s, kernel %s calls %s, whose result each device may choose; %s.",
                            line_phrase(context, call->line), context->launch.name, call->name,
                            inquiry->effect);
        }
    }
    return false;
}

static char *code_for(const struct diagnosis_context *context, const struct unit *written,
                      const struct device *device)
{
    SCOPED(source_target) target = source_target_for(device, NULL, context->report->trusted);
    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(&target, &parser);
    return error ? NULL : parser_expand(parser, written);
}

bool cause_device_macros(struct inquiry *inquiry)
{
    struct diagnosis_context *context = inquiry->context;
    const struct device *other = passing_device(context);
    if (!other || !context->source.text || standing_checker(context))
        return false;

    SCOPED(unit) written = unit_of_program(context->model, context->launch.program);
    g_autofree char *here = code_for(context, &written, context->device);
    g_autofree char *there = code_for(context, &written, other);
    if (!here || !there)
        inquiry->doubt = inquiry->doubt ?: "the source's macros could not be expanded";
    if (!here || !there || strcmp(here, there) == 0)
        return false;

    /* With the other device's code, no macro is left for this one to answer. */
    AUTO(trace) changed = trace_copy(context->trace);
    program_set_source(changed, context->launch.program, there);
    announce(context, "building the code that %s compiles", other->name);
    if (!change_ends_difference(context, changed)) {
        return false;
    }

    context->rule = "device-specific";
    add_evidence(context, "With the code that %s compiles, the devices agree.", other->name);
    return conclude(context, BLAMES_NOBODY,
                    "The source of kernel %s tests macros that each device defines in its own way, "
                    "so that they compile different code; %s.",
                    context->launch.name, inquiry->effect);
}
