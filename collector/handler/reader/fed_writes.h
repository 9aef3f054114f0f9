/*
 * An upload is copied at its call, which is too early where an unfinished read has yet to fill its
 * memory. Such an upload is left to that read, or else marked inexact.
 */
#pragma once

#include "collector/handler/reader/reading.h"

/* Before the regions are placed. */
void fed_writes_find(struct reading *reading);
