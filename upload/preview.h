/* All that an upload would send, for its user to read first. */
#pragma once

#include "core/outbox/outbox.h"
#include "core/report/report.h"

/*
 * An object with the server, the consent, the signature, and the members of the report file. Where
 * `folder` is not NULL, the very file is saved there too.
 */
MUST_CHECK struct error *upload_preview(const struct ticket *ticket, struct report *report,
                                        const char *folder, json_t **preview);
