/* Lets a verb that presents reports show the names that the home's debug files give. */
#pragma once

#include "cli/verb.h"

/* For an open database. It asks no server, and a failure is only a notice. */
void invocation_name_frames(struct invocation *invocation);
