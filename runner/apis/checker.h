/* An API's checker: a driver that tells of a kernel's mistakes. api/checker.c lists each API's. */
#pragma once

#include <glib.h>

#include "core/trace/table.h"

struct call;
struct checker_finding_list;
struct device_list;
struct model;
struct replay_options;
struct string_list;

struct api_checker {
    const char *platform; /* as in its device_info */

    /* It can stand in for a device: it is quick, and runs any box of a launch's work-items. */
    bool faults_like_a_device;

    /* For one that can: NAME=VALUE under which a program gets away with what a device forgives. */
    const char *const *harmless_settings;

    /* Likewise: whether the launch's kernel comes in a form that it can run. */
    bool (*has_code)(const struct model *model, const struct call *launch);

    /* Adds it to the drivers, where it is installed and not among them. */
    void (*find)(struct device_list *drivers);

    /* Adds NAME=VALUE for each check that the options ask for. */
    void (*add_settings)(const struct replay_options *options, struct string_list *settings);

    /* Build options that give every private variable zeros, or a pattern that is far from zero. */
    const char *zeroing_option;
    const char *pattern_option;

    /* One that makes every barrier order all kinds of memory. */
    const char *fencing_option;

    /* Appends a statement, on one line, that gives local memory this byte. It takes expressions. */
    void (*append_local_fill)(GString *text, const char *pointer, const char *size, uint8_t byte);

    /* From all that a replay printed. It leaves `place`, `object` and `offset` unset. */
    struct checker_finding_list (*parse)(const char *output);

    /* An address belongs to the buffer whose start is nearer than this. */
    int64_t buffer_reach;
};

extern const struct api_checker *const api_checkers[API_ID_COUNT];
