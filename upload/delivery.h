/* Sends one report: its signature first, and the report itself only if the server wants it. */
#pragma once

#include "core/outbox/outbox.h"
#include "core/report/crash_summary.h"

/* Strips the report to what the consent allows, and gives what is sent first. */
struct crash_summary delivery_prepare(struct report *report, enum consent consent);

/* Notes the result in the ticket, which it does not save. Says whether the server answered. */
bool delivery_attempt(struct ticket *ticket, struct report *report);

/* How long to wait after that many failures. `chance`, from 0 to 1, keeps clients out of step. */
int delivery_back_off(int attempts, double chance);
