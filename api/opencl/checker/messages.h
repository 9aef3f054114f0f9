/* Reads what Oclgrind prints, and knows which of that it says of sound programs too. */
#pragma once

#include "runner/result/checker_findings.h"

struct checker_finding_list messages_parse(const char *output);
