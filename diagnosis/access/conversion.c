#include "diagnosis/access/conversion.h"

#include <math.h>

#include "diagnosis/access/provenance.h"
#include "diagnosis/access/writers.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"

enum {
    MOST_SITES = 6 /* that are tried one by one */
};

/* ---- Which conversion */

static bool replay_watched(struct diagnosis_context *context, struct replacement replacement,
                           struct replay_result *result)
{
    AUTO(trace) trace =
        trace_with_watch(context->replayed, context_watch(context), SITE_CONVERSION, replacement);
    struct replay_options options = replay_options_for(context->report);
    options.guard_buffers = context->fault->kind != FAULT_HANG;
    options.skip_stack = true;
    return try_warm_replay(context, trace, context->device, &options, result);
}

static bool ends_in(struct diagnosis_context *context, const struct site *replaced,
                    enum ending ending)
{
    SCOPED(replay_result) result = {0};
    return replay_watched(context, (struct replacement){.only = replaced}, &result) &&
           result.ending == ending;
}

static const struct site *find_cause(struct diagnosis_context *context,
                                     const struct bad_value_list *values)
{
    /* Printing changes the code, so the fault must be shown to be there with it too. */
    if (!ends_in(context, NULL, ENDING_FAULT))
        return NULL;

    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    FOR_EACH (value, *values) {
        if (g_hash_table_size(tried) < MOST_SITES && g_hash_table_add(tried, (void *)value->site) &&
            ends_in(context, value->site, ENDING_FINISHED))
            return value->site;
    }
    return NULL;
}

static bool has_read_all_programs(struct diagnosis_context *context)
{
    SCOPED(program_list) programs = trace_source_programs(context->trace);
    return g_hash_table_size(context_watch(context)->texts) == programs.count;
}

static void conversions_free(void *data)
{
    struct conversions *conversions = data;
    bad_value_list_clear(&conversions->values);
    g_free(conversions);
}

const struct conversions *context_conversions(struct diagnosis_context *context)
{
    const struct conversions *known = g_datalist_get_data(&context->kept, "conversions");
    if (known)
        return known;

    struct conversions *found = g_new0(struct conversions, 1);
    g_datalist_set_data_full(&context->kept, "conversions", found, conversions_free);
    const struct watch *watch = context_watch(context);
    if (watch_count(watch, SITE_CONVERSION) == 0 || !context->row) {
        found->is_known = context->row && has_read_all_programs(context);
        return found;
    }

    announce(context, "watching floats become integers on %s", context->device->name);
    SCOPED(replay_result) result = {0};
    if (!replay_watched(context, (struct replacement){.is_everywhere = true}, &result))
        return found;

    /* What a kernel printed may be lost with its fault; but then the fault needs no such value. */
    found->is_known = has_read_all_programs(context) &&
                      (result.ending == ENDING_FINISHED || result.ending == ENDING_FAULT);
    found->values = watch_read(watch, &result);
    if (result.ending == ENDING_FINISHED && found->values.count > 0) {
        found->first = found->values.items[0].site;
        found->cause = find_cause(context, &found->values);
    }
    return found;
}

/* ---- Which value, and from which input */

static const char *number_phrase(double number)
{
    if (isnan(number))
        return "a NaN";
    return isinf(number) ? "an infinity" : "a number out of range";
}

/* What all of the site's bad values are. */
static const char *values_phrase(const struct conversions *conversions)
{
    const char *common = NULL;
    FOR_EACH (value, conversions->values) {
        if (value->site != conversions->cause)
            continue;
        if (common && strcmp(common, number_phrase(value->number)) != 0)
            return "a float out of range";
        common = number_phrase(value->number);
    }
    return common;
}

/* The site's bad value, where a single work-item has them all; else NULL. */
static const struct bad_value *only_value(const struct conversions *conversions)
{
    const struct bad_value *only = NULL;
    FOR_EACH (value, conversions->values) {
        if (value->site != conversions->cause)
            continue;
        if (only && memcmp(only->work_item, value->work_item, sizeof only->work_item) != 0)
            return NULL;
        only = value;
    }
    return only;
}

static struct observation observe_conversion(const struct sample *sample,
                                             const struct replay_result *result,
                                             const uint64_t *work_item)
{
    SCOPED(bad_value_list) values = watch_read(context_watch(sample->context), result);
    FOR_EACH (value, values) {
        if (value->site == sample->sought &&
            memcmp(value->work_item, work_item, sizeof value->work_item) == 0)
            return (struct observation){.is_valid = true, .is_bad = true};
    }
    return (struct observation){.is_valid = result->ending == ENDING_FINISHED};
}

/* For a conversion by this work-item of the launch at fault; "" where no input is shown. */
static const char *input_phrase(struct diagnosis_context *context, const uint64_t *work_item)
{
    AUTO(trace) watched =
        trace_with_watch(context->replayed, context_watch(context), SITE_CONVERSION,
                         (struct replacement){.is_everywhere = true});
    struct sample sample = {context, watched, context->device, observe_conversion,
                            .sought = context_conversions(context)->cause};
    memcpy(sample.work_item, work_item, sizeof sample.work_item);
    if (!sample_start(&sample))
        return "";

    const char *input = deciding_input_phrase(&sample);
    return input ? phrase(context, ", from %s", input) : "";
}

static const char *earlier_input_phrase(struct diagnosis_context *context,
                                        const struct call *writer)
{
    const struct bad_value *value = only_value(context_conversions(context));
    if (!value)
        return "";

    SCOPED(detour) detour = context_detour(context, writer);
    return input_phrase(context, value->work_item);
}

const char *site_place_phrase(struct diagnosis_context *context, const struct site *site)
{
    SCOPED(source) source = program_source(context->trace, site->program);
    g_autofree char *place = source_place(&source, site->line);
    return phrase(context, "%s, in %s", place, site->function);
}

static const char *integer_name(const struct conversion *conversion)
{
    static const char *const names[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    const char *name = names[conversion->integer_size];
    return name ? name + (conversion->is_signed != 0) : "an integer";
}

const char *conversion_phrase(struct diagnosis_context *context, const struct bad_access *access,
                              const struct index_origin *origin)
{
    const struct site *site = context_conversions(context)->cause;
    const char *place = site_place_phrase(context, site);
    add_evidence(context,
                 "With 0 in place of the floats that %s cannot hold at %s, the fault goes away. "
                 "OpenCL leaves such a conversion to the device, so another driver may pass.",
                 integer_name(&site->conversion), place);

    const char *input = access->has_work_item ? input_phrase(context, access->work_item) : "";
    const struct element *element = &origin->element;
    const struct call *writer = element->argument ? find_writer(context, element) : NULL;
    if (!*input && writer && call_has(writer, EFFECT_LAUNCH))
        input = earlier_input_phrase(context, writer);

    if (element->moves)
        add_evidence(context, "%s%s.", capitalized(context, origin->phrase),
                     *input ? writer_phrase(context, element, writer)
                            : history_phrase(context, element));

    return phrase(context, "%s cast to %s at %s%s", values_phrase(context_conversions(context)),
                  integer_name(&site->conversion), place, input);
}
