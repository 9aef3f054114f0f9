#pragma once

#include "export/c/words.h"

void cuda_c_write_launch(struct listing *listing, const struct call *launch);
