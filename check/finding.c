#include "check/finding.h"

#include "core/model/model.h"
#include "core/report/locate.h"
#include "diagnosis/diagnose.h"
#include "view/place.h"

static void finding_clear(struct finding *finding)
{
    report_free(finding->report);
    diagnosis_clear(&finding->diagnosis);
    json_decref(finding->place);
    g_free(finding->statement);
    g_free(finding->rival_statement);
    string_list_clear(&finding->tests);
    g_free(finding->suppression);
}

void finding_list_clear(struct finding_list *findings)
{
    FOR_EACH (finding, *findings)
        finding_clear(finding);
    g_free(TAKE(*findings).items);
}

struct report *finding_report(const struct report *run, const struct trace *trace, uint64_t number,
                              const struct fault *violation, const struct device_info *device)
{
    struct report *report = report_new();
    report->content = run->content;
    report->trusted = run->trusted;
    report->host = host_copy(&run->host);
    report->device = device_info_copy(device);
    report->application = application_copy(&run->application);
    for (size_t i = report->application.annotations.count; i-- > 0;) {
        struct pair *annotation = &report->application.annotations.items[i];
        if (g_strcmp0(annotation->name, ANNOTATION_TEST) == 0) {
            pair_clear(annotation);
            list_remove(&report->application.annotations, i);
        }
    }

    trace_free(report->trace);
    report->trace = trace_copy(trace);
    report->fault = fault_copy(violation);
    fault_name_call(&report->fault, trace, trace_call(trace, number));
    report_name_test(report);

    const struct stack *site = trace_site(trace, report_call(report));
    if (site)
        *list_add(&report->threads) = stack_copy(site);

    g_autofree char *ran_on = driver_label(&run->device);
    g_autofree char *found_on = driver_label(device);
    if (strcmp(ran_on, found_on) != 0)
        string_list_add(&report->notes, "The program ran on %s; `check` found this on %s.", ran_on,
                        found_on);
    return report;
}

/* ---- Each mistake once */

static void read_statements(struct finding *finding)
{
    const struct report *report = finding->report;
    const struct violation *violation = &report->fault.violation;
    AUTO(model) model = model_new(report->trace);
    SCOPED(launch) launch = {0};
    if (violation->kind == VIOLATION_MISUSE || !model_launch(model, report_call(report), &launch))
        return;

    uint32_t unit = model_defining_unit(model, launch.program, launch.name);
    SCOPED(source) source = source_of_place(report->trace, unit, violation->file);
    finding->statement = source_line(&source, violation->actor.line);
    finding->rival_statement = source_line(&source, violation->rival.line);
    for (size_t i = 0; violation->object && i < launch.arguments.count; i++) {
        if (launch.arguments.items[i].value->object == violation->object)
            finding->argument = (int)i;
    }
}

static bool is_same_text(const char *first, const char *second)
{
    return first && second && strcmp(first, second) == 0;
}

/* Libraries make many programs from one template, so equal lines count in any of them. */
static bool is_same_mistake(const struct finding *first, const struct finding *second)
{
    const struct fault *a = &first->report->fault;
    const struct fault *b = &second->report->fault;
    if (strcmp(violation_rule(&a->violation), violation_rule(&b->violation)) != 0 ||
        g_strcmp0(a->kernel, b->kernel) != 0)
        return false;

    if (a->violation.kind == VIOLATION_MISUSE)
        return g_strcmp0(a->call, b->call) == 0 &&
               g_strcmp0(finding_caller(first).file, finding_caller(second).file) == 0 &&
               finding_caller(first).line == finding_caller(second).line;
    if (a->violation.kind == VIOLATION_DATA_RACE)
        return (first->argument != API_NONE && first->argument == second->argument &&
                g_strcmp0(a->kernel_digest, b->kernel_digest) == 0) ||
               is_same_text(first->statement, second->statement) ||
               is_same_text(first->statement, second->rival_statement) ||
               is_same_text(first->rival_statement, second->statement);

    return first->argument == second->argument &&
           g_strcmp0(first->statement, second->statement) == 0 &&
           (a->violation.actor.line == b->violation.actor.line ||
            g_strcmp0(a->kernel_digest, b->kernel_digest) != 0);
}

static void note_test(struct finding *finding, const struct report *report)
{
    const char *test = report_annotation(report, ANNOTATION_TEST);
    if (test && !string_list_has(&finding->tests, test))
        string_list_add(&finding->tests, "%s", test);
}

void finding_list_add(struct finding_list *findings, struct report *report)
{
    SCOPED(finding) finding = {.report = report, .argument = API_NONE};
    finding.place = place_to_json(report, &finding.diagnosis);
    read_statements(&finding);
    FOR_EACH (known, *findings) {
        if (is_same_mistake(known, &finding)) {
            note_test(known, report);
            return;
        }
    }

    finding.diagnosis = diagnose(&(struct diagnosis_request){.report = report});
    json_decref(finding.place);
    finding.place = place_to_json(report, &finding.diagnosis);
    note_test(&finding, report);
    *list_add(findings) = TAKE(finding);
}

/* ---- Questions */

size_t finding_list_count_open(const struct finding_list *findings)
{
    size_t count = 0;
    FOR_EACH (finding, *findings)
        count += !finding->suppression;
    return count;
}

const char *finding_rule(const struct finding *finding)
{
    return violation_rule(&finding->report->fault.violation);
}

const char *finding_subject(const struct finding *finding)
{
    return finding->report->fault.kernel ?: finding->report->fault.call;
}

static struct file_line file_line_of(const json_t *place)
{
    return (struct file_line){json_string_value(json_object_get(place, "file")),
                              (int)json_integer_value(json_object_get(place, "line"))};
}

struct file_line finding_location(const struct finding *finding)
{
    return file_line_of(json_object_get(finding->place, "location"));
}

struct file_line finding_caller(const struct finding *finding)
{
    return file_line_of(json_object_get(finding->place, "caller"));
}
