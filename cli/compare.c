#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sys/wait.h>

#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/sandbox_option.h"
#include "compare/compare.h"
#include "core/report/frames.h"
#include "runner/devices/shared_builds.h"
#include "triage/intake/whole_run.h"
#include "triage/mismatch.h"

enum {
    EXIT_DIFFERENT = 1,
    EXIT_CANNOT_TELL = 125,
};

static char **device_names;
static char *relative_text;
static char *absolute_text;

static const GOptionEntry options[] = {
    OPTION_TEXTS("device", 'd', &device_names, "NAME", "on this device, not all; may be repeated"),
    OPTION_TEXT("rtol", 0, &relative_text, "R", "let floats differ by this share of their size"),
    OPTION_TEXT("atol", 0, &absolute_text, "A", "let any numbers differ by this much"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static void tell(const char *notice)
{
    print_notice("%s", notice);
}

/* ---- What is asked for */

static struct error *read_tolerance(const char *name, const char *text, double *tolerance)
{
    char *end = NULL;
    *tolerance = text ? g_ascii_strtod(text, &end) : -1;
    if (text && (end == text || *end || !isfinite(*tolerance) || *tolerance < 0))
        return error_new(ERROR_USAGE, "--%s takes a number from 0 up, not `%s`", name, text);
    return NULL;
}

static bool is_listed(const struct device_list *list, const char *name)
{
    FOR_EACH (device, list->devices) {
        if (strcmp(device->name, name) == 0)
            return true;
    }
    return false;
}

/* The devices for one API's launches. */
struct choice {
    struct device_list all;
    struct device_list chosen;
};

static void choice_clear(struct choice *choice)
{
    device_list_clear(&choice->all);
    device_list_clear(&choice->chosen);
    *choice = (struct choice){0};
}

static struct error *choose_named(struct device_list *chosen)
{
    for (char **name = device_names; name && *name; name++) {
        if (!is_listed(chosen, *name))
            TRY(device_choose(*name, NULL, list_add(&chosen->devices)));
    }
    return NULL;
}

static struct error *choose_devices(enum api_id api, struct choice *choice)
{
    struct device_list *chosen = &choice->chosen;
    choice_clear(choice);
    TRY(devices_of(api, false, &choice->all));
    TRY(choose_named(chosen));
    FOR_EACH (device, chosen->devices) {
        if (device->api != api)
            return error_new(ERROR_USAGE, "%s is no %s device", device->name,
                             api_models[api]->name);
    }
    if (device_names)
        return NULL;

    FOR_EACH (device, choice->all.devices) {
        if (device->problem)
            print_notice("leaving out %s: %s", device->name, device->problem);
        else
            *list_add(&chosen->devices) = device_copy(device);
    }
    if (chosen->devices.count == 0)
        return error_new(ERROR_NOT_FOUND, "no driver here has a device; see `crashtool devices`");
    return NULL;
}

/* ---- Comparing */

static void add_missing(struct string_list *all, const struct string_list *more)
{
    FOR_EACH (item, *more) {
        if (!string_list_has(all, *item))
            string_list_add(all, "%s", *item);
    }
}

struct comparing {
    struct compare_request request; /* for the last report */
    struct choice choice;
    struct comparison all;
};

static void comparing_clear(struct comparing *comparing)
{
    comparison_clear(&comparing->all);
    choice_clear(&comparing->choice);
}

/* A command may have several processes. */
static struct error *add_comparison(struct comparing *comparing, const struct report *report)
{
    struct compare_request *request = &comparing->request;
    struct choice *choice = &comparing->choice;
    enum api_id api = trace_api(report->trace);
    if (choice->chosen.devices.count == 0 || choice->chosen.devices.items->api != api)
        TRY(choose_devices(api, choice));

    request->devices = &choice->chosen;
    request->checker = devices_checker(&choice->all);
    request->report = report;
    request->cancel = stop_on_interrupt();

    struct comparison *all = &comparing->all;
    SCOPED(comparison) own = compare_launches(request);
    all->mismatch = g_steal_pointer(&own.mismatch);
    all->launch = own.launch;
    all->launches += own.launches;
    all->compared += own.compared;
    all->is_conclusive &= own.is_conclusive;
    add_missing(&all->parties, &own.parties);
    add_missing(&all->gaps, &own.gaps);
    request->report = NULL;
    return NULL;
}

static struct error *compare_command(struct invocation *invocation, struct comparing *comparing)
{
    /* A name that is wrong shows before the run, which may be long. */
    SCOPED(device_list) named = {0};
    TRY(choose_named(&named));
    TRY(invocation_open_db(invocation));
    SCOPED(whole_run) run = {0};
    TRY(whole_run_record(
        &(struct whole_run_request){invocation->arguments, invocation->json, tell, NULL}, &run));

    struct comparison *comparison = &comparing->all;
    for (size_t i = 0; i < run.reports.count && !comparison->mismatch; i++)
        TRY(add_comparison(comparing, run.reports.items[i]));

    /* A program that fails its own test has still done the work that is to be compared. */
    if (WIFSIGNALED(run.status)) {
        comparison->is_conclusive = false;
        string_list_add(&comparison->gaps, "The program died of %s.",
                        signal_name(WTERMSIG(run.status)));
    } else if (run.status != 0) {
        string_list_add(&comparison->gaps, "The program ended with status %d.",
                        WEXITSTATUS(run.status));
    }
    return NULL;
}

static struct error *compare_stored(struct invocation *invocation, struct comparing *comparing)
{
    if (invocation->count > 1)
        return error_new(ERROR_USAGE, "give one report's id, or -- and then a command");

    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));
    TRY(replay_check(report));
    return add_comparison(comparing, report);
}

