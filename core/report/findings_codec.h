/* Findings as one JSON object, the reproducer included, for sending between machines. */
#pragma once

#include "core/report/findings.h"

json_t *findings_encode(const struct findings *findings);
MUST_CHECK struct error *findings_decode(const json_t *json, struct findings *findings);
