/* Keeps the source of what a program compiles with NVRTC, for when it loads the result. */
#pragma once

/* Has the libraries that are loaded now call NVRTC through the recorder. */
void nvrtc_listen(void);
