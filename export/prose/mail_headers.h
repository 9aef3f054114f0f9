/* A mail's header lines: ASCII, each one field, and silent on who and where the writer is. */
#pragma once

#include "export/format/format.h"

/* One header, if `given` is a list of addresses. `mailboxes`, or NULL, gains each without its name.
 */
bool mail_append_mailboxes(GString *mail, const char *field, const char *given,
                           struct string_list *mailboxes);

/* From, To, In-Reply-To and References, as far as the request or an imported mail gives them. */
MUST_CHECK struct error *mail_append_addresses(GString *mail, const struct export_request *request);

/* `title` is one line of valid UTF-8. */
void mail_append_other_headers(GString *mail, const char *title, bool is_reply);
