/* Gives the memory that a launch leaves uninitialized a chosen value, on the checker. */
#pragma once

#include "core/model/device_memory.h"
#include "runner/devices/device.h"

struct fillable_launch {
    const struct trace *trace; /* with that launch alone */
    const struct model *model;
    const struct launch *launch;
    const struct device *checker;

    uint32_t unit;
    struct source expanded;   /* that unit's text with no macros; empty where it has none */
    struct id_list unwritten; /* the buffers that are made without contents */
};

struct fillable_launch fillable_launch_new(const struct model *model, const struct launch *launch,
                                           const struct device *checker, bool trusted);
void fillable_launch_clear(struct fillable_launch *fillable);

/* A trace whose unwritten buffers and local memory start with these bytes. */
struct trace *trace_with_filled_memory(const struct fillable_launch *fillable, uint8_t buffer_byte,
                                       uint8_t local_byte);

/* The line of the launch's own source that a line of such a trace stands for. */
int unfilled_line(const struct fillable_launch *fillable, int line);
