/* Finds which repetition of a repeated launch faults, so that the earlier ones can give way. */
#pragma once

#include "minimizer/oracle/testbed.h"

/*
 * Gives the contents of memory after the last repetition of the call `number` that passes. False,
 * with `before` left alone, where the first one faults.
 */
bool find_contents_before_repetition(const struct testbed *testbed, const struct trace *trace,
                                     uint64_t number, struct replay_options options,
                                     struct replay_result *before);
