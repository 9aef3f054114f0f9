/* The system calls that a confined job may make. */
#pragma once

#include "core/base/error.h"

/* A new descriptor that holds the filter, for bubblewrap's --seccomp. The caller closes it. */
MUST_CHECK struct error *system_call_filter_open(int *descriptor);
