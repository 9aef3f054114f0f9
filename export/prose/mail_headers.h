/* A mail's header lines: ASCII, each one field, and silent on who and where the writer is. */
#pragma once

#include "export/format/format.h"

/* From, To, In-Reply-To and References, as far as the request or an imported mail gives them. */
MUST_CHECK struct error *mail_append_addresses(GString *mail, const struct export_request *request);

/* `title` is one line of valid UTF-8. */
void mail_append_other_headers(GString *mail, const char *title, bool is_reply);
