/* Makes a plain file of a core that may come compressed, as systemd stores it, or through a pipe.
 */
#pragma once

#include "core/base/error.h"

enum {
    INPUT_MAGIC_SIZE = 4
};

/* Whether input that starts so is an ELF file, or is compressed and may hold one. */
bool input_may_be_core(const GString *start);

/*
 * `start` has been read from `input` already. Gives a plain file that the caller closes: the ELF
 * file if it is one, and else all of the input as it came, to be read from its start.
 */
MUST_CHECK struct error *core_input_open(int input, const GString *start, int *plain, bool *is_elf);