/* ---- Telling */

/* JSON has no NaN and no infinity, and many readers have no integer of 64 bits without a sign. */
static json_t *number_json(const char *text)
{
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    return number ?: json_string(text);
}

/* With more, the digits of a float would be followed by those of the double that holds it. */
static int digits_for(const struct report *mismatch)
{
    bool has_doubles = mismatch && strcmp(mismatch->fault.mismatch.rule.type, "double") == 0;
    return has_doubles ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
}

static json_t *comparison_json(const struct comparison *comparison,
                               const struct diagnosis *diagnosis, const char *outcome)
{
    const struct report *report = comparison->mismatch;
    json_t *json = json_pack(
        "{ss sn sn sn sn s{} sI sI so so}", "outcome", outcome, "id", "kernel", "argument",
        "element", "values", "launches", (json_int_t)comparison->launches, "compared",
        (json_int_t)comparison->compared, "devices", strings_to_json(&comparison->parties), "gaps",
        strings_to_json(&comparison->gaps));
    if (!report)
        return json;

    const struct mismatch *mismatch = &report->fault.mismatch;
    FOR_EACH (device, mismatch->values)
        json_object_set_new(json_object_get(json, "values"), device->device,
                            number_json(device->value));

    json_t *argument = mismatch->argument_name ? json_text(mismatch->argument_name)
                                               : json_integer((json_int_t)mismatch->argument);
    json_object_update_new(
        json,
        json_pack("{ss so so sI sI so ss so sI sI ss so ss}", "id", report->id, "kernel",
                  json_text(report->fault.kernel), "argument", argument, "argument_index",
                  (json_int_t)mismatch->argument, "element", (json_int_t)mismatch->element,
                  "member", json_text(mismatch->member), "type", mismatch->rule.type, "expected",
                  number_json(mismatch->expected), "differing", (json_int_t)mismatch->differing,
                  "launch", (json_int_t)comparison->launch, "rule", diagnosis->rule, "cause",
                  json_text(diagnosis->cause), "blame", blame_names[diagnosis->blame]));
    return json;
}

static void print_values(const struct mismatch *mismatch)
{
    SCOPED(table) table = table_new("DEVICE\tDRIVER\tVALUE\t");
    FOR_EACH (device, mismatch->values) {
        table_add(&table, "%s", device->device);
        table_add(&table, "%s", device->driver);
        table_add(&table, "%s", device->value);
        table_add(&table, "%s", device->is_expected ? "" : "differs");
    }
    table_print(&table, "  ");
}

