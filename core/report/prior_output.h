/* What a program printed just before a pasted crash. It is kept as a note. */
#pragma once

#define PRIOR_OUTPUT_NOTE "Just before the crash the text says: "
