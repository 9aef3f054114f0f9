/* In which version of a driver a fault came or went, as far as the device table proves it. */
#pragma once

#include "core/report/findings.h"

/* Each is the first version that was tried and shows the change; one of the two may be NULL. */
struct driver_change {
    char *driver;
    char *broke_in;
    char *fixed_in;
};
DECLARE_SHAPE(driver_change)

/* A JSON array of them, with one for each driver that has changed. */
json_t *driver_changes_to_json(const struct report *report, const struct findings *findings);

/* "Fixed in PoCL 7.1.", or why a version's passing is no fix; else NULL. The caller frees it. */
char *driver_changes_text(const struct report *report, const struct findings *findings);

/* Lines of a diagnosis's evidence: the driver would be blamed if another passed; and one does. */
#define EVIDENCE_NOT_BLAMED "The driver is not blamed, as "
#define ONLY_DOUBT "no other implementation here passes; the checks found nothing wrong"
#define EVIDENCE_PASSES "The checks found nothing wrong, and the same calls pass on "

/* Blames the driver where `passed` is all that the diagnosis had lacked, and says whether it did.
 */
bool findings_settle_blame(struct findings *findings, const struct replay *passed);