static void print_mismatch(const struct comparison *comparison, const struct diagnosis *diagnosis)
{
    const struct report *report = comparison->mismatch;
    const struct mismatch *mismatch = &report->fault.mismatch;
    g_autofree char *place = mismatch_place(mismatch);
    g_autofree char *site = site_text(trace_site(report->trace, report_call(report)));
    print_line("Launch %" PRIu64 ", of kernel %s, is the first whose results differ.",
               comparison->launch, report->fault.kernel);
    if (site)
        print_line("It was made in %s.", site);

    print_heading("%s (%s, argument %" PRIu64 "); %" PRIu64 " in all differ%s", place,
                  mismatch->rule.type, mismatch->argument, mismatch->differing,
                  mismatch->differing == 1 ? "s" : "");
    print_values(mismatch);

    print_heading("Why (blame: %s)", blame_names[diagnosis->blame]);
    print_line("  %s", diagnosis->cause);
    FOR_EACH (sentence, diagnosis->evidence)
        print_line("  - %s", *sentence);

    print_line("%s", "");
    print_line("Saved as report %s; `crashtool triage %s` makes a small reproducer of it.",
               report->id, report->id);
}

static void print_summary(const struct comparison *comparison)
{
    g_autofree char *parties = string_list_in_prose(&comparison->parties);
    if (comparison->launches == 0)
        print_line("No launch that writes to memory was recorded, so nothing was compared.");
    else if (comparison->compared == 0)
        print_line("Nothing could be compared: that takes two devices that run the kernels, "
                   "or the application's results from another. See `crashtool devices`.");
    else
        print_line("%s in %" PRIu64 " of %" PRIu64 " launches, on %s.",
                   comparison->is_conclusive ? "The results are the same"
                                             : "It cannot be told for all, but nothing differs",
                   comparison->compared, comparison->launches, parties);

    FOR_EACH (gap, comparison->gaps)
        print_line("%s", *gap);
}

static struct error *run_compare(struct invocation *invocation)
{
    SCOPED(comparing) comparing = {.request.listener = tell, .all.is_conclusive = true};
    struct comparison *comparison = &comparing.all;
    TRY(read_tolerance("rtol", relative_text, &comparing.request.relative));
    TRY(read_tolerance("atol", absolute_text, &comparing.request.absolute));

    AUTO(shared_builds) builds = shared_builds_open(&(struct report){.fault.place = PLACE_KERNEL});
    TRY((invocation->has_command ? compare_command : compare_stored)(invocation, &comparing));
    comparison->is_conclusive &= comparison->compared > 0;

    SCOPED(diagnosis) diagnosis = {0};
    if (comparison->mismatch)
        TRY(triage_store_mismatch(invocation->db, comparison->mismatch, &comparing.request,
                                  &diagnosis));

    invocation->exit_status = comparison->mismatch        ? EXIT_DIFFERENT
                              : comparison->is_conclusive ? EXIT_SUCCESS
                                                          : EXIT_CANNOT_TELL;
    const char *outcome = comparison->mismatch        ? "different"
                          : comparison->is_conclusive ? "same"
                                                      : "inconclusive";
    if (invocation->json)
        print_json_with_digits(comparison_json(comparison, &diagnosis, outcome),
                               digits_for(comparison->mismatch));
    else if (comparison->mismatch)
        print_mismatch(comparison, &diagnosis);
    else
        print_summary(comparison);
    return NULL;
}

const struct verb verb_compare = {
    .name = "compare",
    .arguments = "(-- PROGRAM [ARGUMENT...] | ID)",
    .summary = "find the first launch whose results differ among devices",
    .details = "Records the program, or takes a report's calls, and runs each launch on every "
               "device from the same inputs. By default results may differ as far as the "
               "specification allows. A difference is stored as a report, with its cause. Exits "
               "with 0 if the results are the same, 1 for a difference, and 125 if it could not "
               "tell. With --json, the program's output goes to standard error.",
    .example = "crashtool compare --device pocl --device intel -- ./app",
    .options = options,
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .has_json = true,
    .error_status = EXIT_CANNOT_TELL,
    .run = run_compare,
};
