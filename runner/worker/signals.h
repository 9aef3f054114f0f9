/* Catches the fatal signals of a replay, on any thread, and saves what the inspector needs. */
#pragma once

/* From now on no driver can take those signals, and each new thread has an alternate stack. */
void signals_take(void);
