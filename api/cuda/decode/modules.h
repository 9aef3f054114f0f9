/* Drops the modules that no call needs, and gives the others their code and their source. */
#pragma once

#include "collector/handler/reader/reading.h"

void modules_complete(struct reading *reading);
