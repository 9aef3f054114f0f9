#include "check/arrays.h"

#include "check/alone.h"
#include "check/loaded_names.h"
#include "diagnosis/runs/watch.h"

/* Building a watched kernel takes long, and any other index is alike in the sampled groups. */
static struct watch sites_with_loaded_index(const struct watch *all, uint32_t program,
                                            const char *kernel)
{
    struct watch watch = *all;
    watch.sites = (typeof(watch.sites)){0};
    const char *text = g_hash_table_lookup(all->texts, GUINT_TO_POINTER(program));
    if (!text)
        return watch;

    AUTO(loaded_names) names = loaded_names_new(text, kernel);
    FOR_EACH (site, all->sites) {
        if (site->program == program && site->kind == SITE_INDEX &&
            is_loaded_value(names, site->begin, site->end))
            *list_add(&watch.sites) = *site;
    }
    return watch;
}

/* `&array[length]` is valid, so the checker has the last word, on one group for each site. */
static void watch_launch(struct kernel_check *check, const struct watch *watch,
                         struct planned_launch *launch)
{
    AUTO(trace) alone = launch_alone(check->plan, check->skeleton, launch);
    if (!alone)
        return;

    AUTO(trace) watched =
        trace_with_watch(alone, watch, SITE_INDEX, (struct replacement){.is_everywhere = true});
    SCOPED(replay_result) result =
        guard_run_replay(check->guards, watched, (struct replay_options){0});

    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    SCOPED(bad_value_list) values = watch_read(watch, &result);
    FOR_EACH (value, values) {
        if (g_hash_table_add(tried, (void *)value->site))
            kernel_check_group(check, alone, launch->call, value->work_item);
    }
}

static void watch_kernel(struct kernel_check *check, struct diagnosis_context *context,
                         uint32_t kernel)
{
    const struct trace *trace = check->plan->trace;
    struct watch watch = sites_with_loaded_index(context_watch(context),
                                                 model_object(check->plan->model, kernel)->parent,
                                                 trace_object(trace, kernel)->name ?: "");
    FOR_EACH (launch, check->plan->launches) {
        if (call_value(launch->call, MEANS_KERNEL)->object != kernel || !launch->needs_watch)
            continue;

        launch->needs_watch = false;
        if (watch.sites.count > 0)
            watch_launch(check, &watch, launch);
    }
    g_free(watch.sites.items);
}

void check_arrays(struct kernel_check *check)
{
    if (device_is_checker(check->guards->device))
        return;

    struct report subject = *check->run;
    subject.trace = (struct trace *)check->skeleton;
    subject.device = check->guards->device->info;
    struct diagnosis_request request = {&subject, &(struct replay_table){{0}},
                                        .devices = check->devices};
    SCOPED(diagnosis_context) context = diagnosis_context_new(&request);

    FOR_EACH (launch, check->plan->launches) {
        uint32_t kernel = call_value(launch->call, MEANS_KERNEL)->object;
        if (launch->needs_watch && trace_object(check->plan->trace, kernel))
            watch_kernel(check, &context, kernel);
    }
}
