#include "core/sighting.h"

/* clang-format off */
SHAPE(sighting,
      FIELD(sighting, report),
      FIELD(sighting, time),
      FIELD(sighting, signature),
      FIELD(sighting, instruction),
      ENUM_FIELD(sighting, content, report_content_names),
      FIELD(sighting, application),
      FIELD(sighting, application_version),
      FIELD(sighting, driver),
      FIELD(sighting, driver_version));

SHAPE(receipt,
      FIELD(receipt, id),
      FIELD(receipt, bucket),
      FIELD(receipt, wants_report),
      FIELD(receipt, known));
/* clang-format on */

struct sighting report_sighting(const struct report *report, const char *signature)
{
    return (struct sighting){
        .report = g_strdup(report->id),
        .time = report->time,
        .signature = g_strdup(signature),
        .instruction = g_strdup(report->fault.instruction),
        .content = report->content,
        .application = g_strdup(report->application.name),
        .application_version = g_strdup(report->application.version),
        .driver = g_strdup(driver_name(&report->device)),
        .driver_version = driver_release(&report->device),
    };
}
