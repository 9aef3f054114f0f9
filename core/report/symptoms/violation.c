#include "core/report/symptoms/violation.h"

const char *const violation_kind_names[] = {
    "none",       "bad-access",          "unaligned-access", "access-mode", "data-race",
    "divergence", "uninitialized-value", "misuse",           NULL,
};

static const char *const value_use_names[] = {"none",   "branch",   "address",
                                              "result", "argument", NULL};

/* clang-format off */
SHAPE(actor,
      FIELD(actor, line),
      FIELD(actor, has_work_item),
      FIELD(actor, x),
      FIELD(actor, y),
      FIELD(actor, z),
      FIELD(actor, writes));

SHAPE(named_memory,
      FIELD(named_memory, name),
      FIELD(named_memory, is_measured),
      FIELD(named_memory, size),
      FIELD(named_memory, is_dynamic));

SHAPE(launch_part,
      FIELD(launch_part, is_ends),
      FIELD(launch_part, x),
      FIELD(launch_part, y),
      FIELD(launch_part, z),
      FIELD(launch_part, width),
      FIELD(launch_part, height),
      FIELD(launch_part, depth),
      FIELD(launch_part, buffer_limit));

SHAPE(violation,
      ENUM_FIELD(violation, kind, violation_kind_names),
      FIELD(violation, rule),
      FIELD(violation, file),
      STRUCT_FIELD(violation, actor, actor),
      STRUCT_FIELD(violation, rival, actor),
      FIELD(violation, lacks_fence),
      FIELD(violation, is_whole_group),
      ENUM_FIELD(violation, use, value_use_names),
      FIELD(violation, space),
      FIELD(violation, object),
      FIELD(violation, variable),
      FIELD(violation, offset),
      FIELD(violation, size),
      FIELD(violation, is_sub_buffer),
      FIELD(violation, index),
      FIELD(violation, length),
      STRUCT_FIELD(violation, named, named_memory),
      STRUCT_FIELD(violation, part, launch_part));
/* clang-format on */

const char *violation_rule(const struct violation *violation)
{
    return violation->rule ?: violation_kind_names[violation->kind];
}

bool violation_meets_guard(const struct violation *violation)
{
    return violation->kind == VIOLATION_BAD_ACCESS && violation->object;
}
