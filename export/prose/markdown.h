/* An account in the Markdown of issue trackers. */
#pragma once

#include "export/format/format.h"

MUST_CHECK struct error *markdown_write(const struct export_request *request,
                                        struct exported *exported);
