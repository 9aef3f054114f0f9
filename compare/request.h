/* What is to be compared, and on what. */
#pragma once

#include "diagnosis/context/request.h"

struct compare_request {
    const struct report *report;
    const struct device_list *devices; /* all usable; at least one */
    const struct device *checker;      /* or NULL; it need not be among those */
    /* The user's tolerances; negative for the default. */
    double relative;
    double absolute;
    step_listener *listener;
    const atomic_bool *cancel; /* or NULL */
};
