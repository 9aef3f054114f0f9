/* Hides homes, users and hosts throughout a trace, which still replays. */
#pragma once

#include "core/report/privacy.h"

/* In sources, headers, options, call sites, settings, and then as trace_hide_names_in_data(). */
void trace_hide_names(struct trace *trace, const struct privacy *privacy);

/* In buffers' contents, arguments and binaries. Contents that change are marked inexact. */
void trace_hide_names_in_data(struct trace *trace, const struct privacy *privacy);

/* In every string of a struct. */
void shape_hide_names(const struct shape *shape, void *value, const struct privacy *privacy);
