/* Tries an exported program whose fault is a violation that `check` found, and so ends no run. */
#pragma once

#include "triage/export_check/trial.h"

/* One run. */
MUST_CHECK struct error *trial_shows_violation(const struct export_trial *trial, bool *shows);
