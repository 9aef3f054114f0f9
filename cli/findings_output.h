/* Findings as text, for each verb that prints them. */
#pragma once

#include "view/view.h"

/* The device table, and what it says about versions. */
void print_replay_table(const struct replay_table *replays, const char *indent);

/* The stored table under its heading, with the versions in which the fault came or went. */
void print_devices(const struct report *report, const struct findings *findings);

/* The evidence and the experiments. */
void print_evidence(const struct diagnosis *diagnosis);

/* Its source, or its calls where it has none. */
void print_reproducer_text(const struct view_reproducer *reproducer, const char *indent);

/* How each exported program ran. */
void print_export_checks(const struct export_checks *checks, const char *indent);
