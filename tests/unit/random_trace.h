/* Seeded traces for property tests. */
#pragma once

#include "core/report/report.h"

/*
 * Any calls of one API's table, which for every fifth seed is CUDA's,
 * with values of every kind that trace_check() allows: null, wild,
 * of the wrong kind of object, and with awkward text. It makes no sense as a program.
 */
struct trace *random_trace(uint32_t seed, int call_count);

/* A report around such a trace, with its fault at one of the calls. */
struct report *random_report(uint32_t seed, int call_count);
