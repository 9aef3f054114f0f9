/* An account as a plain-text message that a mailing list takes. */
#pragma once

#include "export/format/format.h"

/* Fails with ERROR_USAGE where an address or a message id is malformed. */
MUST_CHECK struct error *mail_write(const struct export_request *request,
                                    struct exported *exported);
