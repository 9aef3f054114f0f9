/* Tries what a maintainer would ask the reporter to try, on the device that shows the fault. */
#pragma once

#include "triage/diagnosis/inquiry.h"

/* Adds each that can bear on the fault to the diagnosis, with its outcome. */
void run_experiments(struct inquiry *inquiry);
