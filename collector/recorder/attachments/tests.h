/* Notes in the journal which test is running, as pytest tells it to its process and children. */
#pragma once

/* Call it only where nothing can be changing the environment: at the start, or from Python. */
void tests_look(void);
