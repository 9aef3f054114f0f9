/* The driver only prints what a failed device assert says, so the recorder reads along. */
#pragma once

/* Once the driver is loaded. Later calls do nothing. */
void assertions_listen(void);
