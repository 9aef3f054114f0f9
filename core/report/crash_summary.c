#include "core/report/crash_summary.h"

/* clang-format off */
SHAPE(crash_summary,
      FIELD(crash_summary, report),
      FIELD(crash_summary, time),
      FIELD(crash_summary, signature),
      FIELD(crash_summary, instruction),
      ENUM_FIELD(crash_summary, content, report_content_names),
      FIELD(crash_summary, application),
      FIELD(crash_summary, application_version),
      FIELD(crash_summary, driver),
      FIELD(crash_summary, driver_version),
      FIELD(crash_summary, device));

SHAPE(receipt,
      FIELD(receipt, id),
      FIELD(receipt, bucket),
      FIELD(receipt, wants_report),
      FIELD(receipt, known));
/* clang-format on */

struct crash_summary report_summary(const struct report *report, const char *signature)
{
    return (struct crash_summary){
        .report = g_strdup(report->id),
        .time = report->time,
        .signature = g_strdup(signature),
        .instruction = g_strdup(report->fault.instruction),
        .content = report->content,
        .application = g_strdup(report->application.name),
        .application_version = g_strdup(report->application.version),
        .driver = g_strdup(driver_name(&report->device)),
        .driver_version = driver_release(&report->device),
        .device = g_strdup(report->device.name),
    };
}
