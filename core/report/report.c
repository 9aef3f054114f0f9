#include "core/report/report.h"

#include <time.h>

#include "core/base/digest.h"

const char *const report_origin_names[] = {"captured", "pasted", NULL};
const char *const report_content_names[] = {"stack", "source", "data", NULL};

/* clang-format off */
SHAPE(application,
      FIELD(application, name),
      FIELD(application, version),
      FIELD(application, executable),
      FIELD(application, process_id),
      LIST_FIELD(application, annotations, pair));

SHAPE(host,
      FIELD(host, system),
      FIELD(host, kernel),
      FIELD(host, processor),
      FIELD(host, stack_limit));

SHAPE(module,
      FIELD(module, path),
      FIELD(module, build_id),
      ADDRESS_FIELD(module, start),
      ADDRESS_FIELD(module, end));

SHAPE(report,
      FIELD(report, id),
      FIELD(report, time),
      FIELD(report, tool_version),
      ENUM_FIELD(report, origin, report_origin_names),
      ENUM_FIELD(report, content, report_content_names),
      STRUCT_FIELD(report, application, application),
      STRUCT_FIELD(report, host, host),
      STRUCT_FIELD(report, device, device_info),
      STRUCT_FIELD(report, fault, fault),
      LIST_FIELD(report, threads, stack),
      LIST_FIELD(report, modules, module),
      FIELD(report, notes));
/* clang-format on */

struct report *report_new(void)
{
    struct report *report = g_new0(struct report, 1);
    report->id = random_hex(ID_LENGTH);
    report->time = time(NULL);
    report->tool_version = g_strdup(CRASHTOOL_VERSION);
    report->trace = trace_new();
    return report;
}

struct report *report_copy(const struct report *report)
{
    struct report *copy = g_new0(struct report, 1);
    shape_copy(&report_shape, copy, report);
    copy->trace = trace_copy(report->trace);
    copy->trusted = report->trusted;
    return copy;
}

void report_free(struct report *report)
{
    if (!report)
        return;

    shape_clear(&report_shape, report);
    trace_free(report->trace);
    g_free(report);
}

const struct stack *report_stack(const struct report *report)
{
    static const struct stack none;
    return report->threads.count ? &report->threads.items[0] : &none;
}

const char *report_annotation(const struct report *report, const char *name)
{
    FOR_EACH (annotation, report->application.annotations) {
        if (g_strcmp0(annotation->name, name) == 0)
            return annotation->value;
    }
    return NULL;
}

const struct call *report_call(const struct report *report)
{
    return trace_call(report->trace, report->fault.call_number);
}

void report_annotate(struct report *report, const char *name, const char *value)
{
    if (value && !report_annotation(report, name))
        *list_add(&report->application.annotations) =
            (struct pair){g_strdup(name), g_strdup(value)};
}

void report_name_test(struct report *report)
{
    const struct call *call = report_call(report);
    const struct stack *site = call ? trace_site(report->trace, call) : NULL;
    if (site)
        report_annotate(report, ANNOTATION_TEST, site->test);
}
